"""Evaluating a store's method against a table of true links, and fitting a model to that table."""

from collections.abc import Iterator, Sequence
from copy import copy
from itertools import chain
from random import Random
from typing import NamedTuple

import numpy as np

from backnumber.align import date_options
from backnumber.align.algorithms import augmentation, fitting
from backnumber.align.algorithms.augmentation import KnownDay, KnownStory
from backnumber.align.algorithms.linking import Broadcast, Row, group_by_story, refers_to_article
from backnumber.align.algorithms.model import Model, shipped_model
from backnumber.align.readers.interface import ReadContext
from backnumber.align.readers.rows import read_rows
from backnumber.align.schemas import GATHER_DAYS
from backnumber.align.stages.date_corrections import assign_days
from backnumber.align.stages.infer_time_zones import infer_correction_zones
from backnumber.align.stages.link_stories import list_day_inputs
from backnumber.align.stages.list_files import load_link_options
from backnumber.errors import ArchivedObjectError, InputError
from backnumber.formats.dates.zones import ZoneResolver
from backnumber.formats.rejections import RejectedRecord
from backnumber.io.filesystem import files
from backnumber.io.filesystem.locations import make_absolute
from backnumber.store import Manifest, Store

_MAX_DAYS = 60
_MAX_FOLDS = 7
# Nearer days may report the same events, so their articles are not certain negatives.
_MAX_RELATED_DAYS = 7


class LabelledDay(NamedTuple):
    broadcast: Broadcast
    # By story: the indices of its true articles (-1 for a missing one), or None if unlabelled.
    truth: list[frozenset[int] | None]
    model: Model


class Outcome(NamedTuple):
    has_link: bool
    is_best_correct: bool
    confidence: float
    is_linked: bool


def evaluate_links(store: Store, links: str, only_listed: bool) -> dict[str, float]:
    """Evaluate the method alone, without the store's corrections."""
    days = _load_labelled_days(store, links, only_listed)
    return compute_metrics([outcome for day in days for outcome in _predict_outcomes(day)])


def refit_model(
    store: Store, links: str, only_listed: bool, from_scratch: bool
) -> tuple[Model, dict[str, float]]:
    """Return a model and, if there are two or more days, its metrics cross-validated by day."""
    if load_link_options(store.manifest).method == "paper":
        raise InputError("The paper's method has nothing to fit. Run align without --method.")
    prior, random = None if from_scratch else shipped_model(), Random(0)
    sample: list[LabelledDay] = []
    with_papers = (
        day for day in _load_labelled_days(store, links, only_listed) if day.broadcast.articles
    )
    for day_index, day in enumerate(with_papers):
        # Reservoir sampling.
        if day_index < _MAX_DAYS:
            sample.append(day)
        elif (index := random.randrange(day_index + 1)) < _MAX_DAYS:
            sample[index] = day
    if not sample:
        raise InputError(f"{links}: the store has no papers for these days. Run align on them.")
    known = {day.broadcast.day: _build_known_day(day) for day in sample}
    examples = [
        augmentation.examples(
            day,
            [known[other] for other in known if abs((other - date).days) > _MAX_RELATED_DAYS],
            random,
        )
        for date, day in known.items()
    ]
    outcomes: list[Outcome] = []
    fold_count = min(_MAX_FOLDS, len(sample)) if len(sample) > 1 else 0
    for fold in range(fold_count):
        training_days = (rows for index, rows in enumerate(examples) if index % fold_count != fold)
        model = fitting.fit([*chain.from_iterable(training_days)], prior)
        for held_out in sample[fold::fold_count]:
            outcomes += _predict_outcomes(held_out._replace(model=model))
    model = fitting.fit([*chain.from_iterable(examples)], prior)
    return model, compute_metrics(outcomes) if outcomes else {}


def _predict_outcomes(day: LabelledDay) -> Iterator[Outcome]:
    for ranked, true in zip(day.broadcast.rank_articles(day.model), day.truth, strict=True):
        if true is not None and ranked:
            best = ranked[0]
            is_linked = day.broadcast.meets_threshold(best)
            yield Outcome(bool(true), best.article in true, best.confidence, is_linked)
        elif true is not None:
            yield Outcome(bool(true), False, 0, False)


def compute_metrics(outcomes: Sequence[Outcome]) -> dict[str, float]:
    """A story with several true articles is correct with any of them."""
    ranked = sorted(outcomes, key=lambda outcome: -outcome.confidence)
    positive_count = max(sum(outcome.has_link for outcome in ranked), 1)
    cumulative_correct = np.cumsum([outcome.is_best_correct for outcome in ranked])
    predicted_count = sum(outcome.is_linked for outcome in ranked)
    correct_count = sum(outcome.is_linked and outcome.is_best_correct for outcome in ranked)
    precise = cumulative_correct[cumulative_correct >= 0.95 * np.arange(1, len(ranked) + 1)]
    metrics = {
        "precision": correct_count / max(predicted_count, 1),
        "recall": correct_count / positive_count,
        "f1": 2 * correct_count / (predicted_count + positive_count),
        "top1_accuracy": cumulative_correct[-1] / positive_count,
        "recall_at_95_precision": precise.max(initial=0) / positive_count,
    }
    return {"stories": len(ranked)} | {name: round(float(v), 4) for name, v in metrics.items()}


def _build_known_day(day: LabelledDay) -> KnownDay:
    broadcast = day.broadcast
    texts = [*map(copy, broadcast.texts)]  # days share texts, and augmentation compares by identity
    stories = [
        KnownStory(query, None if true is None else frozenset(texts[i] for i in true if i >= 0))
        for query, true in zip(broadcast.queries, day.truth, strict=True)
    ]
    return KnownDay(stories, texts, broadcast.eligible)


def _load_labelled_days(store: Store, links: str, only_listed: bool) -> Iterator[LabelledDay]:
    """Yield the days that have rows in `links`. On those, an unlisted story has no article."""
    newscasts = store.manifest.get_grouped(GATHER_DAYS).get("newscasts", {})
    by_day, input_rows = assign_days(
        list(_read_links(make_absolute(links), store.manifest)), newscasts, store.objects
    )
    for row in input_rows:
        if row["status"] == "unreadable":
            raise InputError(f"{links}, row {row['row']}: {row['reason']}.")
    if not by_day.keys() & newscasts.keys():
        raise InputError(f"{links} names no story of {store.root}. Check its ids, or run align.")
    for day in list_day_inputs(store.manifest):
        if str(day.day) in by_day:
            broadcast = day.load_broadcast(store.objects)
            labels = group_by_story(by_day[str(day.day)])
            if not labels.keys() & {story["id"] for story in broadcast.stories}:
                raise InputError(f"{links}: {day.day} has no story '{min(labels)}'. Check the ids.")
            truth = [
                _find_true_articles(labels[story["id"]], broadcast.articles, only_listed)
                for story in broadcast.stories
            ]
            yield LabelledDay(broadcast, truth, day.load_model(store.objects))


def _find_true_articles(
    labels: list[Row], articles: list[Row], only_listed: bool
) -> frozenset[int] | None:
    confirmed = [row for row in labels if row["confirmed"]]
    if only_listed and not labels:
        return None
    return frozenset(
        index
        for label in confirmed
        if label["article_id"]
        for index in [i for i, row in enumerate(articles) if refers_to_article(label, row)] or [-1]
    )


def _read_links(location: str, manifest: Manifest) -> Iterator[Row]:
    try:
        data = files.read_file(location)
    except ArchivedObjectError as error:
        raise InputError(f"{location}: {error.reason}.") from error
    except OSError as error:
        raise InputError(f"{location} cannot be opened. Check its name.") from error
    store_options = date_options.load_store_options(manifest)
    options = date_options.resolve_options(manifest, store_options, ("newscasts", location))
    zones = ZoneResolver(options.time_zone, infer_correction_zones(manifest))
    for row in read_rows("corrections", location, data, ReadContext(zones, options.date_order)):
        if not isinstance(row, RejectedRecord):
            yield row
        elif row.status == "unreadable":
            raise InputError(f"{location}{f', row {row.row}' if row.row else ''}: {row.reason}.")
