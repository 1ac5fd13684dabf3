"""A broadcast day as arrays: each story's shortlist, and the stories that are like it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from backnumber.align.algorithms.features import Array, Candidate, describe
from backnumber.align.algorithms.query import Query
from backnumber.align.algorithms.shortlist import SHORTLIST, Mask, shortlist
from backnumber.align.algorithms.window import Text, Window

NONE = -1
_NEIGHBOURS = 16
_STORIES_AT_A_TIME = 500


class Day(NamedTuple):
    # Stories × shortlist. An empty place holds NONE.
    articles: Array
    has_body: Array
    features: dict[str, Array]
    # Stories × neighbours.
    neighbours: Array
    likeness: Array


def describe_day(
    stories: Sequence[Query], articles: Sequence[Text], eligible: Sequence[Mask] | None = None
) -> Day:
    """`eligible` says which articles each story may be linked to. Neither list is empty."""
    masks = eligible or [np.ones(len(articles), bool)] * len(stories)
    # Editions that no story can be linked to are not even read.
    used = np.flatnonzero(np.any(masks, axis=0)).tolist() or [0]
    terms = (term for story in stories for term in story.all_terms)
    window = Window([articles[place] for place in used], terms)
    places, candidates = np.full((len(stories), SHORTLIST), NONE), []
    for row, query, mask in zip(places, stories, np.array(masks)[:, used], strict=True):
        listed, among = shortlist(query, window, mask), int(mask.sum())
        row[: len(listed)] = [used[place] for place in listed]
        candidates += [Candidate(query, window.articles[place], place, among) for place in listed]
    features, is_filled = {}, places != NONE
    for name, values in describe(candidates, window).items():
        features[name] = np.zeros(places.shape)
        features[name][is_filled] = values
    has_body = np.array([each.has_body for each in articles])[places]
    return Day(places, has_body, features, *_neighbours(stories, window))


def _neighbours(stories: Sequence[Query], window: Window) -> tuple[Array, Array]:
    """By the cosine of weighted terms."""
    rows = [window.rows(dict.fromkeys(each.terms.words + each.terms.pairs)) for each in stories]
    weights = [window.weights[row] / (np.linalg.norm(window.weights[row]) or 1) for row in rows]
    vectors = sparse.csr_array(
        (
            np.concatenate(weights),
            np.concatenate(rows).astype(int),
            np.cumsum([0, *map(len, rows)]),
        ),
        shape=(len(stories), len(window.columns) or 1),
    )
    nearest, cosines = [], []
    for start in range(0, len(stories), _STORIES_AT_A_TIME):
        block = (vectors[start : start + _STORIES_AT_A_TIME] @ vectors.T).toarray()
        np.fill_diagonal(block[:, start:], 0)
        nearest.append(np.argsort(-block, axis=1, kind="stable")[:, :_NEIGHBOURS])
        cosines.append(np.take_along_axis(block, nearest[-1], axis=1))
    return np.concatenate(nearest), np.concatenate(cosines)
