"""The candidate articles of a day, searched once for all its stories' terms."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property, reduce
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from backnumber.align.algorithms.episodes import Episodes, episodes_in
from backnumber.align.algorithms.terms import Terms, terms_of
from backnumber.text.frequency import get_word_frequency
from backnumber.text.searchable import build_searcher, normalize_for_search

PARTS = ("headline", "captions", "lead", "rest")
_DEPTHS = np.array([3, 2, 2, 1], np.int8)
# A window speaks for itself as much as this many articles of the language at large would.
_PRIOR_ARTICLES = 40
_RAREST = 0.001
_CHARACTERS_A_WORD = 2
# Later paragraphs of a very long article say nothing about its event.
_LONGEST_PART = 6000
_MOST_SENTENCES = 30


class Text:
    """An article's four parts, in searchable spelling."""

    def __init__(self, headline: str, captions: str = "", lead: str = "", rest: str = "") -> None:
        self._written = (headline, captions, lead, rest)
        self.has_body = bool(captions or lead or rest)

    @cached_property
    def parts(self) -> list[str]:
        return [normalize_for_search(part[:_LONGEST_PART]) for part in self._written]

    @property
    def headline(self) -> str:
        return self.parts[0]

    @property
    def length(self) -> int:
        return sum(map(len, self.parts))

    @cached_property
    def bare(self) -> Text:
        """The headline alone."""
        return Text(self._written[0])

    def set_in(self, place: str) -> Text:
        """The same article, as if it had happened there."""
        headline, captions, lead, rest = self._written
        if self.has_body:
            return Text(headline, captions, f"{place}で{lead}", rest)
        return Text(f"{headline} {place}")

    @cached_property
    def opening(self) -> str:
        return "\n".join(self.parts[:3])

    @cached_property
    def whole(self) -> str:
        return "\n".join(self.parts)

    @cached_property
    def sentences(self) -> list[str]:
        return re.split(r"[。\n]|\. ", self.whole)[:_MOST_SENTENCES]

    @cached_property
    def headline_terms(self) -> Terms:
        return terms_of(self.headline)

    @cached_property
    def episodes(self) -> tuple[Episodes, Episodes]:
        """In the headline, and in the opening."""
        return episodes_in(self.headline), episodes_in(self.opening)


class Window:
    def __init__(self, articles: Sequence[Text], terms: Iterable[str]) -> None:
        self.articles = articles
        self.columns = _numbered(terms)
        # For each term and article: 3 in the headline, 2 in captions or lead, 1 later, 0 absent.
        held = _held(self.columns, [part for article in articles for part in article.parts])
        depths = held.reshape(len(self.columns), len(articles), len(PARTS)) * _DEPTHS
        self.depth: NDArray[np.int8] = reduce(np.maximum, np.moveaxis(depths, 2, 0))
        self._words = np.mean([each.length for each in articles]) / _CHARACTERS_A_WORD
        self._distinct = {each.whole: index for index, each in enumerate(articles)}
        holders = np.count_nonzero(self.depth[:, list(self._distinct.values())], axis=1)
        self.weights = self._rarity(self.columns, holders)
        self.weight_of: dict[str, float] = dict(
            zip(self.columns, self.weights.tolist(), strict=True)
        )

    def rows(self, terms: Iterable[str]) -> NDArray[np.intp]:
        return np.fromiter(map(self.columns.__getitem__, terms), np.intp)

    def weights_of(self, terms: Iterable[str]) -> dict[str, float]:
        """Of any terms. A second search costs less than cutting every headline into words."""
        new = _numbered(term for term in terms if term not in self.columns)
        rarity = self._rarity(new, np.count_nonzero(_held(new, list(self._distinct)), axis=1))
        return self.weight_of | dict(zip(new, rarity.tolist(), strict=True))

    def _rarity(self, terms: Iterable[str], holders: NDArray[np.int64]) -> NDArray[np.float64]:
        """Minus the log of the chance that an unrelated article holds a term.

        One holder is left out, as it may be the match. Four articles say little about a term, so
        its frequency in the language fills in.
        """
        shares = np.fromiter(map(get_word_frequency, terms), float)
        expected = 1 - np.exp(-shares * max(self._words, 100))
        others = np.maximum(holders - 1, 0) + _PRIOR_ARTICLES * expected
        return np.asarray(-np.log(others / (len(self.articles) + _PRIOR_ARTICLES) + _RAREST))


def _numbered(terms: Iterable[str]) -> dict[str, int]:
    return {term: number for number, term in enumerate(dict.fromkeys(terms))}


def _held(terms: dict[str, int], texts: Sequence[str]) -> NDArray[np.bool_]:
    """Terms × texts."""
    found = list(map(build_searcher(terms), texts))
    counts = list(map(len, found))
    rows = np.fromiter(map(terms.__getitem__, chain.from_iterable(found)), np.intp, sum(counts))
    held = np.zeros((len(terms), len(texts)), bool)
    held[rows, np.repeat(np.arange(len(texts)), counts)] = True
    return held
