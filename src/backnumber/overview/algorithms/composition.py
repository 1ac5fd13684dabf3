"""From a subject's sources to the passages of its article, in reading order."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from backnumber.overview.algorithms import ranker
from backnumber.overview.algorithms.arrays import Floats
from backnumber.overview.algorithms.candidates import Candidate, Found, candidates
from backnumber.overview.algorithms.headings import heading_form
from backnumber.overview.algorithms.names import Names
from backnumber.overview.algorithms.prose import addresses_reader, opens_with_person
from backnumber.overview.algorithms.relevance import Evidence
from backnumber.overview.algorithms.selection import Problem, select
from backnumber.overview.algorithms.solver import Solution
from backnumber.overview.algorithms.template import Template, Topic
from backnumber.overview.algorithms.topics import Topics
from backnumber.overview.readers.records import Example
from backnumber.text.words import UNSPACED

_LEAD_HEADINGS = ("introduction", "overview", "summary", "lead", "概要", "はじめに")
# A sentence may enter a section whose chance is this high, and not far below its best.
_LEAST_CHANCE, _LEAST_OF_BEST = 0.13, 0.45
_WORD_COST, _CROWDING = 0.004, 0.04
_OUT_OF_PLACE = 0.008
_SPEAKS_TO_READER = 0.6
_COSINE, _CONTAINED = 0.55, 0.75
# With less to choose from, the other sections cannot spare the sentence that defines the subject.
_SUPPLY_FOR_A_LEAD = 1.0


class Excerpt(NamedTuple):
    topic: int
    source: int
    start: int
    end: int


class Draft(NamedTuple):
    excerpts: list[Excerpt]
    solution: Solution | None = None


def draft(
    names: Names,
    found: Sequence[Found],
    template: Template,
    topics: Topics,
    network: ranker.Network,
    budget: int,
) -> Draft:
    listed = candidates(names, found, topics.kind_nouns)
    if not listed:
        return Draft([])
    pool = ranker.Pool.of(topics, template, names.main, listed)
    gains = ranker.gains(network, topics, pool, listed, found)
    solution = select(problem(template, listed, found, pool, gains, budget))
    return Draft(arrange(listed, solution.chosen, gains), solution)


def with_lead(template: Template, examples: Sequence[Example]) -> Template:
    """With a section for the opening sentence, if most examples have one."""
    leads = [each.lead for each in examples if each.lead.strip()]
    if len(leads) < len(examples) / 2 or any(is_lead(topic.heading) for topic in template):
        return template
    return (
        Topic("概要" if UNSPACED.match(template[0].heading) else "Introduction", words=40),
        *template,
    )


def is_lead(heading: str) -> bool:
    return heading_form(heading) in _LEAD_HEADINGS


def problem(
    template: Template,
    listed: Sequence[Candidate],
    found: Sequence[Found],
    pool: ranker.Pool,
    gains: Floats,
    budget: int,
) -> Problem:
    words = np.array([each.words for each in listed])
    follows = np.array([each.follows for each in listed])
    chances = pool.chances.copy()
    has_lead = is_lead(template[0].heading)
    if has_lead:
        chances[:, 0] *= len(template) == 1 or bool(template[0].also or template[0].keywords)
    fits = (chances >= _LEAST_CHANCE) & (
        chances >= _LEAST_OF_BEST * chances.max(axis=1, keepdims=True)
    )
    tone = np.array([[_SPEAKS_TO_READER if addresses_reader(each.text) else 1] for each in listed])
    worth = gains * tone * chances**0.2 - _WORD_COST
    values = np.where(fits, words[:, None] * worth, -np.inf)
    # A sentence may enter any section for the sake of the one that leans on it, at a price.
    for number in np.flatnonzero(follows >= 0)[::-1]:
        before = follows[number]
        opened = np.isfinite(values[number]) & ~np.isfinite(values[before])
        values[before, opened] = -_OUT_OF_PLACE * words[before]
    for number in _definition(listed, found) if has_lead else ():
        if words.sum() > _SUPPLY_FOR_A_LEAD * budget or not template[0].words:
            values[number] = -np.inf
            values[number, 0] = words[number]
        else:
            values[number, 0] = _WORD_COST
    known = [topic.words for topic in template if topic.words]
    usual = np.array([topic.words or np.mean(known or [1]) for topic in template], float)
    usual *= np.isfinite(values).any(axis=0)
    room = (budget * usual / max(1, usual.sum())).astype(np.int64)
    return Problem(values, words, follows, _redundant(pool), budget, room, _CROWDING)


def arrange(
    listed: Sequence[Candidate], chosen: Sequence[tuple[int, int]], gains: Floats
) -> list[Excerpt]:
    """In a section each source keeps its own order, and neighbours join into one excerpt."""
    excerpts = []
    for topic in sorted({topic for _, topic in chosen}):
        own = sorted(number for number, placed in chosen if placed == topic)
        runs = [list(run) for _, run in groupby(own, key=lambda number: listed[number].source)]
        runs.sort(key=lambda run: (not listed[run[0]].names_subject, -gains[run, topic].sum()))
        for run in runs:
            last = None
            for each in (listed[number] for number in run):
                start = each.start
                if last and (last.paragraph, last.place + 1) == (each.paragraph, each.place):
                    start = excerpts.pop().start
                excerpts.append(Excerpt(topic, each.source, start, each.end))
                last = each
    return excerpts


def _definition(listed: Sequence[Candidate], found: Sequence[Found]) -> list[int]:
    """The sentence with which the best source introduces the subject."""
    openings = [
        number
        for number, each in enumerate(listed)
        if each.follows < 0
        and opens_with_person(each.text) is None
        and (each.place < 3 if each.names_subject else each.place == 0)
        and found[each.source].evidence >= Evidence.OTHER_NAME
    ]

    def merit(number: int) -> tuple[float, ...]:
        each = listed[number]
        defines = any(
            verb in each.text for verb in (" is a", " are ", " was a", " is the ", "である")
        )
        plain = not addresses_reader(each.text)
        return (
            each.names_subject,
            plain,
            defines,
            -each.place,
            min(each.words, 30),
            -number,
        )

    return sorted(openings, key=merit)[-1:]


def _redundant(pool: ranker.Pool) -> NDArray[np.int64]:
    """Pairs that are alike by cosine, or of which one holds most of the other."""
    present = pool.counts.sign()
    # Words that many sentences have, the subject's name above all, do not make two say the same.
    weight = np.sqrt(np.log(1 + 8 * present.shape[0] / (8 + present.sum(axis=0))))
    weighted = present * (weight * ~pool.is_name)
    shared = (weighted @ weighted.T).toarray()
    size = np.maximum(shared.diagonal(), 1e-9)
    alike = (shared >= _COSINE * np.sqrt(np.outer(size, size))) | (
        shared >= _CONTAINED * np.minimum.outer(size, size)
    )
    return np.argwhere(np.triu(alike, 1))
