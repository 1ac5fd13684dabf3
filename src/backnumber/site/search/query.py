"""Searching a store from Python."""

import os
import sqlite3
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import closing
from datetime import date
from itertools import batched, islice
from typing import Any

import pyarrow as pa

from backnumber.errors import InputError
from backnumber.io.concurrency import map_concurrently
from backnumber.io.filesystem.locations import PathOrUrl
from backnumber.site.downloads import decode_data_script
from backnumber.site.search.blocks import Document
from backnumber.site.search.bloom_filter import hash_literals, might_contain
from backnumber.site.search.index import list_blocks
from backnumber.site.search.settings import SearchSettings
from backnumber.site.search.terms import Term, normalize_text, parse_query
from backnumber.store import Store

RESULTS = pa.schema(dict.fromkeys(("kind", "date", "id", "title", "passage", "page"), pa.string()))
# The order "best" ranks this many of the newest matches, here and in the browser.
MAX_RANKED = 1000
_TITLE_WEIGHT = 5
_CHARACTERS_PER_PADDING_TOKEN = 20
_PASSAGE_LENGTH, _LENGTH_BEFORE_MATCH = 160, 40
_FILTERS_PER_BATCH = 64


def search(store: PathOrUrl, query: str, **settings: Any) -> pa.Table:
    """Return the stories, articles and overviews that contain every term of `query`.

    `settings` are `from_date`, `to_date`, `kind`, `order` and `limit`.
    """
    options, terms = SearchSettings.parse(settings), parse_query(query)
    if not terms:
        raise InputError("The query is empty. Give a word to search for.")
    opened = Store(os.fspath(store))
    matches = _find_matches(opened, terms, options)
    if options.order == "best":
        matches = _rank_documents(list(islice(matches, max(options.limit, MAX_RANKED))), terms)
    rows = [
        document
        | {
            "date": next(iter(document["dates"]), None),
            "passage": _extract_passage(document["text"], terms),
            "page": f"{opened.root}/site/{document['page']}",
        }
        for document in islice(matches, options.limit)
    ]
    return pa.Table.from_pylist(rows, RESULTS)


def _find_matches(store: Store, terms: list[Term], options: SearchSettings) -> Iterator[Document]:
    first_day, last_day = str(options.from_date or date.min), str(options.to_date or date.max)
    has_date_range = bool(options.from_date or options.to_date)
    text_references, blocks = list_blocks(store.manifest), []
    if options.kind in (None, "overview"):
        blocks += [block for block in text_references if not block.day]
    if options.kind != "overview":
        day_blocks = [block for block in text_references if first_day <= block.day <= last_day]
        blocks += day_blocks if options.order == "oldest" else day_blocks[::-1]
    hashes = hash_literals(literal for term in terms for literal in term.literals)

    def is_match(document: Document) -> bool:
        if options.kind not in (None, document["kind"]):
            return False
        if has_date_range and not any(first_day <= day <= last_day for day in document["dates"]):
            return False
        text = normalize_text(f"{document['title']}\n{document['text']}")
        return all(term.pattern.search(text) for term in terms)

    for batch in batched(blocks, _FILTERS_PER_BATCH, strict=False):
        references = [block.filter_reference for block in batch]
        filters = map_concurrently(store.objects.get, references, store.root)
        for block, bloom_filter in zip(batch, filters, strict=True):
            if might_contain(bloom_filter, hashes):
                documents = decode_data_script(store.objects.get(text_references[block]))
                yield from filter(is_match, documents)


def _rank_documents(documents: list[Document], terms: list[Term]) -> Iterator[Document]:
    """Sort by BM25. FTS5 indexes one token for each match of a term, and padding for the length."""

    def tokenize(text: str) -> str:
        text = normalize_text(text)
        hits = (f"t{index} " * len(term.pattern.findall(text)) for index, term in enumerate(terms))
        return "".join(hits) + "x " * (len(text) // _CHARACTERS_PER_PADDING_TOKEN)

    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE VIRTUAL TABLE hits USING fts5(title, text)")
        rows = ((tokenize(document["title"]), tokenize(document["text"])) for document in documents)
        database.executemany("INSERT INTO hits VALUES (?, ?)", rows)
        query = " OR ".join(f"t{index}" for index in range(len(terms)))
        statement = f"SELECT rowid FROM hits(?) ORDER BY bm25(hits, {_TITLE_WEIGHT}, 1), rowid"
        ranked_indices = [row_id - 1 for (row_id,) in database.execute(statement, [query])]
    # A phrase that spans the title and the text has no token, and ranks last.
    return (documents[index] for index in dict.fromkeys([*ranked_indices, *range(len(documents))]))


def _extract_passage(text: str, terms: list[Term]) -> str:
    """Return the part of `text` around the first match."""
    text = " ".join(text.split())
    normalized = normalize_text(text)
    matches = filter(None, (term.pattern.search(normalized) for term in terms))
    offset = min((match.start() for match in matches), default=0)
    if len(normalized) != len(text):
        offset = bisect_left(range(len(text)), offset, key=lambda n: len(normalize_text(text[:n])))
    start = max(0, offset - _LENGTH_BEFORE_MATCH)
    end = start + _PASSAGE_LENGTH
    return f"{'…' if start else ''}{text[start:end]}{'…' if end < len(text) else ''}"
