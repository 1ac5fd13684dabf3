"""How much two runs of pages differ in design."""

from dataclasses import dataclass

import cv2
import numpy as np

from backnumber.layout.algorithms.arrays import Array
from backnumber.layout.algorithms.signature import VIEWS, View, features, gutter_profiles

# Where little of a view repeats from day to day, what does repeat is not magnified without end.
_LEAST_STEADY_SHARE = 0.7
_CAUTION = 0.7
# Together these move an edge by up to one cell, a fiftieth of the page.
_NUDGES = (0.5, 0.25, 0.25)


@dataclass(frozen=True)
class Tally:
    """Sums over a run of pages. Tallies add and subtract."""

    pages: int
    features: Array
    energies: Array
    gutters: Array

    @classmethod
    def of(cls, signatures: Array) -> Tally:
        values = features(signatures)
        return cls(
            len(signatures),
            values.sum(axis=0, dtype=np.float64),
            np.array([np.square(values[:, view.part]).sum(dtype=np.float64) for view in VIEWS]),
            gutter_profiles(signatures).sum(axis=0),
        )

    def __add__(self, other: Tally) -> Tally:
        return self._combined(other, 1)

    def __sub__(self, other: Tally) -> Tally:
        return self._combined(other, -1)

    @property
    def mean(self) -> Array:
        return self.features / self.pages

    def _combined(self, other: Tally, sign: int) -> Tally:
        return Tally(
            self.pages + sign * other.pages,
            self.features + sign * other.features,
            self.energies + sign * other.energies,
            self.gutters + sign * other.gutters,
        )


def strength(before: Tally, after: Tally) -> float:
    return max(view_strengths(before, after).values())


def view_strengths(before: Tally, after: Tally) -> dict[str, float]:
    """For each view, the change in multiples of the least that counts as a redesign.

        change = (within − across − 0.7 · noise · (1/(m−1) + 1/(n−1))) / within

    `within` is the mean product of two different pages of one run, `across` that of a page from
    each run, and `noise` what a page has beyond `within`. The first two terms estimate the same
    quantity from three pages as from 30,000, so more pages do not make more eras; the last asks
    more of a change that few pages attest.
    """
    return {
        view.name: _change(before, after, index, view) / view.least_change
        for index, view in enumerate(VIEWS)
    }


def _change(before: Tally, after: Tally, index: int, view: View) -> float:
    if min(before.pages, after.pages) < 2:
        return 0.0
    pairs, shared, noise = np.empty((3, 2))
    for side, run in enumerate((before, after)):
        total, energy = run.features[view.part], run.energies[index]
        pairs[side] = run.pages * (run.pages - 1)
        shared[side] = (total @ total - energy) / pairs[side]
        noise[side] = energy / run.pages - shared[side]
    # A few pages that chance made alike must not raise the standard for likeness.
    within = min(shared.mean(), np.average(shared, weights=pairs))
    doubt = _CAUTION * noise.mean() * (1 / (before.pages - 1) + 1 / (after.pages - 1))
    expected = within - doubt
    first, second = (
        (run.features[view.part] / run.pages).astype(np.float32).reshape(view.shape)
        for run in (before, after)
    )
    change = expected - float(np.vdot(first, second))
    if change > view.least_change / 4:
        change = expected - _best_product(first, second)
    return float(change / max(within, _LEAST_STEADY_SHARE))


def _best_product(fixed: Array, moving: Array) -> float:
    """The product after nudging each edge, since a scanner can bias where pages are cropped."""
    rows, columns = moving.shape
    length = float(np.linalg.norm(moving))

    def product(edges: Array) -> float:
        left, right, top, bottom = edges
        warp = np.array(
            [[1 + (right - left) / columns, 0, left], [0, 1 + (bottom - top) / rows, top]]
        )
        moved = cv2.warpAffine(
            moving, warp, (columns, rows), flags=cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )
        return float(np.vdot(fixed, moved)) * length / max(float(np.linalg.norm(moved)), 1e-9)

    edges = np.zeros(4)
    best = product(edges)
    for step in _NUDGES:
        for nudge in step * np.eye(4)[: 4 if rows > 1 else 2]:
            best, edges = max(
                [
                    (best, edges),
                    *((product(each), each) for each in (edges + nudge, edges - nudge)),
                ],
                key=lambda trial: trial[0],
            )
    return best
