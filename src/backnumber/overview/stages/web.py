"""SEARCH_WEB: send new queries to SearXNG, and save its answers and their pages permanently."""

import io
import json
import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import TypedDict

import pyarrow as pa

from backnumber.engine.ingest.inputs import Row, report_inputs
from backnumber.engine.stage import Partition, PartitionResult, Stage
from backnumber.errors import CorruptObjectError
from backnumber.formats.rejections import RejectedRecord
from backnumber.formats.urls import redact_urls, remove_credentials
from backnumber.io.concurrency import map_concurrently
from backnumber.overview.algorithms.composition import is_lead
from backnumber.overview.readers.registry import read_sources
from backnumber.overview.requests import REQUEST_SETTINGS, REQUEST_STAGES, list_article_requests
from backnumber.overview.schemas import SEARCH_WEB, SOURCES, WebSummary
from backnumber.overview.scope import Scope
from backnumber.overview.searxng import SearchHit, SearxngClient
from backnumber.overview.stages.shards import put_shard
from backnumber.store import Manifest, ObjectStore
from backnumber.store.publication import get_table_path

logger = logging.getLogger(__name__)


class _CachedPage(TypedDict, total=False):
    """Either `object`, or the `reason` why the page was not fetched."""

    object: str
    reason: str
    failed: bool


class _Cache(TypedDict):
    answers: dict[str, list[tuple[str, str]]]  # by query: each hit's URL and title
    pages: dict[str, _CachedPage]  # by URL
    signed: list[str]  # the URLs whose credentials were removed


def build_stage(scope: Scope) -> Stage[WebSummary]:
    plan = partial(_plan, scope)
    return Stage(SEARCH_WEB, plan, REQUEST_STAGES, "subjects", REQUEST_SETTINGS, version=3)


def _plan(scope: Scope, manifest: Manifest) -> Iterator[Partition[WebSummary]]:
    entries = manifest.get_all(SEARCH_WEB)
    queries = {id: set(entry.summary.get("queries", ())) for id, entry in entries.items()}
    requested_ids = set()
    for request in list_article_requests(manifest):
        if request.searxng and scope.includes_request(request):
            name = request.subject.name
            headings = (heading for heading, *_ in request.template if not is_lead(heading))
            subject_queries = queries.setdefault((request.searxng, name), set())
            subject_queries.update([name], (f"{name} {heading}" for heading in headings))
            requested_ids.add((request.searxng, name))
    for id, subject_queries in queries.items():
        entry = entries.get(id)
        yield Partition(
            id,
            partial(_search_web, id[0], id[1], sorted(subject_queries)),
            # Whatever the key, nothing in `saved_objects` is requested again.
            {"saved_objects": entry.objects if entry else {}, "timeout": scope.decode_seconds},
            in_scope=id in requested_ids,
            retry_hints={"retry_failed": True} if entry and entry.summary.get("failed") else None,
        )


def _search_web(
    searxng_url: str,
    subject: str,
    queries: list[str],
    objects: ObjectStore,
    saved_objects: Mapping[str, str],
    timeout: float,
    retry_failed: bool = False,
) -> PartitionResult[WebSummary]:
    cache = _load_cache(saved_objects, objects)
    if retry_failed:
        cache["pages"] = {
            url: page for url, page in cache["pages"].items() if not page.get("failed")
        }
    with SearxngClient(searxng_url) as searx:
        signed_urls = _send_queries(searx, queries, cache)
        titles = {url: title for _, hits in sorted(cache["answers"].items()) for url, title in hits}
        for url in sorted(titles.keys() - cache["pages"].keys()):
            response = searx.fetch(signed_urls.get(url, url))
            if isinstance(response, RejectedRecord):
                reason = redact_urls(response.reason)
                logger.info("%s was not fetched: %s", url, reason)
                cache["pages"][url] = {"reason": reason, "failed": response.status == "unreadable"}
            else:
                cache["pages"][url] = {"object": objects.put(response.data, response.extension[1:])}
    pages = sorted(cache["pages"].items())
    references = {url: page["object"] for url, page in pages if "object" in page}
    inputs: list[Row] = [
        {"path": url, "status": "skipped", "reason": page["reason"]}
        for url, page in pages
        if url not in references
    ]
    failure_count = sum(page.get("failed", False) for _, page in pages)
    sources: list[Row] = []
    contents = map_concurrently(objects.get, references.values())
    for (url, path), data in zip(references.items(), contents, strict=True):
        for source in read_sources(path, io.BytesIO(data), url, timeout):
            if isinstance(source, RejectedRecord):
                inputs.append({"path": url, "status": "skipped", "reason": source.reason})
                failure_count += source.status == "unreadable"
            else:
                # Answers that replaced corrupt ones may no longer list a saved page.
                title = titles.get(url, "") if source.title in path else source.title
                sources.append(
                    {"id": url, "title": title, "url": url, "text": source.text, "path": path}
                )
                inputs.append({"path": url, "status": "used", "reason": ""})
    name = f"{searxng_url} {subject}"
    written, _ = report_inputs(name, inputs, objects)
    written |= {f"page {url}": reference for url, reference in references.items()}
    written["saved"] = objects.put(json.dumps(cache, sort_keys=True).encode(), "json")
    written["shard"] = put_shard(objects, sources)
    table = pa.Table.from_pylist(sources, SOURCES)
    written[get_table_path("sources", name)] = objects.put_table(table)
    return PartitionResult(written, {"queries": queries, "failed": failure_count})


def _load_cache(saved_objects: Mapping[str, str], objects: ObjectStore) -> _Cache:
    """Skip corrupt objects, so that only their content is requested again."""
    cache = _Cache(answers={}, pages={}, signed=[])
    for name, reference in saved_objects.items():
        with suppress(CorruptObjectError):
            if name == "saved":
                saved = json.loads(objects.get(reference))
                cache["signed"] = saved.get("signed", [])
                for query, hits in saved["answers"].items():
                    _cache_hits(cache, query, hits)
                for url, page in saved["pages"].items():
                    if "object" not in page:
                        page["reason"] = redact_urls(page["reason"])
                        cache["pages"].setdefault(remove_credentials(url), page)
            elif name.startswith("page "):
                objects.get(reference)
                url = remove_credentials(name.removeprefix("page "))
                cache["pages"][url] = {"object": reference}
    return cache


def _cache_hits(cache: _Cache, query: str, hits: Sequence[SearchHit]) -> dict[str, str]:
    """Cache `hits` without credentials. Return each cached URL's signed form, if it has one."""
    cache["answers"][query] = [(remove_credentials(url), title) for url, title in hits]
    signed_urls = {public: url for url, _ in hits if (public := remove_credentials(url)) != url}
    cache["signed"] = sorted({*cache["signed"], *signed_urls})
    return signed_urls


def _send_queries(searx: SearxngClient, queries: list[str], cache: _Cache) -> dict[str, str]:
    """Send the new `queries`, and those with an unfetched signed hit. Return the signed URLs."""
    unfetched = set(cache["signed"]) - cache["pages"].keys()
    signed_urls: dict[str, str] = {}
    for query in queries:
        hits = cache["answers"].get(query)
        if hits is None or any(url in unfetched and url not in signed_urls for url, _ in hits):
            logger.debug("Searching for %r", query)
            signed_urls |= _cache_hits(cache, query, searx.search(query))
    return signed_urls
