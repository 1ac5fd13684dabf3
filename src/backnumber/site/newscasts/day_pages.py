"""A day's files: its stories beside their articles, its papers, and its search block."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import pyarrow as pa

from backnumber.align.result import read_day_rows
from backnumber.align.schemas import ADOPT_MODEL, GATHER_DAYS, LINK_OPTIONS, LINK_STORIES
from backnumber.engine.stage import Partition, PartitionResult
from backnumber.site import addresses
from backnumber.site.citations import Citation, get_latest_run_id
from backnumber.site.downloads import encode_csv
from backnumber.site.newscasts.linked_days import LinkedDay, build_link_citation, get_linked_days
from backnumber.site.rendering import render_page
from backnumber.site.schemas import RENDER_DAYS, DaySummary, Files, Row
from backnumber.site.search.blocks import Document, build_document, encode_block
from backnumber.site.stage import build_site_stage, store_files
from backnumber.store import Manifest, ManifestEntry, ObjectStore

_SNIPPET_CONTEXT_LENGTH = 25
_ARTICLE_COLUMNS = ("date", "id", "headline", "edition", "outlet")


@dataclass(frozen=True)
class DayResults:
    day: str
    newscasts: LinkedDay | None
    papers: ManifestEntry | None
    # The days that have a story linked to one of this day's articles.
    linked_from: list[LinkedDay]
    # The previous and the next day that has newscasts, and that has papers.
    newscast_neighbours: tuple[str, str] | None
    paper_neighbours: tuple[str, str] | None
    citation: Citation

    @property
    def run_id(self) -> str:
        entries = [day.links for day in (self.newscasts, *self.linked_from) if day]
        return get_latest_run_id(filter(None, [*entries, self.papers]))


def _plan(manifest: Manifest) -> Iterator[Partition[DaySummary]]:
    newscasts, citation = get_linked_days(manifest), build_link_citation(manifest)
    papers = manifest.get_grouped(GATHER_DAYS).get("papers", {})
    linked_from = defaultdict(list)
    for linked_day in newscasts.values():
        for day in linked_day.links.summary["article_days"]:
            linked_from[day].append(linked_day)
    newscast_neighbours, paper_neighbours = _find_neighbours(newscasts), _find_neighbours(papers)
    for day in sorted(newscasts.keys() | papers.keys()):
        entries = newscasts.get(day), papers.get(day), linked_from[day]
        neighbours = newscast_neighbours.get(day), paper_neighbours.get(day)
        results = DayResults(day, *entries, *neighbours, citation)
        yield Partition((day,), partial(_render_day, results))


def _find_neighbours(days: Iterable[str]) -> dict[str, tuple[str, str]]:
    padded = ["", *days, ""]
    return {day: (padded[index], padded[index + 2]) for index, day in enumerate(padded[1:-1])}


def _render_day(results: DayResults, objects: ObjectStore) -> PartitionResult[DaySummary]:
    files: Files = {}
    documents = []
    summary = DaySummary(stories=0, linked=0, articles=0)
    if results.newscasts:
        links = results.newscasts.links
        rows = (table.to_pylist() for table in results.newscasts.read_tables(objects))
        pairs = sorted(zip(*rows, strict=True), key=lambda pair: pair[0]["minutes"] or 0)
        files |= _render_stories(results, objects, links, pairs)
        documents += [_build_story_document(story) for story, _ in pairs]
        summary["stories"], summary["linked"] = links.summary["stories"], links.summary["linked"]
    if results.papers:
        articles = read_day_rows(objects, results.papers)
        files |= _render_papers(results, objects, articles)
        documents += map(_build_article_document, articles)
        summary["articles"] = len(articles)
    files[addresses.get_day_url(results.day, ".js")], bloom_filter = encode_block(documents)
    filter_reference = objects.put(bloom_filter, "bits", durable=False)
    return store_files(objects, files, summary, sieve=filter_reference)


def _render_stories(
    results: DayResults, objects: ObjectStore, links: ManifestEntry, pairs: list[tuple[Row, Row]]
) -> Files:
    cited_rows = objects.get_table(links.objects["cited"]).to_pylist()
    articles = {(row["date"], row["id"]): row for row in cited_rows}
    page_rows, csv_rows = [], []
    for story, link in pairs:
        article = articles.get((link["article_date"], link["article_id"]))
        runner_up = articles.get((link["runner_up_date"], link["runner_up_id"]))
        snippets = _extract_snippets(link, article["rest"]) if article else ""
        page_rows.append((story, link, article, runner_up, snippets, list_shared_terms(link)))
        csv_rows.append({"title": story["title"], "headline": article and article["headline"]})
        csv_rows[-1] |= {column: value for column, value in link.items() if column != "evidence"}
    csv = encode_csv(pa.Table.from_pylist(csv_rows))
    return {addresses.get_day_url(results.day, ".csv"): csv} | render_page(
        "day.html",
        addresses.get_day_url(results.day),
        day=results.day,
        neighbours=results.newscast_neighbours,
        has_papers=bool(results.papers),
        summary=links.summary,
        rows=page_rows,
        citation=results.citation,
        run_id=results.run_id,
    )


def _render_papers(results: DayResults, objects: ObjectStore, articles: list[Row]) -> Files:
    links_by_article = defaultdict(list)
    columns = ["date", "story_id", "title", "article_date", "article_id"]
    for linked_day in results.linked_from:
        for link in linked_day.read_titled_links(objects).select(columns).to_pylist():
            if str(link["article_date"]) == results.day:
                links_by_article[link["article_id"]].append(link)
    table = {column: [row[column] for row in articles] for column in _ARTICLE_COLUMNS}
    table["url"] = [addresses.sanitize_web_url(row["url"]) for row in articles]
    table["stories"] = [len(links_by_article[row["id"]]) for row in articles]
    csv = encode_csv(pa.table(table))
    return {addresses.get_papers_url(results.day, ".csv"): csv} | render_page(
        "papers.html",
        addresses.get_papers_url(results.day),
        day=results.day,
        neighbours=results.paper_neighbours,
        has_newscasts=bool(results.newscasts),
        linked=[row for row in articles if links_by_article[row["id"]]],
        unlinked=[row for row in articles if not links_by_article[row["id"]]],
        links_by_article=links_by_article,
        citation=results.citation,
        run_id=results.run_id,
    )


def list_shared_terms(link: Row) -> list[str]:
    """Return both the story's and the article's spellings."""
    return sorted({match[key] for match in link["evidence"] for key in ("term", "article_term")})


def _extract_snippets(link: Row, body: str) -> str:
    """Return the context of each shared term that occurs only in `body`, after the lead."""
    snippets = ""
    for match in link["evidence"]:
        term = match["article_term"]
        if match["in_article"] == ["rest"] and term not in snippets and term in body:
            start = body.index(term) - _SNIPPET_CONTEXT_LENGTH
            snippets += f"…{body[max(0, start) : start + len(term) + 2 * _SNIPPET_CONTEXT_LENGTH]}"
    return " ".join(snippets.split()) + "…" if snippets else ""


def _build_story_document(story: Row) -> Document:
    # A title is the first telop.
    telops = story["telops"][1:] if story["title"] else story["telops"]
    parts = [*(telop["text"] for telop in telops), story["subtitles"]]
    url = addresses.get_story_url(story["date"], story["id"])
    document = build_document("story", story["id"], story["title"], parts, url)
    image = (story["key_frame"] or "").removeprefix("site/")
    return document | {"dates": [story["date"]], "outlet": story["outlet"], "picture": image}


def _build_article_document(article: Row) -> Document:
    parts = [article[column] for column in ("lead", "rest", "captions")]
    url = addresses.get_article_url(article["date"], article["id"])
    document = build_document("article", article["id"], article["headline"], parts, url)
    return document | {"dates": [article["date"]], "outlet": article["outlet"]}


STAGE = build_site_stage(
    RENDER_DAYS, _plan, (GATHER_DAYS, LINK_STORIES, ADOPT_MODEL), "days", (LINK_OPTIONS,)
)
