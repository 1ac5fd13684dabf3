"""Extracts a page's metadata: JSON-LD, meta tags and the state of a script-built page."""

import html
import json
import re
from collections import deque
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from turbohtml import Document, Namespace

_ARTICLE_TYPE = re.compile("Article|Posting|Report")
_LIST_TYPE = re.compile("CollectionPage|SearchResultsPage")
_PUBLISHED = re.compile(
    r"publi(?:sh|c)(?:ed|ation)?[-_.]?(?:date|time|at)|pub_?date|issued|release_?date"
    r"|date[-_.]?(?:published|created)|first_?(?:published|create)|^(?:dc\.|sailthru\.)?date$"
)
_BODY_KEYS = ("articleBody", "body", "bodyHtml", "content", "contentHtml", "text")


class Metadata(NamedTuple):
    titles: list[str]  # the most trusted first; <title> is last
    dates: list[str]  # of publication, likewise
    site: str
    url: str
    body: str  # plain text or HTML
    is_article: bool
    is_list: bool
    state: str  # JSON, costly to read and seldom needed


def read_metadata(tree: Document) -> Metadata:
    meta: dict[str, str] = {}
    entities: list[dict[str, Any]] = []
    state, title = "", None
    for node in tree.iter_elements(("meta", "script", "title")):
        if node.tag == "meta":
            name = node.attr("property") or node.attr("name") or node.attr("itemprop")
            if name and (value := node.attr("content") or node.attr("value")):
                meta.setdefault(name.lower(), value)
        elif node.tag == "title":
            title = title or node
        elif (kind := node.attr("type")) == "application/ld+json":
            entities += _iter_objects(node.text, within=("@graph", "mainEntity"))
        elif kind == "application/json" and node.attr("id") == "__NEXT_DATA__":
            state = node.text
    articles = [entity for entity in entities if _ARTICLE_TYPE.search(str(entity.get("@type")))]
    article = articles[0] if articles else {}
    dates = [_get_string(article, "datePublished"), meta.get("article:published_time", "")]
    dates += (value for name, value in meta.items() if _is_publication_key(name))
    dates += (
        _get_string(entity, "datePublished")
        for entity in entities
        if entity.get("@type") == "WebPage"
    )
    titles = [html.unescape(_get_string(article, "headline")), meta.get("og:title", "")]
    titles += [title.text] if title and title.namespace is Namespace.HTML else []
    head = next(tree.iter_elements("head"), None)
    canonical = head and head.select_one("link[rel=canonical]")
    return Metadata(
        titles=[title.strip() for title in titles if title.strip()],
        dates=list(filter(None, dates)),
        site=meta.get("og:site_name", "").strip() or _get_string(article.get("publisher"), "name"),
        url=(canonical and canonical.attr("href")) or meta.get("og:url", ""),
        body=_get_string(article, "articleBody"),
        is_article=0 < len({_get_string(item, "headline") for item in articles}) < 3
        or "article:published_time" in meta,
        is_list=not articles
        and any(_LIST_TYPE.search(str(item.get("@type"))) for item in entities),
        state=state,
    )


def merge_page_state(metadata: Metadata) -> Metadata:
    """Add the outermost object of a Next.js page's state that has a title and a body."""
    for entity in _iter_objects(metadata.state):
        title = _get_string(entity, "headline") or _get_string(entity, "title")
        if title and (body := next(filter(None, (_get_string(entity, k) for k in _BODY_KEYS)), "")):
            dates = [_get_string(entity, key) for key in entity if _is_publication_key(key)]
            return metadata._replace(
                titles=[title, *metadata.titles], dates=metadata.dates + dates, body=body
            )
    return metadata


@lru_cache(maxsize=1 << 10)
def _is_publication_key(name: str) -> bool:
    return _PUBLISHED.search(name.lower()) is not None


def _iter_objects(source: str, within: tuple[str, ...] = ()) -> Iterator[dict[str, Any]]:
    """The objects of a JSON text, outermost first, below any key or only those named."""
    try:
        queue = deque([json.loads(source, strict=False)])
    except ValueError, RecursionError:
        return  # broken JSON-LD is common, and the page says the same elsewhere
    while queue:
        value = queue.popleft()
        if isinstance(value, list):
            queue += value
        elif isinstance(value, dict):
            yield value
            queue += map(value.get, within) if within else value.values()


def _get_string(entity: object, key: str) -> str:
    value = entity.get(key) if isinstance(entity, dict) else None
    # JSON can encode a lone surrogate, which Arrow cannot store.
    return value.encode(errors="ignore").decode().strip() if isinstance(value, str) else ""
