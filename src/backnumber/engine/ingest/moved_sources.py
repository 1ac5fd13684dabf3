"""Finding an inventory's moved sources, once their new location has been read."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from backnumber.engine.ingest.inventory import Inventory, SourceRef
from backnumber.engine.ingest.moves import Move
from backnumber.engine.ingest.reconciler import SourceReconciler
from backnumber.engine.run import Run
from backnumber.io.filesystem.locations import is_within
from backnumber.store import ManifestEntry, compute_digest

# Takes a vanished source, its read results, and those of the named source.
type MoveDetector = Callable[[str, Sequence[ManifestEntry], Sequence[ManifestEntry]], Move | None]


def find_moved_sources(
    run: Run, inventory: Inventory[Any], source_ref: SourceRef, detect_move: MoveDetector
) -> dict[str, str]:
    """Map each vanished source that has moved into `source_ref` to its new location."""
    kind, source = source_ref
    results = defaultdict(list)
    for (entry_kind, location, _), entry in run.view.get_all(inventory.results).items():
        if entry_kind == kind:
            results[location].append(entry)
    reconciler = SourceReconciler(source, list(results))
    if run.store.dry_run or source not in results or not reconciler.vanished_sources:
        return {}
    # Deliveries that were deleted after reading stay in the store, and are compared only once.
    contents = [entry.content_digest for entry in results[source]]
    comparison = compute_digest(contents, reconciler.vanished_sources)
    if run.view.get(inventory.comparisons, *source_ref) == comparison:
        return {}
    moves = reconciler.find_moved_sources(
        lambda old: detect_move(old, results[old], results[source])
    )
    if not moves:
        run.commit(inventory.comparisons.assign(comparison, *source_ref))
    locations = {old: move.relocate(old) for old, move in moves.items()}
    return {old: new if is_within(new, source) else source for old, new in locations.items()}
