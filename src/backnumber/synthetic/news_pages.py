"""A generated article as a saved web page. The sites' markup is in news_sites.toml."""

import json
from collections.abc import Mapping, Sequence
from datetime import date
from html import escape
from typing import NamedTuple

from backnumber.synthetic.files import load_toml_resource


class Page(NamedTuple):
    date: date
    edition: str
    name: str
    headline: str
    captions: Sequence[str]
    paragraphs: Sequence[str]

    @property
    def id(self) -> str:
        return f"{self.date:%Y/%m/%d}/{self.edition}/{self.name}"


class Site(NamedTuple):
    name: str
    encoding: str
    has_ruby: bool
    head: str
    article: str
    caption: str
    paragraph: str
    before: str
    after: str


def load_sites() -> list[Site]:
    return [Site(**table) for table in load_toml_resource("news_sites.toml")["site"]]


def render_article(
    page: Page, site: Site, related_headlines: Sequence[str], readings: Mapping[str, str]
) -> bytes:
    """Return the page's HTML. `related_headlines` become links, which a reader must drop."""
    timestamp = f"{page.date}T{'05' if page.edition == 'morning' else '15'}:00:00+09:00"
    body = "".join(site.paragraph.format(escape(text)) for text in page.paragraphs)
    if site.has_ruby:
        for word, reading in readings.items():
            ruby = f"<ruby>{word}<rp>(</rp><rt>{reading}</rt><rp>)</rp></ruby>"
            body = body.replace(word, ruby, 1)
    links = [
        f'<li><a href="/news/{rank}.html">{escape(text)}</a></li>'
        for rank, text in enumerate(related_headlines)
    ]
    json_ld = {"@type": "NewsArticle", "headline": page.headline, "datePublished": timestamp}
    fields = {
        "encoding": site.encoding,
        "site": site.name,
        "headline": escape(page.headline),
        "timestamp": timestamp,
        "day": f"{page.date.year}年{page.date.month}月{page.date.day}日",
        "json_ld": json.dumps({"@context": "https://schema.org"} | json_ld, ensure_ascii=False),
        "captions": "".join(site.caption.format(escape(text)) for text in page.captions),
        "paragraphs": body,
        "related": "".join(links[:5]),
    }
    article = site.article.format_map(fields)
    if links[5:]:
        article += f'<div class="ranking"><h3>ランキング</h3><ol>{"".join(links[5:])}</ol></div>'
    return f"{site.head.format_map(fields)}{site.before}{article}{site.after}".encode(site.encoding)
