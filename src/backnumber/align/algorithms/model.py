"""The default method: logistic scores for each pair, revised in the light of the whole day."""

import json
from functools import cache
from importlib import resources

import numpy as np

from backnumber.align.algorithms.day import NONE, Day
from backnumber.align.algorithms.features import Array

# For each round, and for articles with and without a body, a coefficient for each feature.
Coefficients = dict[str, float]
Model = list[dict[str, Coefficients]]

ROUNDS = 3
KINDS = {"with body": True, "headline only": False}
_HOPELESS = -12.0
_ON_ONE_WORD = 0.8
# What a day is taken to be like before its stories are seen, in stories with and without a match.
_USUAL_DAY = (10, 10)
# Between two episodes of a story, what counts is which of them has more of these.
_COMPARED = (
    *("words headline", "words opening", "words anywhere", "pairs early", "best sentence"),
    *("headline words told", "headline pairs told", "predicates found", "numbers found"),
    *("longest run", "length"),
)


@cache
def shipped_model() -> Model:
    model: Model = json.loads(resources.read_binary("backnumber.align.method", "model.json"))
    return model


def confidences(day: Day, model: Model) -> Array:
    """For each shortlisted article, the probability that it tells the story's event."""
    scores = None
    for coefficients in model:
        scores = score(day, evidence(day, scores), coefficients)
    assert scores is not None
    chances = np.where(day.articles == NONE, 0, 1 / (1 + np.exp(-scores)))
    if not day.features:
        return chances
    # Among a few articles one shared word stands out, but it is usually just the town's name.
    thin = (day.features["one stretch among few"] > 0.2) & (day.features["pairs anywhere"] < 0.4)
    return np.where(thin, chances * _ON_ONE_WORD, chances)


def score(day: Day, features: dict[str, Array], coefficients: dict[str, Coefficients]) -> Array:
    total = np.zeros(day.articles.shape)
    for kind, has_body in KINDS.items():
        own = coefficients[kind]
        summed = sum(own.get(name, 0) * values for name, values in features.items())
        total += np.where(day.has_body == has_body, summed, 0)
    return np.where(day.articles == NONE, _HOPELESS, total).clip(_HOPELESS, 30)


def evidence(day: Day, earlier: Array | None) -> dict[str, Array]:
    """The pairs' own features and, after the first round, what that round made of the others."""
    features = day.features | {"constant": np.ones(day.articles.shape)}
    return features if earlier is None else features | _context(day, earlier)


def _context(day: Day, scores: Array) -> dict[str, Array]:
    order = np.argsort(-scores, axis=1, kind="stable")
    rivals = np.where(np.arange(scores.shape[1]) == order[:, :1], order[:, 1:2], order[:, :1])
    rival = np.take_along_axis(scores, rivals, axis=1)
    odds = np.exp(scores) * (day.articles != NONE)
    share = odds / (1 + odds.sum(axis=1, keepdims=True))
    matched = share.sum(axis=1)

    # Stories × neighbours × shortlist: how far each neighbour chooses this same article.
    same = day.articles[day.neighbours][:, :, None, :] == day.articles[:, None, :, None]
    chosen = (same * share[day.neighbours][:, :, None, :]).sum(axis=3)
    say = day.likeness[:, :, None] ** 2
    support = (say * chosen).sum(axis=1)
    linked = (say * matched[day.neighbours][:, :, None]).sum(axis=1)
    claims = np.bincount(day.articles.ravel() + 1, share.ravel())[day.articles + 1] - share
    # With few articles, few matches are to be expected however many stories there are.
    possible = min(len(matched) - 1, len(np.unique(day.articles)))
    rate = (matched.sum() - matched + _USUAL_DAY[0]) / (possible + sum(_USUAL_DAY))
    context = {
        "earlier score": scores,
        "earlier score by candidates": scores * day.features.get("candidates", 0),
        "rival's score": np.maximum(rival, -5),
        "lead over rival": np.clip(scores - rival, -4, 4),
        "share of odds": share,
        "like stories' share": support / (say.sum(axis=1) + 0.05),
        "likest story agrees": (day.likeness[:, :, None] * chosen).max(axis=1),
        "like stories agree": np.log1p(5 * support),
        "like stories differ": np.log1p(5 * (linked - support).clip(0)),
        "like stories unlinked": np.log1p(5 * (say.sum(axis=1) - linked).clip(0)),
        "claimed by others": np.log1p(claims.clip(0)),
        "claimed at all": claims.clip(0, 1),
        # When next to nothing matches, the papers are of the wrong day.
        "barren day": np.clip((0.3 - rate) / 0.2, 0, 1)[:, None],
    }
    serious = 1 / (1 + np.exp(-rival - 1))
    for name in (name for name in _COMPARED if name in day.features):
        own = day.features[name]
        context[f"{name}, over rival"] = serious * (own - np.take_along_axis(own, rivals, axis=1))
    return {name: np.broadcast_to(values, scores.shape) for name, values in context.items()}
