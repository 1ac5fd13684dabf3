"""Checking the hash of every object of a store, and repairing those that are corrupt."""

import os
from dataclasses import dataclass, field
from typing import Any

from backnumber.engine.progress import Progress, no_progress
from backnumber.errors import CorruptObjectError
from backnumber.io.concurrency import map_concurrently
from backnumber.io.filesystem.locations import PathOrUrl
from backnumber.maintenance.rebuild import build_repair_step, rebuild_store
from backnumber.store import Store
from backnumber.store.publication import find_stale_copies


@dataclass
class Verification:
    objects: int
    # Each missing or corrupt file, with the stage and partition that it belongs to.
    damaged: dict[str, str] = field(default_factory=dict)
    healed: dict[str, str] = field(default_factory=dict)


def verify(
    store: PathOrUrl, *, heal: bool = False, progress: Progress = no_progress, **settings: Any
) -> Verification:
    """Read every current object and check its hash. `heal` recomputes those that are corrupt."""
    before = _check_objects(Store(os.fspath(store)), progress)
    if not (heal and before.damaged):
        return before
    rebuild_store("heal", store, build_repair_step(before.damaged), progress, settings)
    after = _check_objects(Store(os.fspath(store)), progress)
    after.healed = {
        path: owner for path, owner in before.damaged.items() if path not in after.damaged
    }
    return after


def _check_objects(store: Store, progress: Progress) -> Verification:
    owners = {
        reference: " ".join((stage.name, *id))
        for (stage, id), entry in store.manifest.get_entries().items()
        for reference in entry.objects.values()
    }

    def is_corrupt(reference: str) -> bool:
        try:
            store.objects.get(reference)
        except CorruptObjectError:
            return True
        return False

    result = Verification(len(owners))
    with progress("verify", len(owners), "objects") as advance:
        for reference, has_failed in zip(owners, map_concurrently(is_corrupt, owners), strict=True):
            advance(1)
            if has_failed:
                result.damaged[reference] = owners[reference]
    stale_copies = find_stale_copies(store.objects, store.manifest)
    result.damaged |= dict.fromkeys(stale_copies, "a published copy")
    return result
