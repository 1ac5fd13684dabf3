"""How a source that a run names relates to the sources that the store already holds."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from backnumber.engine.ingest.moves import Move, has_vanished
from backnumber.engine.ingest.nesting import find_nested_sources
from backnumber.engine.ingest.removals import refuse_large_removal
from backnumber.io.concurrency import map_concurrently


@dataclass(frozen=True)
class SourceReconciler:
    """`source` replaces those of `known_sources` that lie inside it, or that have moved to it."""

    source: str
    known_sources: Collection[str]

    @cached_property
    def nested_sources(self) -> dict[str, Move]:
        locations = find_nested_sources(self.source, self.known_sources)
        return {old: Move(old, new) for old, new in locations.items()}

    @cached_property
    def vanished_sources(self) -> list[str]:
        others = sorted(set(self.known_sources) - {self.source})
        results = zip(others, map_concurrently(has_vanished, others), strict=True)
        return [source for source, is_vanished in results if is_vanished]

    def find_moved_sources(self, detect_move: Callable[[str], Move | None]) -> dict[str, Move]:
        """`detect_move` compares the stored records of a vanished source with those of `source`."""
        return {old: move for old in self.vanished_sources if (move := detect_move(old))}

    def refuse_removals(
        self, stored_files: Iterable[tuple[str, str]], paths: Collection[str], known_count: int
    ) -> None:
        """Raise InputError if many `stored_files`, as source and path, are not among `paths`."""
        moves = {self.source: Move(self.source, self.source)} | self.nested_sources
        removed = [
            path for source, path in stored_files if moves[source].relocate(path) not in paths
        ]
        refuse_large_removal(self.source, removed, known_count)
