"""The search index: SQLite FTS5 files, each built once from several thousand sources."""

import json
import sqlite3
from array import array
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import closing
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from backnumber.overview.algorithms import names, stock
from backnumber.overview.readers.records import Source

_OPENING_LENGTH = 300
_METADATA_FIELDS = ("path", "id", "title", "url", "date", "event", "place", "continued")
_SCHEMA = """
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    PRAGMA auto_vacuum = FULL;
    CREATE TABLE sources (facts, size, text);
    CREATE TABLE repeated (mark INTEGER PRIMARY KEY, sources);
    CREATE VIRTUAL TABLE words USING fts5(
        keys, title, opening, body, content = '', tokenize = 'porter unicode61'
    );
    INSERT INTO words (words, rank) VALUES ('automerge', 0);
"""
_EXISTS_QUERY = "SELECT 1 FROM words(?) LIMIT 1"
_RANKED_QUERY = "SELECT bm25(words, 0, 4, 2, 1), rowid FROM words(?) ORDER BY 1, 2 LIMIT ?"

# A shard's index, and a source's rowid in that shard.
Hit = tuple[int, int]


def build_shard(file: Path, sources: Iterable[dict[str, Any]]) -> None:
    codec = pa.Codec("zstd")
    marks = array("q")
    with closing(sqlite3.connect(file)) as database:
        database.executescript(_SCHEMA)
        for rowid, source in enumerate(sources):
            title, text, data = source["title"], source["text"], source["text"].encode()
            metadata = json.dumps([source.get(name) or "" for name in _METADATA_FIELDS])
            database.execute(
                "INSERT INTO sources (rowid, facts, size, text) VALUES (?, ?, ?, ?)",
                [rowid, metadata, len(data), codec.compress(data, asbytes=True)],
            )
            keys = map(names.name_key, [*names.title_names(title), *names.declared_names(text)])
            database.execute(
                "INSERT INTO words (rowid, keys, title, opening, body) VALUES (?, ?, ?, ?, ?)",
                [
                    rowid,
                    " ".join(keys),
                    *map(names.indexable, (title, text[:_OPENING_LENGTH], text)),
                ],
            )
            marks.extend(stock.marks_in(text))
        mark_counts = np.column_stack(np.unique(marks, return_counts=True))
        repeated = mark_counts[mark_counts[:, 1] > 1].tolist()
        database.executemany("INSERT INTO repeated VALUES (?, ?)", repeated)
        # In one segment, an absent word costs a single lookup.
        database.execute("INSERT INTO words (words) VALUES ('optimize')")
        database.commit()


class Index:
    """Reads only the pages of the files that a query touches."""

    def __init__(self, shards: Sequence[Path]) -> None:
        self._files = shards
        self._shards = [_connect(file) for file in shards]

    @cached_property
    def source_count(self) -> int:
        query = "SELECT coalesce(max(rowid) + 1, 0) FROM sources"
        return sum(shard.execute(query).fetchone()[0] for shard in self._shards)

    def close(self) -> None:
        for shard in self._shards:
            shard.close()

    def search_names(self, subject: names.Names, count: int) -> list[Hit]:
        """Rank matches of a name key first, then of the title or opening, then of the body."""
        keys, phrases = _build_or_query(sorted(subject.keys)), _build_or_query(subject.spellings())
        near = "".join(f' OR NEAR("{first}" "{last}", 3)' for first, last in subject.pairs)
        phrases = f"({phrases}{near})"
        any_column_query = [f"keys: {keys} OR {phrases}"]
        shard_indices = [
            index
            for index, shard in enumerate(self._shards)
            if shard.execute(_EXISTS_QUERY, any_column_query).fetchone()
        ]
        hits: list[Hit] = []
        for query in (f"keys: {keys}", f"{{title opening}}: {phrases}", f"body: {phrases}"):
            if len(hits) < count:
                hits = list(dict.fromkeys(hits + self._rank_hits(query, count, shard_indices)))
        return hits[:count]

    def search_topic(self, subject: str, heading: str, count: int) -> list[Hit]:
        """Return the top `count` by BM25 of the sources that have every word of `subject`."""
        words, topic = names.name_words(subject), _build_or_query(names.name_words(heading))
        all_words = " AND ".join(_build_or_query([word]) for word in words or [""])
        query = f"{{title body}}: ({all_words} AND ({_build_or_query(words)} OR {topic}))"
        return self._rank_hits(query, count, range(len(self._shards)))

    def get_source(self, hit: Hit) -> tuple[Source, str]:
        """Return the source and the path of its file."""
        row = self._shards[hit[0]].execute("SELECT * FROM sources WHERE rowid = ?", hit[1:])
        metadata, size, compressed = row.fetchone()
        path, id, title, url, *other_fields = json.loads(metadata)
        text = pa.Codec("zstd").decompress(compressed, size, asbytes=True).decode()
        return Source(id, title, url, text, None, *other_fields), path

    def count_repeats(self, marks: Collection[int]) -> Counter[int]:
        """Count the sources that have each of `marks`, in the shards where several do."""
        requested, totals = np.array(sorted(marks), np.int64), np.zeros(len(marks), np.int64)
        for shard_marks, counts in map(_load_repeated_marks, self._files):
            if len(shard_marks):
                indices = shard_marks[:-1].searchsorted(requested)
                totals += counts[indices] * (shard_marks[indices] == requested)
        return +Counter(dict(zip(requested.tolist(), totals.tolist(), strict=True)))

    def _rank_hits(self, query: str, count: int, shard_indices: Iterable[int]) -> list[Hit]:
        scored = sorted(
            (score, index, rowid)
            for index in shard_indices
            for score, rowid in self._shards[index].execute(_RANKED_QUERY, (query, count))
        )
        return [(index, rowid) for _, index, rowid in scored[:count]]


def _connect(file: Path) -> sqlite3.Connection:
    shard = sqlite3.connect(f"{file.as_uri()}?immutable=1", uri=True)
    shard.execute("PRAGMA cache_size = -256")
    return shard


@lru_cache(maxsize=4096)
def _load_repeated_marks(file: Path) -> NDArray[np.int64]:
    """Return two rows: sorted marks, and their counts. Every subject queries every shard."""
    with closing(_connect(file)) as shard:
        rows = shard.execute("SELECT * FROM repeated ORDER BY mark")
        return np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, 2).T.copy()


def _build_or_query(phrases: Iterable[str]) -> str:
    """Quote `phrases`, so that FTS5 parses none of their words as an operator."""
    quoted = ['"' + phrase.replace('"', '""') + '"' for phrase in phrases] or ['""']
    return f"({' OR '.join(quoted)})"
