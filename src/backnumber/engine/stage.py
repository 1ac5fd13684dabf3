"""How a stage is declared: what it reads, and the partitions that it computes."""

from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass, field, is_dataclass
from datetime import date
from functools import partial
from types import FunctionType
from typing import Any, Literal, TypedDict

from pydantic import BaseModel

from backnumber.engine.run import Run
from backnumber.store import (
    Manifest,
    ManifestEntry,
    ObjectStore,
    PartitionId,
    Setting,
    StageRef,
    compute_digest,
)


class EmptySummary(TypedDict):
    pass


@dataclass(frozen=True)
class PartitionResult[Summary]:
    """What a worker returns: references to the objects that it wrote, and a summary of them."""

    objects: dict[str, str]
    summary: Summary
    # Counters of the work, not of the result, such as the number of scans decoded.
    counts: dict[str, int] = field(default_factory=dict)
    # True after a failure that may end without a change of inputs. The next run then recomputes.
    is_provisional: bool = False


@dataclass(frozen=True)
class Partition[Summary]:
    """One unit of work. A worker calls `compute(objects, **hints)`.

    The key is a hash of the arguments bound to `compute`, so it covers all that a worker reads.
    """

    id: PartitionId
    compute: partial[PartitionResult[Summary]]
    # Arguments that the key ignores, as they cannot change the result: timeouts, earlier results
    # to reuse, and objects whose relevant part a bound argument already identifies.
    hints: Mapping[str, Any] = field(default_factory=dict)
    # Its share of the stage's progress, in the stage's unit.
    weight: int = 1
    # False leaves a stale partition to the run that names its source or dates.
    in_scope: bool = True
    # Returns the counts that `compute` would give, for a dry run.
    preview: Callable[[ObjectStore], dict[str, int]] | None = None
    # If the last result had unreadable files: the additional hints that retry those files.
    retry_hints: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Stage[Summary]:
    ref: StageRef[Summary]
    # Lists the partitions. It can read only `upstream`, `settings` and the stage's own entries.
    plan: Callable[[Manifest], Iterable[Partition[Summary]]]
    upstream: tuple[StageRef[Any], ...]
    # What progress is counted in, such as "pages".
    unit: str
    settings: tuple[Setting[Any], ...] = ()
    # Increment it when the stage's output changes for the same input.
    version: int = 1
    # If True, `compute` runs on the driver, and gets the Dask client after `objects`.
    runs_on_driver: bool = False
    # How a backfill divides it. With "date", a partition's id ends with its day or month.
    slice_by: Literal["date", "count"] | None = None

    def select_inputs(self, manifest: Manifest) -> Manifest:
        return manifest.copy(only=[self.ref, *self.upstream, *self.settings])

    def compute_key(self, partition: Partition[Summary]) -> str:
        values = (self.ref.name, self.version, partition.id, partition.compute)
        return compute_digest(*values, encode=_encode_input)

    def list_stale_partitions(self, manifest: Manifest) -> list[Partition[Summary]]:
        """Return the partitions, in scope or not, whose result is missing or has another key."""
        inputs = self.select_inputs(manifest)
        keys = {id: entry.key for id, entry in inputs.get_all(self.ref).items()}
        return [part for part in self.plan(inputs) if keys.get(part.id) != self.compute_key(part)]


@dataclass(frozen=True)
class DriverStep:
    """A step that the driver executes itself. It may change any entry, so it runs alone."""

    ref: StageRef[Any]
    execute: Callable[[Run], object]


type Step = Stage[Any] | DriverStep


def _encode_input(value: object) -> object:
    match value:
        case ManifestEntry():
            return value.content_digest
        case partial():
            return [value.args, value.keywords]
        case FunctionType():
            return None  # a change of code needs a new `version`
        case BaseModel():
            return value.model_dump()
        case Set():
            return sorted(value)
        case date():
            return value.isoformat()
    if is_dataclass(value):
        return [getattr(value, name) for name in value.__dataclass_fields__]
    raise TypeError(f"A partition's key cannot hash an argument of type {type(value).__name__}")
