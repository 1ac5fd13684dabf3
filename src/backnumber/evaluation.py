"""Measuring a store's results against known answers, and fitting its linking to them."""

import os
from typing import Any

from backnumber.align import spec as align
from backnumber.engine.progress import Progress, no_progress
from backnumber.io.filesystem.locations import PathOrUrl
from backnumber.maintenance.rebuild import rebuild_store
from backnumber.overview.spec import score_articles
from backnumber.store import Store


def score_overviews(
    store: PathOrUrl, references: PathOrUrl, *, model: str = "default"
) -> dict[str, float]:
    """ROUGE-1 of a store's articles, and of their sections, against reference articles."""
    return score_articles(Store(os.fspath(store)), os.fspath(references), model.lower())


def evaluate_links(
    store: PathOrUrl, links: PathOrUrl, *, only_listed: bool = False
) -> dict[str, float]:
    """Precision, recall and more of a store's method against a table of true links."""
    return align.evaluate_links(Store(os.fspath(store)), os.fspath(links), only_listed)


def fit_links(
    store: PathOrUrl,
    links: PathOrUrl,
    *,
    only_listed: bool = False,
    from_scratch: bool = False,
    progress: Progress = no_progress,
    **settings: Any,
) -> tuple[align.Model, dict[str, float]]:
    """Fit the model to a table of true links, keep it in the store, and link every day again.

    Return the model and its metrics, cross-validated by day.
    """
    opened = Store(os.fspath(store))
    model, metrics = align.refit_model(opened, os.fspath(links), only_listed, from_scratch)
    adopt_model(store, model, progress=progress, **settings)
    return model, metrics


def adopt_model(
    store: PathOrUrl,
    model: align.Model | None,
    *,
    progress: Progress = no_progress,
    **settings: Any,
) -> None:
    """Make the store link with `model` or, if it is None, with the shipped model."""
    rebuild_store("align-fit", store, align.build_adoption_step(model), progress, settings)
