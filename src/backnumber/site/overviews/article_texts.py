"""The search blocks of the overviews."""

from collections.abc import Iterator
from functools import partial

from backnumber.engine.stage import EmptySummary, Partition, PartitionResult
from backnumber.overview.result import (
    REQUEST_SETTINGS,
    REQUEST_STAGES,
    get_article_entries,
    group_requests,
    list_article_requests,
)
from backnumber.overview.schemas import WRITE_ARTICLES
from backnumber.site.addresses import get_overview_url
from backnumber.site.schemas import EXTRACT_ARTICLE_TEXTS
from backnumber.site.search.blocks import build_document, encode_block
from backnumber.site.stage import build_site_stage, store_files
from backnumber.store import Manifest, ObjectStore, PartitionId
from backnumber.store.publication import slugify

_SUBJECTS_PER_BLOCK = 50


def _plan(manifest: Manifest) -> Iterator[Partition[EmptySummary]]:
    for id, requests in group_requests(list_article_requests(manifest), _SUBJECTS_PER_BLOCK):
        references = {
            subject: entry.objects["excerpts"]
            for subject, entry in get_article_entries(manifest, requests).items()
            if entry.objects
        }
        if references:
            yield Partition(id, partial(_extract_texts, id, references), weight=len(references))


def _extract_texts(
    id: PartitionId, references: dict[str, str], objects: ObjectStore
) -> PartitionResult[EmptySummary]:
    documents = []
    for subject, reference in references.items():
        excerpts = objects.get_table(reference, ["text", "date"]).to_pydict()
        url = get_overview_url(id[0], subject)
        document = build_document("overview", subject, subject, excerpts["text"], url)
        documents.append(document | {"dates": sorted(set(filter(None, excerpts["date"])))})
    script, bloom_filter = encode_block(documents)
    files = {f"search/{slugify(' '.join(('overviews', *id)))}/text.js": script}
    return store_files(objects, files, EmptySummary(), sieve=objects.put(bloom_filter, "bits"))


STAGE = build_site_stage(
    EXTRACT_ARTICLE_TEXTS, _plan, (*REQUEST_STAGES, WRITE_ARTICLES), "articles", REQUEST_SETTINGS
)
