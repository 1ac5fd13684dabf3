"""The default program: several sentences a section, within a budget of words.

    maximise    Σ vᵢₛ · xᵢₛ  −  crowding · Σ oₛ
    subject to  Σ wᵢ · xᵢₛ ≤ budget
                Σᵢ wᵢ · xᵢₛ ≤ roomₛ + oₛ       for each section s
                Σ xᵢₛ ≤ 1 over i in C          for each clique C of redundant sentences
                xᵢₛ ≤ xⱼₛ                      where sentence i follows sentence j

xᵢₛ is 1 where sentence i, of wᵢ words and value vᵢₛ, goes into section s; oₛ is the overflow.
"""

from itertools import chain
from typing import NamedTuple

import numpy as np

from backnumber.overview.algorithms.arrays import Floats, Integers, Mask
from backnumber.overview.algorithms.cliques import covering_cliques
from backnumber.overview.algorithms.solver import Program, Solution, maximise


class Problem(NamedTuple):
    # Sentences × sections. A value ≤ 0 only opens the way for a follower, and -inf forbids.
    values: Floats
    words: Integers
    follows: Integers  # -1, or an earlier sentence that must be chosen in the same section
    redundant: Integers  # pairs × 2: at most one of the two appears
    budget: int
    room: Integers  # the words that each section takes without penalty
    crowding: float  # the cost of each word beyond that


def select(problem: Problem) -> Solution:
    """`chosen` holds (sentence, section)."""
    _check(problem)
    places = _useful(problem, np.isfinite(problem.values))
    program = _program(problem, places)
    answer = maximise(program)
    taken = np.zeros_like(places)
    taken[places] = answer.x[: program.binaries] > 0.5
    taken = _useful(problem, taken)
    overflow = (problem.words @ taken - problem.room).clip(0).sum()
    objective = float(problem.values[taken].sum() - problem.crowding * overflow)
    chosen = [(sentence, section) for sentence, section in np.argwhere(taken).tolist()]
    return Solution(chosen, objective, answer.status, answer.headroom / max(objective, 1.0))


def _check(problem: Problem) -> None:
    if (problem.follows >= np.arange(len(problem.follows))).any():
        raise ValueError("A sentence can only follow an earlier one")
    if problem.budget < 0 or problem.crowding < 0 or (problem.room < 0).any():
        raise ValueError("The budget, the rooms and the cost of crowding cannot be negative")


def _useful(problem: Problem, places: Mask) -> Mask:
    """The places that can be reached, and that gain something or lead to one that does."""
    places = places & (problem.words <= problem.budget)[:, None]
    followers = np.flatnonzero(problem.follows >= 0).tolist()
    for sentence in followers:
        places[sentence] &= places[problem.follows[sentence]]
    gains = np.where(places, problem.values, -np.inf)
    for sentence in reversed(followers):
        gains[problem.follows[sentence]] += np.maximum(gains[sentence], 0)
    places = gains > 0
    for sentence in followers:
        places[sentence] &= places[problem.follows[sentence]]
    return places


def _program(problem: Problem, places: Mask) -> Program:
    sentences, sections = np.nonzero(places)
    x, overflows = np.arange(len(sentences)), np.arange(len(problem.room))
    column = np.full(places.shape, -1)
    column[places] = x
    words = problem.words[sentences]

    # A sentence alone is a clique too, which keeps it out of a second section.
    pairs = problem.redundant.reshape(-1, 2).astype(np.int64)
    pairs = pairs[np.isin(pairs, sentences).all(axis=1)]
    cliques = covering_cliques(len(places), pairs.tolist())
    members = column[list(chain(*cliques))]
    clique = np.repeat(np.arange(len(cliques)), [len(each) for each in cliques])
    clique = clique[np.nonzero(members >= 0)[0]]
    members = members[members >= 0]
    shared = np.bincount(clique)[clique] > 1
    binding, clique = np.unique(clique[shared], return_inverse=True)

    followers = np.flatnonzero(problem.follows[sentences] >= 0)
    leaders = column[problem.follows[sentences[followers]], sections[followers]]

    first_clique = 1 + len(overflows)
    links = first_clique + len(binding) + np.arange(len(followers))
    entries = [  # rows, columns, coefficients
        (np.zeros_like(x), x, words),
        (1 + sections, x, words),
        (1 + overflows, len(x) + overflows, np.full(len(overflows), -1.0)),
        (first_clique + clique, members[shared], np.ones(len(clique))),
        (links, followers, np.ones(len(links))),
        (links, leaders, -np.ones(len(links))),
    ]
    rows, columns, coefficients = (np.concatenate(part) for part in zip(*entries, strict=True))
    limits = np.r_[problem.budget, problem.room, np.ones(len(binding)), np.zeros(len(links))]
    gains = np.r_[problem.values[places], np.full(len(overflows), -problem.crowding)]
    return Program(gains, len(x), rows, columns, coefficients, limits)
