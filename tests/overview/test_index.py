from contextlib import closing

import pytest

from backnumber.overview.algorithms import stock
from backnumber.overview.algorithms.names import Names
from backnumber.overview.index import Index, build_shard
from backnumber.overview.readers.records import Subject

FOOTER, GREETING = "Check the timetable before you travel.", "Welcome to the islands."


@pytest.fixture
def index(tmp_path):
    shards = [
        [("Ferries", f"{'Boats sail daily. ' * 20}One calls at Tarnsey. {FOOTER}"), ("", FOOTER)],
        [],
        [("Orvel", FOOTER), ("Wexholm", f"{FOOTER} {GREETING}"), ("Selchay", FOOTER)],
        [("Tarn Sey", "An island."), ("News", "Tarnsey has a new pier.")],
    ]
    files = [tmp_path / str(shard_index) for shard_index in range(len(shards))]
    for file, sources in zip(files, shards, strict=True):
        build_shard(file, [{"title": title, "text": text} for title, text in sources])
    with closing(Index(files)) as search_index:
        yield search_index


def test_search_names_across_shards_ranks_title_then_opening_then_body(index):
    assert index.search_names(Names(Subject("Tarnsey")), 40) == [(3, 0), (3, 1), (0, 0)]
    assert index.search_names(Names(Subject("Kelderay")), 40) == []


def test_count_repeats_across_shards_sums_counts(index):
    marks = {0, *stock.marks(FOOTER), *stock.marks(GREETING), 1 << 60}
    assert index.count_repeats(marks) == dict.fromkeys(stock.marks(FOOTER), 5)
    assert not index.count_repeats(set())


def test_find_latin_name_matches_before_kana_but_not_before_letter():
    names = Names(Subject("NHK"))
    assert [list(names.find(text)) for text in ("NHKé", "NHKは", "NHKéは")] == [[], [(0, 3)], []]
