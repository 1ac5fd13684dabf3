"""What a story and an article have in common, and where they disagree, as numbers.

A day's candidates are described together: a feature is an array with a value for each.
"""

import math
import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import chain, compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from backnumber.align.algorithms.episodes import disagree
from backnumber.align.algorithms.matching import abbreviated, stretches
from backnumber.align.algorithms.query import Query
from backnumber.align.algorithms.terms import WORD_CLASSES
from backnumber.align.algorithms.window import Text, Window

_AHEAD = re.compile("へ(?![のとも])|見通し|見込み|方針|検討|予定|にも|恐れ|可能性")
_LEVELS = {"anywhere": 1, "opening": 2, "headline": 3}

Array = NDArray[Any]
Features = dict[str, Array]


class Candidate(NamedTuple):
    query: Query
    article: Text
    place: int  # the article's, in the window
    among: int  # the number of articles that the story may be linked to


class _Terms:
    """Some terms of each candidate, end to end, with their weights."""

    def __init__(self, own: Sequence[Sequence[str]], weights: Iterable[float]) -> None:
        self.own, self.weights = own, np.fromiter(weights, float)
        self.owners = np.repeat(np.arange(len(own)), [len(terms) for terms in own])
        self._ends = np.cumsum([0, *map(len, own)]).tolist()

    def total(self, factors: Array | int = 1) -> Array:
        """For each candidate, Σ weight · factor over its terms."""
        return np.bincount(self.owners, self.weights * factors, len(self.own))

    def share(self, factors: Array) -> Array:
        return np.asarray(self.total(factors) / (self.total() + 2))

    def span(self, candidate: int) -> slice:
        return slice(self._ends[candidate], self._ends[candidate + 1])


class _Sought(_Terms):
    """The stories' terms of one kind, and how deep each lies in the candidate's article."""

    def __init__(self, candidates: Sequence[Candidate], window: Window, kind: str) -> None:
        own = [getattr(each.query.terms, kind) for each in candidates]
        emphasis = (each.query.emphasis(getattr(each.query.terms, kind)) for each in candidates)
        super().__init__(own, chain.from_iterable(emphasis))
        rows = window.rows(chain.from_iterable(own))
        self.weights *= window.weights[rows]
        self.depth = window.depth[rows, np.array([each.place for each in candidates])[self.owners]]

    def found(self, candidate: int) -> list[str]:
        return list(compress(self.own[candidate], self.depth[self.span(candidate)].tolist()))


def describe(candidates: Sequence[Candidate], window: Window) -> Features:
    if not candidates:
        return {}
    sought = {kind: _Sought(candidates, window, kind) for kind in ("words", "pairs", "kanji")}
    _count_abbreviations(candidates, sought["words"])
    features = _particulars(candidates, sought["words"])
    for kind, terms in sought.items():
        for place, level in _LEVELS.items():
            features[f"{kind} {place}"] = terms.share(terms.depth >= level)
        features[f"{kind} found"] = np.log1p(terms.total(terms.depth > 0))
        features[f"{kind} missing"] = np.log1p(terms.total(terms.depth == 0))
    features |= _headline_told(candidates, window)
    features |= _prominence(candidates, sought["pairs"])
    features |= _spread(candidates, window, sought["pairs"])
    # A few articles cannot show that a name is common in their town.
    among = np.array([each.among for each in candidates])
    for name in ("first stretch", "second stretch", "one stretch"):
        features[f"{name} among few"] = features[name] * np.exp(-among / 30)
    features |= _columns([_event(each.query, each.article) for each in candidates])
    features["length"] = np.log([each.article.length + 1 for each in candidates]) / 3
    features["candidates"] = np.log(among) / 3
    return features


def _columns(rows: Sequence[dict[str, float]]) -> Features:
    values = np.array([list(row.values()) for row in rows], float)
    return dict(zip(rows[0], values.T, strict=True))


def _three_largest(values: Iterable[float]) -> list[float]:
    return [*sorted(values, reverse=True), 0, 0, 0][:3]


def _count_abbreviations(candidates: Sequence[Candidate], words: _Sought) -> None:
    """A word that either side shortens counts as found in the lead."""
    for index, (query, article, *_) in enumerate(candidates):
        for word in abbreviated(query, article, words.found(index)):
            words.depth[words.span(index)][query.terms.words.index(word)] = 2


def _particulars(candidates: Sequence[Candidate], words: _Sought) -> Features:
    """Names, numbers and predicates, which tell apart reports that share a subject."""
    stories, depth, features = [each.query.terms for each in candidates], words.depth, {}
    for kind in ("names", "numbers", "predicates"):
        own = np.array([w in getattr(terms, kind) for terms in stories for w in terms.words], bool)
        for place, met in (("found", depth > 0), ("in opening", depth > 1), ("missing", depth < 1)):
            features[f"{kind} {place}"] = np.log1p(words.total(own & met) / 4)
    classes = np.array([terms.classes[word] for terms in stories for word in terms.words], str)
    for name in WORD_CLASSES:
        for level, place in enumerate(("missing", "late", "in lead", "in headline")):
            features[f"{name} {place}"] = words.total((classes == name) & (depth == level)) / 7
    features["other number"] = np.array([_has_other_number(each) for each in candidates])
    found = (words.weights * (depth > 0) / 7).tolist()
    rarest = np.array([_three_largest(found[words.span(at)]) for at in range(len(candidates))])
    names = ("rarest found", "second rarest", "third rarest")
    return features | dict(zip(names, rarest.T, strict=True))


def _has_other_number(candidate: Candidate) -> bool:
    numbers, article = candidate.query.terms.numbers, candidate.article
    units = {number.rpartition(" ")[2] for number in numbers if number not in article.whole}
    return any(f" {unit}" in article.opening for unit in units if unit)


def _headline_told(candidates: Sequence[Candidate], window: Window) -> Features:
    """The other way round: how much of the headline the story has."""
    headlines, features = [each.article.headline_terms for each in candidates], {}
    rarity = window.weights_of(term for each in headlines for term in each.words + each.pairs)
    texts = [each.query.text for each in candidates]
    for kind in ("words", "pairs"):
        own = [getattr(headline, kind) for headline in headlines]
        terms = _Terms(own, map(rarity.__getitem__, chain.from_iterable(own)))
        told = np.array(
            [term in text for its, text in zip(own, texts, strict=True) for term in its], bool
        )
        features[f"headline {kind} untold"] = np.log1p(terms.total(~told))
        features[f"headline {kind} told"] = terms.total(told) / (terms.total() + 1)
    return features


def _prominence(candidates: Sequence[Candidate], pairs: _Sought) -> Features:
    """News puts its event first and repeats it; background comes late and once."""
    is_found = pairs.depth > 0
    places, best = [], []
    counts: list[int] = []
    for index, candidate in enumerate(candidates):
        article, found, span = candidate.article, pairs.found(index), pairs.span(index)
        whole, sentences, start = article.whole, article.sentences, len(article.headline)
        places += [whole.find(pair) - start for pair in found]
        counts += map(whole.count, found)
        held = np.array([pair in sentence for sentence in sentences for pair in found], bool)
        best.append((held.reshape(len(sentences), -1) @ pairs.weights[span][is_found[span]]).max())
    early, repeated = np.zeros((2, len(is_found)))
    early[is_found], repeated[is_found] = np.exp(-np.maximum(places, 0) / 150), np.log1p(counts)
    return {
        "pairs early": pairs.share(early),
        "pairs repeated": pairs.share(repeated),
        "best sentence": np.array(best) / (pairs.total() + 2),
    }


def _spread(candidates: Sequence[Candidate], window: Window, pairs: _Sought) -> Features:
    """One shared name gives many words and pairs, but is a single piece of evidence."""
    rarity, rows = window.weight_of, []
    for index, (query, *_) in enumerate(candidates):
        found = set(pairs.found(index))
        weights = [max(map(rarity.__getitem__, run)) / 7 for run in stretches(query, found)]
        first, second, third = _three_largest(weights)
        met = [not found.isdisjoint(clause) for clause in query.clauses] or [False]
        rows.append(
            {
                "first stretch": first,
                "second stretch": second,
                "third stretch": third,
                "stretches": math.log1p(sum(weights)),
                "one stretch": second < 0.3,
                "clauses met": sum(met) / len(met),
                "first clause met": met[0],
                "last clause met": met[-1],
            }
        )
    return _columns(rows)


def _event(query: Query, article: Text) -> dict[str, float]:
    """Whether both tell of the same moment in a running story."""
    headline, (in_headline, in_opening) = article.headline_terms, article.episodes
    run = SequenceMatcher(None, article.headline, query.title, autojunk=False).find_longest_match()
    ahead, article_ahead = bool(_AHEAD.search(query.title)), bool(_AHEAD.search(article.headline))
    return {
        "headline names untold": min(sum(name not in query.text for name in headline.names), 3),
        "headline predicate told": any(word in query.text for word in headline.predicates),
        "both foretell": ahead and article_ahead,
        "only story foretells": ahead and not article_ahead,
        "only article foretells": article_ahead and not ahead,
        "longest run": math.log1p(run.size),
        "same episode": bool(query.episodes & in_headline),
        "other episode": disagree(query.episodes, in_headline),
        "episode missing": bool(query.episodes - in_opening),
        "episode untold": bool(in_headline - query.episodes),
    }
