"""Fitting the model's coefficients to known links."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from backnumber.align.algorithms.day import NONE, Day
from backnumber.align.algorithms.features import Array
from backnumber.align.algorithms.model import KINDS, ROUNDS, Coefficients, Model, evidence, score

# How firmly coefficients are held to nothing or, more firmly, to an earlier model's.
_RIDGE_FROM_NOTHING, _RIDGE_FROM_PRIOR = 50.0, 300.0


class Example(NamedTuple):
    day: Day
    # Stories × shortlist: whether the pair is a link, and how much it counts (0 if not known).
    is_link: Array
    weights: Array


def fit(examples: Sequence[Example], prior: Model | None = None) -> Model:
    examples = [each for each in examples if each.day.features]
    model: Model = []
    scores: list[Array | None] = [None] * len(examples)
    for round_ in range(ROUNDS):
        features = [evidence(each.day, s) for each, s in zip(examples, scores, strict=True)]
        model.append(
            {
                kind: _fit_kind(examples, features, has_body, prior[round_][kind] if prior else {})
                for kind, has_body in KINDS.items()
            }
        )
        scores = [score(each.day, f, model[-1]) for each, f in zip(examples, features, strict=True)]
    return model


def _fit_kind(
    examples: Sequence[Example],
    features: list[dict[str, Array]],
    has_body: bool,
    prior: Coefficients,
) -> Coefficients:
    """Ridge logistic regression by Newton's method, with steps halved until they help."""
    names = list(features[0])
    rows, links, counts = [], [], []
    for (day, is_link, weights), own in zip(examples, features, strict=True):
        used = (day.articles != NONE) & (day.has_body == has_body) & (weights > 0)
        rows.append(np.column_stack([own[name][used] for name in names]))
        links.append(is_link[used])
        counts.append(weights[used])
    x, y, weight = np.concatenate(rows), np.concatenate(links), np.concatenate(counts)
    centre = np.array([prior.get(name, 0) for name in names], float)
    ridge = _RIDGE_FROM_PRIOR if prior else _RIDGE_FROM_NOTHING

    def loss(beta: Array) -> float:
        away = beta - centre
        return float(
            weight @ (np.logaddexp(0, x @ beta) - y * (x @ beta)) + ridge * away @ away / 2
        )

    beta = centre
    for _ in range(30):
        chance = 1 / (1 + np.exp(-(x @ beta).clip(-30, 30)))
        slope = x.T @ (weight * (chance - y)) + ridge * (beta - centre)
        curvature = (x.T * (weight * chance * (1 - chance))) @ x + ridge * np.eye(len(names))
        step, before = np.linalg.solve(curvature, slope), loss(beta)
        while loss(beta - step) > before and np.abs(step).max() > 1e-6:
            step /= 2
        beta = beta - step
        if np.abs(step).max() < 1e-3:
            break
    return {name: round(float(value), 3) for name, value in zip(names, beta, strict=True)}
