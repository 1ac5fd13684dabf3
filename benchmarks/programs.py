"""Time the overview's integer programs beside scipy.optimize.milp: python -m benchmarks.programs

Both sides build their model inside the timing, and must reach the same optimum. Times are CPU.
"""

import argparse
import json
import time
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import coo_array

from backnumber.overview.algorithms.baseline_selection import Ranking, cost_of_empty, select_by_rank
from backnumber.overview.algorithms.selection import Problem, select

GAP = 1e-6


def compare_default(problems):
    return _compare_solvers(problems, select, _solve_default_with_milp)


def compare_paper(instances):
    """Each instance is a Ranking, as `paper.rank(paper.encode(lesson), weights)` gives."""
    return _compare_solvers(instances, select_by_rank, _solve_paper_with_milp)


def _compare_solvers(instances, solve, solve_with_peer):
    seconds, unproven = [], 0
    for index, instance in enumerate(instances):
        started = time.process_time()
        solution = solve(instance)
        peer_started = time.process_time()
        optimum = solve_with_peer(instance)
        seconds.append((peer_started - started, time.process_time() - peer_started))
        unproven += solution.status != "optimal"
        tolerance = 2 * GAP * max(abs(optimum), 1)
        assert abs(solution.objective - optimum) <= tolerance, (index, solution, optimum)
    our_ms, peer_ms = 1000 * np.array(seconds).T
    return {
        "instances": len(seconds),
        "unproven": unproven,
        "mean_ms": float(our_ms.mean()),
        "median_ms": float(np.median(our_ms)),
        "max_ms": float(our_ms.max()),
        "peer_mean_ms": float(peer_ms.mean()),
        "peer_median_ms": float(np.median(peer_ms)),
        "speedup": float(peer_ms.sum() / our_ms.sum()),
    }


def _solve_default_with_milp(problem):
    allowed = np.isfinite(problem.values)
    sentences, sections = np.nonzero(allowed)
    count = len(sentences)
    column_indices = [{} for _ in allowed]
    for column, (sentence, section) in enumerate(zip(sentences, sections, strict=True)):
        column_indices[sentence][section] = column
    words = problem.words[sentences]
    rows = [(dict(enumerate(words)), problem.budget)]
    for section, capacity in enumerate(problem.room):
        section_words = {column: words[column] for column in np.flatnonzero(sections == section)}
        rows.append((section_words | {count + section: -1}, capacity))
    for group in [*([sentence] for sentence in range(len(allowed))), *problem.redundant]:
        rows.append(
            ({column: 1 for member in group for column in column_indices[member].values()}, 1)
        )
    for sentence in np.flatnonzero(problem.follows >= 0):
        previous_columns = column_indices[problem.follows[sentence]]
        for section, column in column_indices[sentence].items():
            rows.append(
                (
                    {column: 1}
                    | ({previous_columns[section]: -1} if section in previous_columns else {}),
                    0,
                )
            )
    entries = [(r, c, a) for r, (row, _) in enumerate(rows) for c, a in row.items()]
    row_indices, column_numbers, coefficients = zip(*entries, strict=True)
    costs = np.r_[-problem.values[allowed], np.full(len(problem.room), problem.crowding)]
    matrix = coo_array((coefficients, (row_indices, column_numbers)), (len(rows), len(costs)))
    return -_solve_milp(costs, count, matrix, [limit for _, limit in rows])


def _solve_paper_with_milp(ranking):
    """A row for each topic, and one for each conflicting pair of different topics."""
    excerpts, empty = np.concatenate(ranking.orders), cost_of_empty(ranking)
    topics = np.repeat(np.arange(len(ranking.orders)), [len(order) for order in ranking.orders])
    ranks = np.concatenate([np.arange(1, len(order) + 1) for order in ranking.orders])
    if not len(excerpts):
        return empty * len(ranking.orders)
    pairs = np.argwhere(ranking.conflicts[excerpts][:, excerpts] & (topics[:, None] < topics))
    row_count = len(ranking.orders) + len(pairs)
    rows = np.r_[topics, np.arange(len(ranking.orders), row_count).repeat(2)]
    columns = np.r_[np.arange(len(excerpts)), pairs.ravel()]
    matrix = coo_array((np.ones(len(rows)), (rows, columns)), (row_count, len(excerpts)))
    return empty * len(ranking.orders) + _solve_milp(
        ranks - empty, len(ranks), matrix, np.ones(row_count)
    )


def _solve_milp(costs, binaries, matrix, limits):
    binary = np.arange(len(costs)) < binaries
    result = milp(
        costs,
        integrality=binary,
        bounds=Bounds(0, np.where(binary, 1, np.inf)),
        constraints=LinearConstraint(matrix, ub=limits),
        options={"mip_rel_gap": GAP},
    )
    assert result.success, result.message
    return result.fun


def generate_problem(random, budget=800):
    count, sections = int(20 * 20 ** random.random()), random.integers(6, 13)
    words = random.integers(8, 51, count)
    value_per_word = 0.02 + 0.38 * random.beta(1.2, 3, count)
    follows = np.where(random.random(count) < 0.2, np.arange(count) - 1, -1)
    section_choices = random.choice(
        sections, (count, 2), p=random.dirichlet(np.full(sections, 2.0))
    )
    for sentence in np.flatnonzero(follows >= 0):
        section_choices[sentence, 0] = section_choices[sentence - 1, 0]
    # Sentences in one cluster are redundant, and have similar values.
    cluster_ids = random.integers(0, count, count)
    pairs = [(a, b) for a, b in combinations(range(count), 2) if cluster_ids[a] == cluster_ids[b]]
    pairs = np.array([pair for pair in pairs if random.random() < 0.9], np.int64).reshape(-1, 2)
    best = words * value_per_word[cluster_ids] * random.uniform(0.8, 1.2, count)
    values = np.full((count, sections), -np.inf)
    second = np.flatnonzero(random.random(count) < 0.4)
    values[second, section_choices[second, 1]] = best[second] * random.uniform(0.5, 1, len(second))
    values[np.arange(count), section_choices[:, 0]] = best
    capacity = (budget * random.dirichlet(np.full(sections, 6.0))).astype(np.int64)
    return Problem(values, words, follows, pairs, budget, capacity, 0.05)


def generate_ranking(random, topics=6, candidates=60, excerpts=130):
    """Topics draw on the same pages, and partly agree on what is good."""
    cluster_ids, quality = random.integers(0, excerpts // 2, excerpts), random.normal(size=excerpts)
    scores = quality + random.normal(size=(topics, excerpts))
    return Ranking(list(np.argsort(-scores)[:, :candidates]), cluster_ids == cluster_ids[:, None])


def load_problem(path):
    with np.load(path) as arrays:
        return Problem(**{name: arrays[name][()] for name in Problem._fields})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--instances", type=int, default=60)
    parser.add_argument("--problems", type=Path, help="a directory of .npz files, one per Problem")
    arguments = parser.parse_args()
    random, count = np.random.default_rng(0), arguments.instances
    if arguments.problems:
        problems = map(load_problem, sorted(arguments.problems.glob("*.npz"))[:count])
    else:
        problems = (generate_problem(random) for _ in range(count))
    print("default", json.dumps(compare_default(problems)), flush=True)
    print("paper", json.dumps(compare_paper(generate_ranking(random) for _ in range(count))))


if __name__ == "__main__":
    main()
