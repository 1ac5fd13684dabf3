"""RETRIEVE_SOURCES: find each subject's sources, so that no article depends on the whole index."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import NamedTuple

from backnumber.engine.stage import EmptySummary, Partition, PartitionResult, Stage
from backnumber.overview import checkpoints, retrieval, schemas
from backnumber.overview.readers.records import Subject
from backnumber.overview.requests import (
    REQUEST_SETTINGS,
    REQUEST_STAGES,
    group_requests,
    list_article_requests,
)
from backnumber.overview.stages.shards import list_shards
from backnumber.store import Manifest, ObjectStore

_SUBJECTS_PER_PARTITION = 24


class _Query(NamedTuple):
    subject: Subject
    web_shards: list[str]
    headings: list[str] | None  # None for a dossier, and empty unless the method is "paper"


def get_retrieved_sources(manifest: Manifest) -> dict[tuple[str, str], str | None]:
    """Return the reference of the retrieved sources, if there are any, by model and subject."""
    return {
        (request.model, request.subject.name): entry.objects.get(
            f"for {request.subject.name}", entry.objects.get("pending")
        )
        for id, group in group_requests(list_article_requests(manifest), _SUBJECTS_PER_PARTITION)
        if (entry := manifest.get(schemas.RETRIEVE_SOURCES, *id))
        for request in group
    }


def _plan(manifest: Manifest) -> Iterator[Partition[EmptySummary]]:
    web_shards: dict[str, list[str]] = {}
    for (_, subject), entry in manifest.get_all(schemas.SEARCH_WEB).items():
        web_shards.setdefault(subject, []).append(entry.objects.get("shard", entry.key))
    model_shards = {
        model: list_shards(manifest, locations)
        for model, locations in manifest.get_grouped(schemas.MODEL_SOURCES).items()
    }
    for id, group in group_requests(list_article_requests(manifest), _SUBJECTS_PER_PARTITION):
        queries = [
            _Query(
                request.subject,
                web_shards.get(request.subject.name, []),
                [heading for heading, *_ in request.template if request.method == "paper"]
                if request.template
                else None,
            )
            for request in group
        ]
        compute = partial(_retrieve_sources, model_shards.get(id[0], []), queries)
        yield Partition(id, compute, weight=len(group))


def _retrieve_sources(
    shards: list[str], queries: list[_Query], objects: ObjectStore
) -> PartitionResult[EmptySummary]:
    written = {}
    for web_shards, group in groupby(queries, key=lambda query: query.web_shards):
        with retrieval.open_index(objects, [*shards, *web_shards]) as index:
            for subject, _, headings in group:
                if headings is None:
                    results = retrieval.find_mentions(index, subject)
                elif headings:
                    results = retrieval.find_by_topic(index, subject.name, headings)
                else:
                    results = retrieval.find_sources(index, subject)
                if results:
                    reference = checkpoints.put_search_results(objects, results)
                    written[f"for {subject.name}"] = reference
    return PartitionResult(written, {})


STAGE = Stage(
    schemas.RETRIEVE_SOURCES,
    _plan,
    (schemas.LIST_FILES, schemas.BUILD_INDEX, schemas.SEARCH_WEB, *REQUEST_STAGES),
    "subjects",
    (schemas.MODEL_SOURCES, schemas.STORE_SOURCES, *REQUEST_SETTINGS),
)
