"""The manifest: the current result of each partition of each stage, and the saved settings."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from backnumber.store.object_store import compute_digest

PartitionId = tuple[str, ...]


@dataclass(frozen=True)
class ManifestEntry[Summary = Any]:
    """The result of one partition. `summary` is JSON, typed by the stage's TypedDict."""

    key: str
    objects: dict[str, str]
    summary: Summary
    # The id of the run that computed it, for citations.
    run: str = field(default="", compare=False)

    @cached_property
    def content_digest(self) -> str:
        """What downstream keys hash, so that a recomputation that changes nothing stops here."""
        return compute_digest(self.objects, self.summary)


@dataclass(frozen=True)
class Section[Value]:
    """The typed name of a part of the manifest, in the form `job.name`."""

    name: str

    @property
    def job(self) -> str:
        return self.name.partition(".")[0]

    def assign(self, value: Value | None, *id: str) -> Changes:
        return {(self, id): value}


class StageRef[Summary](Section[ManifestEntry[Summary]]):
    """Names a stage or a driver step, and its entries."""


class Setting[Value](Section[Value]):
    """Names JSON values that no stage computes: a user's settings, and state between runs."""


# None removes an entry or a setting.
type Changes = Mapping[tuple[Section[Any], PartitionId], Any]


class UndeclaredInputError(LookupError):
    """A stage read a section that is not among its `upstream` or `settings`."""


class Manifest:
    def __init__(self) -> None:
        self.version = 0
        self._sections: dict[Section[Any], dict[PartitionId, Any]] = {}
        self._is_restricted = False

    def get[Value](self, section: Section[Value], *id: str) -> Value | None:
        return self._get_values(section).get(id)

    def get_all[Value](self, section: Section[Value]) -> dict[PartitionId, Value]:
        """Return a copy of the section's values, sorted by id."""
        return dict(sorted(self._get_values(section).items()))

    def get_grouped[Value](self, section: Section[Value]) -> dict[str, dict[str, Value]]:
        """Return the section's values by the first part of their ids, then by the last."""
        groups: dict[str, dict[str, Value]] = {}
        for id, value in self.get_all(section).items():
            groups.setdefault(id[0], {})[id[-1]] = value
        return groups

    def get_snapshot(self) -> Changes:
        return {
            (section, id): value
            for section in sorted(self._sections, key=lambda section: section.name)
            for id, value in self.get_all(section).items()
        }

    def get_entries(self) -> dict[tuple[Section[Any], PartitionId], ManifestEntry]:
        """Return the entries of all stages."""
        snapshot = self.get_snapshot()
        return {key: entry for key, entry in snapshot.items() if isinstance(key[0], StageRef)}

    def apply(self, changes: Changes, is_snapshot: bool = False) -> None:
        if is_snapshot:
            self._sections.clear()
        for (section, id), value in changes.items():
            if value is None:
                self._sections.get(section, {}).pop(id, None)
            else:
                self._sections.setdefault(section, {})[id] = value

    def copy(self, only: Iterable[Section[Any]] | None = None) -> Manifest:
        """With `only`, the copy raises UndeclaredInputError if any other section is read."""
        copy = Manifest()
        copy.version, copy._is_restricted = self.version, self._is_restricted or only is not None
        for section in self._sections if only is None else only:
            copy._sections[section] = dict(self._get_values(section))
        return copy

    def _get_values[Value](self, section: Section[Value]) -> dict[PartitionId, Value]:
        if self._is_restricted and section not in self._sections:
            raise UndeclaredInputError(f"Declare {section.name} in `upstream` or `settings`")
        return self._sections.get(section, {})
