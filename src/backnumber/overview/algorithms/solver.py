"""The one place that calls HiGHS: maximise g·x subject to A x ≤ b and x ≥ 0.

The linear relaxation comes first, and is often whole already. Otherwise its optimum U bounds
every point, and moving variable j off its relaxed value costs at least its reduced cost |dⱼ|.
Given a point worth L, only the variables with |dⱼ| < U − L can take part in a better one. So a
small core of the cheapest variables is searched for a good L, and then what L leaves open.
"""

from typing import NamedTuple

import highspy
import numpy as np

from backnumber.overview.algorithms.arrays import Floats, Integers, Mask

OPTIMAL, NODE_LIMIT = "optimal", "node limit"
# Nodes, not seconds, bound the work: a busy machine must give the same article.
MAX_NODES = 20_000
CORE = 32
_TOLERANCE = 1e-7
_OPTIONS: dict[str, bool | int | float | str] = {
    "output_flag": False,
    "threads": 1,  # a process that forks after a threaded solve hangs
    "presolve": "off",  # it costs more than the relaxation itself
}
_SEARCH_OPTIONS: dict[str, bool | int | float | str] = {
    "presolve": "on",
    "mip_rel_gap": 1e-6,
    # On programs this small, each of these costs more than the nodes that it saves.
    "mip_allow_restart": False,
    "mip_heuristic_run_feasibility_jump": False,
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_rens": False,
    "mip_find_analytic_centre": False,
    "mip_detect_symmetry": False,
    "mip_pscost_minreliable": 0,
    "mip_pool_soft_limit": 1,
}


class Solution(NamedTuple):
    chosen: list[tuple[int, int]]  # (candidate, section), sorted
    objective: float
    status: str  # "optimal" or "node limit"
    gap: float  # how far the proven bound lies from the objective, as a share of it


class Program(NamedTuple):
    """The first `binaries` variables are 0 or 1. The rest, from 0 up, pay to loosen rows.

    Zero must be feasible, and a feasible point must stay so when its binaries are rounded down.
    """

    gains: Floats
    binaries: int
    # A, entry by entry.
    rows: Integers
    columns: Integers
    coefficients: Floats
    limits: Floats


class Answer(NamedTuple):
    x: Floats
    status: str
    headroom: float  # the most that a better point could gain


def maximise(program: Program) -> Answer:
    if not program.binaries:
        return Answer(np.zeros(len(program.gains)), OPTIMAL, 0.0)
    relaxed = _run(program, None).getSolution()
    x, binary = np.array(relaxed.col_value), slice(program.binaries)
    bound = float(program.gains @ x)
    rounded = np.floor(x[binary] + _TOLERANCE)
    is_whole = (x[binary] - rounded).max() < _TOLERANCE
    x[binary] = rounded
    if is_whole:
        return Answer(x, OPTIMAL, 0.0)
    costs = np.zeros(len(x))
    costs[binary] = np.abs(relaxed.col_dual[binary])
    core = costs <= np.sort(costs[binary])[:CORE][-1] + _TOLERANCE
    answer = _search(program, x, core)
    still_open = costs < bound - program.gains @ answer.x
    if (still_open & ~core).any():
        answer = _search(program, answer.x, still_open | (answer.x != x))
    return answer._replace(headroom=min(answer.headroom, bound - float(program.gains @ answer.x)))


def _search(program: Program, x: Floats, free: Mask) -> Answer:
    """The best point that differs from x only in the free variables."""
    rows, height, moves = program.rows, len(program.limits), free[program.columns]
    fixed = program.coefficients * x[program.columns] * ~moves
    limits = program.limits - np.bincount(rows, fixed, height)
    binding = np.bincount(rows, program.coefficients.clip(0) * moves, height) > limits
    kept = moves & binding[rows]
    part = Program(
        program.gains[free],
        int(free[: program.binaries].sum()),
        (binding.cumsum() - 1)[rows[kept]],
        (free.cumsum() - 1)[program.columns[kept]],
        program.coefficients[kept],
        limits[binding],
    )
    highs = _run(part, x[free])
    x = x.copy()
    x[free] = highs.getSolution().col_value
    x[: program.binaries] = x[: program.binaries].round()
    if highs.getModelStatus() == highspy.HighsModelStatus.kOptimal:
        return Answer(x, OPTIMAL, 0.0)
    return Answer(x, NODE_LIMIT, highs.getInfo().mip_dual_bound - float(part.gains @ x[free]))


def _run(program: Program, start: Floats | None) -> highspy.Highs:
    """Solve the relaxation, or search from a start."""
    highs = highspy.Highs()  # type: ignore[no-untyped-call]
    searching = {} if start is None else _SEARCH_OPTIONS | {"mip_max_nodes": MAX_NODES}
    for name, value in (_OPTIONS | searching).items():
        if highs.setOptionValue(name, value) != highspy.HighsStatus.kOk:
            raise RuntimeError(f"HiGHS refused the option {name}={value!r}")
    width, height = len(program.gains), len(program.limits)
    binary = np.arange(width) < program.binaries
    order = np.argsort(program.columns, kind="stable")
    highs.passModel(
        width,
        height,
        len(order),
        int(highspy.MatrixFormat.kColwise),
        int(highspy.ObjSense.kMaximize),
        0.0,
        program.gains,
        np.zeros(width),
        np.where(binary, 1.0, np.inf),
        np.full(height, -np.inf),
        program.limits,
        np.searchsorted(program.columns[order], np.arange(width)).astype(np.int32),
        program.rows[order].astype(np.int32),
        program.coefficients[order],
        (binary & (start is not None)).astype(np.int32),
    )
    if start is not None:
        highs.setSolution(width, np.arange(width, dtype=np.int32), start)
    if highs.run() == highspy.HighsStatus.kError:
        # The caller has used HiGHS with another number of threads, which it remembers.
        highspy.Highs.resetGlobalScheduler(True)
        highs.run()
    # An infeasible run returns kOk and zeros: only the model's status tells.
    status = highs.getModelStatus()
    if status not in (highspy.HighsModelStatus.kOptimal, highspy.HighsModelStatus.kSolutionLimit):
        raise RuntimeError(f"HiGHS ended with {highs.modelStatusToString(status)!r}")
    return highs
