"""Each overview as HTML, Markdown, wikitext and CSV, and the page of its sources."""

from collections.abc import Iterator
from functools import partial

import pyarrow as pa

from backnumber.engine.stage import EmptySummary, Partition, PartitionResult
from backnumber.overview import result as overview
from backnumber.overview.schemas import RETRIEVE_SOURCES, WRITE_ARTICLES, ArticleSummary
from backnumber.site.addresses import get_overview_url, sanitize_web_url
from backnumber.site.citations import Citation, build_citation
from backnumber.site.downloads import encode_csv
from backnumber.site.overviews.markup import render_markdown, render_wikitext
from backnumber.site.overviews.outline import build_outline
from backnumber.site.overviews.passages import segment_sources
from backnumber.site.rendering import render_page
from backnumber.site.schemas import RENDER_ARTICLES
from backnumber.site.stage import build_site_stage, store_files
from backnumber.store import Manifest, ManifestEntry, ObjectStore


def _plan(manifest: Manifest) -> Iterator[Partition[EmptySummary]]:
    source_references = overview.get_retrieved_sources(manifest)
    for request in overview.list_article_requests(manifest):
        id = (request.model, request.subject.name)
        if (entry := manifest.get(WRITE_ARTICLES, *id)) and entry.objects:
            method = "dossier" if entry.summary["is_dossier"] else request.method
            settings = {"method": method, "model": request.model, "words": request.words}
            citation = build_citation("overview", settings)
            compute = partial(_render_article, *id, entry, source_references.get(id), citation)
            yield Partition(id, compute)


def _render_article(
    model: str,
    subject: str,
    entry: ManifestEntry[ArticleSummary],
    sources_reference: str | None,
    citation: Citation,
    objects: ObjectStore,
) -> PartitionResult[EmptySummary]:
    rows, sources = objects.get_table(entry.objects["excerpts"]).to_pylist(), []
    if sources_reference:
        sources = objects.get_table(sources_reference, ["path", "id", "text"]).to_pylist()
    segments = segment_sources(rows, sources)
    headings, is_dossier = entry.summary["sections"], entry.summary["is_dossier"]
    outline = build_outline(subject, headings, rows, is_dossier, objects.root)
    path = get_overview_url(model, subject, "")
    values = outline | {"stem": path.rpartition("/")[2], "citation": citation, "run_id": entry.run}
    csv_rows = [
        {column: value for column, value in row.items() if column != "path"}
        | {"url": sanitize_web_url(row["url"])}
        | {"source_id": sanitize_web_url(row["source_id"]) or row["source_id"]}
        for row in rows
    ]
    files = {
        **render_page("article.html", f"{path}.html", **values, summary=entry.summary),
        **render_page("sources.html", f"{path}-sources.html", **values, segments=segments),
        f"{path}.md": render_markdown(outline).encode(),
        f"{path}.wiki": render_wikitext(outline).encode(),
        f"{path}.csv": encode_csv(pa.Table.from_pylist(csv_rows)),
    }
    return store_files(objects, files, EmptySummary())


STAGE = build_site_stage(
    RENDER_ARTICLES,
    _plan,
    upstream=(*overview.REQUEST_STAGES, RETRIEVE_SOURCES, WRITE_ARTICLES),
    unit="articles",
    settings=overview.REQUEST_SETTINGS,
)
