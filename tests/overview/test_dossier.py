import json

import pytest

from archives import read_tables
from backnumber import InputError, forget, write_overviews
from backnumber.overview.schemas import WRITE_ARTICLES

STORIES = [("s1", "2004-10-23", "新潟で震度7の地震 新幹線が脱線")]
ARTICLES = [
    (
        "a1",
        "2004-10-24",
        "新潟で震度7の地震、新幹線が脱線",
        "23日夕、新潟で震度7の地震があり、新幹線が脱線した。",
    ),
    ("a1", "1995-01-17", "神戸で大地震", "17日早朝、神戸で大きな地震があり、高速道路が倒れた。"),
    ("a2", "1995-01-18", "神戸の大地震", "17日早朝の神戸の大きな地震では、高速道路が倒れた。"),
    ("a3", "2000-05-05", "こどもの日", "各地でこいのぼりが揚げられた。"),
]


def write_rows(file, names, rows):
    file.write_text("".join(json.dumps(dict(zip(names, row, strict=True))) + "\n" for row in rows))
    return file


@pytest.fixture
def store(tmp_path, run_align_job):
    stories = write_rows(tmp_path / "tv.jsonl", ["id", "date", "title"], STORIES)
    papers = write_rows(tmp_path / "press.jsonl", ["id", "date", "headline", "body"], ARTICLES)
    run_align_job(stories, papers, tmp_path / "store")
    return tmp_path / "store"


@pytest.mark.parametrize("out", ["store", "other"])
def test_dossier_with_repeated_event_lists_it_once_in_date_order(store, cluster, out):
    result = write_overviews(["地震"], store, store.parent / out, scheduler=cluster.address)
    rows = result.excerpts.to_pylist()
    assert [(row["section"], row["date"][:7]) for row in rows] == [
        ("1995", "1995-01"),
        ("2004", "2004-10"),
    ]
    texts = {(row["date"], row["id"]): row["text"] for row in result.table("sources").to_pylist()}
    assert all(
        texts[row["date"], row["source_id"]][row["start"] : row["end"]] == row["text"]
        for row in rows
    )
    assert (
        "2004-10-24: 23日夕" in next((store.parent / out).glob("site/overviews/*/*.md")).read_text()
    )


def test_align_with_new_day_recomputes_only_affected_dossiers(
    store, cluster, run_align_job, tmp_path
):
    write_overviews(["地震", "こいのぼり"], store, store, scheduler=cluster.address)
    row = ("a9", "2011-03-11", "東北で地震", "11日午後、三陸沖で巨大な地震が起き、津波が襲った。")
    result = run_align_job(
        papers=write_rows(tmp_path / "new.jsonl", ["id", "date", "headline", "body"], [row]),
        out=store,
    )
    assert (result.computed[WRITE_ARTICLES.name], len(read_tables(store)["excerpts"])) == (1, 4)
    forget(store, store, scheduler=cluster.address)
    assert not list(store.glob("site/overviews/*/*"))


def test_write_from_store_without_news_raises_input_error(cluster, tmp_path):
    (tmp_path / "backnumber.json").write_text('{"format": 1}')
    with pytest.raises(InputError, match="no articles or stories"):
        write_overviews(["地震"], tmp_path, tmp_path, scheduler=cluster.address)


def test_dossier_with_similar_events_in_different_regions_keeps_each_until_forget(
    run_align_job, cluster, tmp_path
):
    regions = enumerate(["新潟", "トルコ", "チリ", "北海道"], 1)
    rows = [(f"s{day}", f"2024-03-0{day}", f"{region}で地震 5人死亡") for day, region in regions]
    source, store = write_rows(tmp_path / "tv.jsonl", ["id", "date", "title"], rows), tmp_path / "s"
    run_align_job(source, out=store)
    assert len(write_overviews(["地震"], store, store, scheduler=cluster.address).excerpts) == 4
    forget(store, source, scheduler=cluster.address)
    assert not list(store.glob("site/overviews/*/*"))


def test_forget_in_moved_store_removes_source_from_dossiers(run_align_job, cluster, tmp_path):
    rows = [("s1", "2024-03-01", "新潟で地震 5人死亡")]
    source, store = write_rows(tmp_path / "tv.jsonl", ["id", "date", "title"], rows), tmp_path / "s"
    run_align_job(source, out=store)
    assert len(write_overviews(["地震"], store, store, scheduler=cluster.address).excerpts) == 1
    store = store.rename(tmp_path / "moved")
    forget(store, source, scheduler=cluster.address)
    assert not [path for path in store.glob("site/**/*.*") if "新潟".encode() in path.read_bytes()]
