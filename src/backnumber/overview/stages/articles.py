"""WRITE_ARTICLES: rank each subject's candidate passages, select the best, and cite them."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import pyarrow as pa

from backnumber.engine.ingest.inputs import Row
from backnumber.engine.stage import Partition, PartitionResult, Stage
from backnumber.overview import checkpoints
from backnumber.overview.algorithms import baseline_composition, composition
from backnumber.overview.algorithms.candidates import Found
from backnumber.overview.algorithms.disambiguation import one_sense
from backnumber.overview.algorithms.dossier import dossier
from backnumber.overview.algorithms.names import Names
from backnumber.overview.algorithms.template import Template
from backnumber.overview.algorithms.topics import untaught
from backnumber.overview.readers.records import Subject
from backnumber.overview.requests import (
    REQUEST_SETTINGS,
    REQUEST_STAGES,
    ArticleRequest,
    list_article_requests,
)
from backnumber.overview.schemas import (
    EXCERPTS,
    LEARN_TOPICS,
    RETRIEVE_SOURCES,
    TRAIN_RANKER,
    WRITE_ARTICLES,
    ArticleSummary,
)
from backnumber.overview.stages.search import get_retrieved_sources
from backnumber.overview.stages.topics import hash_headings
from backnumber.store import Manifest, ManifestEntry, ObjectStore
from backnumber.text.words import count_words

_NO_SOURCE_REASON = "no source names it; check its spelling, or give its other names after '|'"
_NO_EXCERPT_REASON = "its sources have no sentence that fits a section and the budget"


class _Options(NamedTuple):
    """All that the articles of one list depend on, apart from their subjects and sources."""

    model: str
    words: int
    method: str
    template: tuple[list[Any], ...]
    model_objects: dict[str, str]
    perceptron_headings: list[str]  # for the method "paper": the heading of each row of weights


def get_article_entries(
    manifest: Manifest, requests: Iterable[ArticleRequest]
) -> dict[str, ManifestEntry[ArticleSummary]]:
    """Return the existing entries by subject. `requests` must be of one model."""
    return {
        request.subject.name: entry
        for request in requests
        if (entry := manifest.get(WRITE_ARTICLES, request.model, request.subject.name))
    }


def _plan(manifest: Manifest) -> Iterator[Partition[ArticleSummary]]:
    sources = get_retrieved_sources(manifest)
    list_options: dict[tuple[str, str], _Options] = {}
    for request in list_article_requests(manifest):
        id, list_id = (request.model, request.subject.name), (request.model, request.list_location)
        if list_id not in list_options:
            list_options[list_id] = _build_options(manifest, request)
        yield Partition(
            id, partial(_write_article, request.subject, sources[id], list_options[list_id])
        )


def _build_options(manifest: Manifest, request: ArticleRequest) -> _Options:
    references, headings = {}, []
    if model := manifest.get(TRAIN_RANKER, request.model):
        topics = manifest.get(LEARN_TOPICS, request.model, hash_headings(request.template))
        references = model.objects | (topics.objects if topics else {})
        if request.method == "paper":
            headings = [heading for heading, *_ in model.summary["template"]]
    return _Options(
        request.model, request.words, request.method, request.template, references, headings
    )


def _write_article(
    subject: Subject, sources_reference: str | None, options: _Options, objects: ObjectStore
) -> PartitionResult[ArticleSummary]:
    template, is_dossier = checkpoints.decode_template(options.template), not options.template
    results = (
        checkpoints.get_search_results(objects, sources_reference) if sources_reference else []
    )
    excerpts, solution = composition.Draft([])
    if is_dossier:
        sources = [result.source for result in results]
        template, (excerpts, solution) = dossier(Names(subject), sources, options.words)
    elif results:
        results, (excerpts, solution) = _draft_article(subject, template, results, options, objects)
    rows = list(_build_excerpt_rows(subject.name, options.model, template, results, excerpts))
    filled_headings = {row["section"] for row in rows}
    headings = [
        heading
        for heading, *_ in (template if rows else ())
        if heading in filled_headings or not (is_dossier or composition.is_lead(heading))
    ]
    summary = ArticleSummary(
        status="written" if rows else "skipped",
        reason="" if rows else _NO_EXCERPT_REASON if sources_reference else _NO_SOURCE_REASON,
        words=sum(count_words(row["text"]) for row in rows),
        sources=len({row["reference"] for row in rows}),
        empty_sections=[heading for heading in headings if heading not in filled_headings],
        solver_status=solution.status if solution else None,
        gap=round(solution.gap, 6) if solution else None,
        is_dossier=is_dossier,
        sections=headings,
    )
    written = {"excerpts": objects.put_table(pa.Table.from_pylist(rows, EXCERPTS))} if rows else {}
    return PartitionResult(written, summary)


def _draft_article(
    subject: Subject,
    template: Template,
    results: list[Found],
    options: _Options,
    objects: ObjectStore,
) -> tuple[list[Found], composition.Draft]:
    """Return the results that the draft's excerpts index, and the draft."""
    references, words = options.model_objects, options.words
    if options.method == "paper":
        weights = None
        if references:
            indices = {heading: index for index, heading in enumerate(options.perceptron_headings)}
            rows = tuple(
                max(indices.get(heading, -1) for heading in (topic.heading, *topic.also))
                for topic in template
            )
            weights = checkpoints.get_weights(objects, references["ranker"], rows)
        draft = baseline_composition.draft(subject.name, results, len(template), weights, words)
        return results, draft
    topics, network = untaught(template), []
    if references:
        topics = checkpoints.get_topics(objects, references["topics"])
        network = checkpoints.get_network(objects, references["ranker"])
    names = Names(subject)
    results = one_sense(names, results, template, topics)
    return results, composition.draft(names, results, template, topics, network, words)


def _build_excerpt_rows(
    subject: str,
    model: str,
    template: Template,
    results: Sequence[Found],
    excerpts: Iterable[composition.Excerpt],
) -> Iterator[Row]:
    reference_numbers: dict[int, int] = {}
    for position, (topic_index, source_index, start, end) in enumerate(excerpts, 1):
        source = results[source_index].source
        for offset, url, citation in json.loads(source.continued or "[]"):
            if offset <= start:
                source = source._replace(url=url, place=citation)
        yield {
            "subject": subject,
            "section": template[topic_index].heading,
            "position": position,
            "text": source.text[start:end],
            "source_id": source.id,
            "start": start,
            "end": end,
            "reference": reference_numbers.setdefault(source_index, len(reference_numbers) + 1),
            "source_title": source.title,
            "url": source.url,
            "path": results[source_index].path,
            "date": source.date,
            "place": source.place,
            "model": model,
        }


_UPSTREAM = (RETRIEVE_SOURCES, LEARN_TOPICS, *REQUEST_STAGES)
STAGE = Stage(WRITE_ARTICLES, _plan, _UPSTREAM, "subjects", REQUEST_SETTINGS, slice_by="count")
