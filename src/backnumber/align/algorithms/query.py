"""A story, as it is looked for."""

import re
from collections.abc import Sequence

from backnumber.align.algorithms.episodes import episodes_in
from backnumber.align.algorithms.terms import terms_of
from backnumber.text.searchable import find_original_spelling, normalize_for_search

_LONGEST_QUERY = 3000
_BETWEEN_CLAUSES = re.compile(r"[、,:=…・/!?]|(?<=[^ -~]) (?=[^ -~])")


class Query:
    """A story's title and its other informative telops, in searchable spelling."""

    def __init__(self, title: str, others: Sequence[str] = ()) -> None:
        self.written = title
        self._all_written = "\n".join([title, *others])[: 2 * _LONGEST_QUERY]
        self.title = normalize_for_search(title[:_LONGEST_QUERY])
        self.text = "\n".join(
            [self.title, normalize_for_search("\n".join(others)[:_LONGEST_QUERY])]
        )
        self.terms = terms_of(self.text)
        clauses = _BETWEEN_CLAUSES.split(self.title)
        own = ([pair for pair in self.terms.pairs if pair in clause] for clause in clauses)
        # The pairs of characters in each clause of the title.
        self.clauses = [pairs for pairs in own if pairs]
        self.episodes = episodes_in(self.title)

    def as_written(self, term: str) -> str:
        return find_original_spelling(self._all_written, term)

    def emphasis(self, terms: Sequence[str]) -> list[float]:
        """Other telops count half, as in the paper's table."""
        return [1 if term in self.title else 0.5 for term in terms]

    @property
    def all_terms(self) -> tuple[str, ...]:
        return self.terms.words + self.terms.pairs + self.terms.kanji
