from itertools import combinations, product

import highspy
import numpy as np
import pytest

from backnumber.overview.algorithms import solver
from backnumber.overview.algorithms.baseline_selection import Ranking, cost_of_empty, select_by_rank
from backnumber.overview.algorithms.cliques import covering_cliques
from backnumber.overview.algorithms.selection import Problem, select

NO = -np.inf


def problem(values, words, follows=None, redundant=(), budget=100, room=None, crowding=0.05):
    values = np.array(values, np.float64)
    return Problem(
        values,
        np.array(words, np.int64),
        np.array([-1] * len(words) if follows is None else follows, np.int64),
        np.array(redundant, np.int64).reshape(-1, 2),
        budget,
        np.array([100] * values.shape[1] if room is None else room, np.int64),
        crowding,
    )


def random_problem(seed, count, sections):
    random = np.random.default_rng(seed)
    words = random.integers(8, 51, count)
    values = words[:, None] * random.uniform(-0.1, 0.4, (count, sections))
    values[random.random(values.shape) > 1.5 / sections] = NO
    follows = [random.integers(i) if i and random.random() < 0.25 else -1 for i in range(count)]
    redundant = [random.choice(count, 2, replace=False) for _ in range(count // 2)]
    budget = int(words.sum() * random.uniform(0.15, 0.6))
    room = random.integers(0, 2 * budget // sections, sections)
    crowding = random.choice([0, 0.05, 0.3])
    return problem(values.round(seed % 3), words, follows, redundant, budget, room, crowding)


def worth(given, chosen):
    """The objective, or -inf where a rule is broken."""
    placed = dict(chosen)
    loads = np.zeros(len(given.room))
    for sentence, section in chosen:
        loads[section] += given.words[sentence]
    if (
        len(placed) < len(chosen)
        or loads.sum() > given.budget
        or any(a in placed and b in placed for a, b in given.redundant)
        or any(given.follows[i] >= 0 and placed.get(given.follows[i]) != s for i, s in chosen)
    ):
        return NO
    overflow = (loads - given.room).clip(0).sum()
    return sum(given.values[place] for place in chosen) - given.crowding * overflow


@pytest.mark.parametrize("core", [1, solver.CORE])
def test_the_default_program_equals_brute_force(monkeypatch, core):
    monkeypatch.setattr(solver, "CORE", core)
    for seed in range(40):
        given = random_problem(seed, 7, 3)
        options = [[None, *np.flatnonzero(row > NO)] for row in given.values]
        best = max(
            worth(given, [(i, s) for i, s in enumerate(sections) if s is not None])
            for sections in product(*options)
        )
        solution = select(given)
        assert (solution.status, solution.gap) == ("optimal", 0)
        assert solution.objective == pytest.approx(best)
        assert worth(given, solution.chosen) == pytest.approx(best)


@pytest.mark.parametrize("seed", range(8))
def test_searching_cores_loses_nothing_on_larger_problems(monkeypatch, seed):
    given = random_problem(seed, 100, 6)
    solution = select(given)
    assert worth(given, solution.chosen) == pytest.approx(solution.objective)
    monkeypatch.setattr(solver, "CORE", 10_000)
    assert select(given).objective == pytest.approx(solution.objective, rel=2e-6)


def test_equal_sentences_give_the_same_choice_every_time():
    given = problem(np.ones((40, 3)), [10] * 40, budget=95, room=[25, 25, 25])
    first = select(given)
    select(random_problem(0, 30, 3))
    assert select(given) == first
    assert len(first.chosen) == 9


def test_a_worthless_sentence_is_chosen_only_for_its_follower():
    values = [[-1, 0.5], [0, NO], [5, NO], [0, 0]]
    solution = select(problem(values, [5] * 4, follows=[-1, 0, 1, -1]))
    assert solution == ([(0, 0), (1, 0), (2, 0)], 4, "optimal", 0)


def test_a_section_overflows_only_where_that_pays():
    assert select(problem([[3], [1], [0.4]], [10] * 3, room=[10])).chosen == [(0, 0), (1, 0)]


@pytest.mark.parametrize(
    "given",
    [
        problem(np.zeros((0, 3)), []),
        problem(np.zeros((2, 0)), [5, 5]),
        problem([[NO, NO]], [5]),
        problem([[1]], [5], budget=0),
        problem([[1, NO], [NO, 9]], [500, 5], follows=[-1, 0]),
        problem([[-1], [9]], [5, 5], follows=[-1, 0], redundant=[(0, 1)]),
        problem([[-1], [9]], [60, 60], follows=[-1, 0]),
    ],
)
def test_where_nothing_can_be_chosen_the_article_is_empty(given):
    assert select(given) == ([], 0, "optimal", 0)


def test_a_sentence_cannot_follow_a_later_one():
    with pytest.raises(ValueError, match="earlier"):
        select(problem([[1], [1]], [5, 5], follows=[1, -1]))


def test_the_node_limit_gives_a_valid_choice_and_an_honest_gap(monkeypatch):
    problems = [random_problem(seed, 100, 6) for seed in range(6)]
    optima = [select(given).objective for given in problems]
    monkeypatch.setattr(solver, "MAX_NODES", 0)
    solutions = [select(given) for given in problems]
    assert any(solution.status == "node limit" for solution in solutions)
    for given, optimum, solution in zip(problems, optima, solutions, strict=True):
        assert worth(given, solution.chosen) == pytest.approx(solution.objective)
        assert optimum - 1e-4 <= solution.objective * (1 + solution.gap) < np.inf


def test_a_misspelt_option_is_an_error(monkeypatch):
    monkeypatch.setitem(solver._OPTIONS, "thraeds", 1)
    with pytest.raises(RuntimeError, match="thraeds"):
        select(problem([[1]], [5]))


def test_the_callers_own_threaded_solve_does_no_harm():
    highspy.Highs.resetGlobalScheduler(True)
    theirs = highspy.Highs()
    theirs.silent()
    theirs.setOptionValue("threads", 2)
    theirs.maximize(theirs.addVariable(0, 1))
    assert select(problem([[1]], [5])).chosen == [(0, 0)]


def test_cliques_hold_exactly_the_given_pairs():
    pairs = {(0, 1), (0, 2), (1, 2), (2, 3)}
    cliques = sorted(map(sorted, covering_cliques(5, pairs)))
    assert cliques == [[0, 1, 2], [2, 3], [4]]


def summed_rank(ranking, chosen):
    if any(ranking.conflicts[a, b] for (a, _), (b, _) in combinations(chosen, 2)):
        return np.inf
    ranks = {topic: list(ranking.orders[topic]).index(excerpt) + 1 for excerpt, topic in chosen}
    return sum(ranks.get(topic, cost_of_empty(ranking)) for topic in range(len(ranking.orders)))


def test_the_papers_program_equals_brute_force():
    random = np.random.default_rng(0)
    for _ in range(80):
        similar = random.random((8, 8)) < random.uniform(0, 0.4)
        orders = [random.permutation(8)[: random.integers(6)] for _ in range(4)]
        ranking = Ranking(orders, similar | similar.T | np.eye(8, dtype=bool))
        best = min(
            summed_rank(ranking, [(e, topic) for topic, e in enumerate(picks) if e is not None])
            for picks in product(*([None, *order] for order in orders))
        )
        solution = select_by_rank(ranking)
        assert solution.objective == best == summed_rank(ranking, solution.chosen)
        assert solution == select_by_rank(ranking)


def test_a_topic_stays_empty_when_all_its_excerpts_conflict():
    solution = select_by_rank(Ranking([np.array([0]), np.array([1])], np.ones((2, 2), bool)))
    assert (len(solution.chosen), solution.objective, solution.status) == (1, 1 + 2, "optimal")


def test_a_ranking_without_topics_chooses_nothing():
    assert select_by_rank(Ranking([], np.ones((0, 0), bool))) == ([], 0, "optimal", 0)
