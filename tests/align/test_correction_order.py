"""The latest correction wins."""

import os

import pytest

from backnumber.align.schemas import CORRECTION_ORDER
from backnumber.store import Store

HEADER = "date,story_id,article_id,verdict\n"


@pytest.fixture
def news(run_align_job, tmp_path):
    """Run the job once, and return its positional arguments."""
    stories, articles = tmp_path / "stories.csv", tmp_path / "articles.csv"
    stories.write_text("id,date,title\ns1,1998-03-04,Fire destroys warehouse at the harbour\n")
    articles.write_text(
        "id,date,headline\na1,1998-03-05,Fire destroys warehouse\na2,1998-03-05,Firemen hurt\n"
    )
    run_align_job(stories, articles, tmp_path / "store")
    return stories, articles, tmp_path / "store"


def write_confirmations(path, *article_ids):
    path.parent.mkdir(exist_ok=True)
    path.write_text(HEADER + "".join(f"1998-03-04,s1,{id},confirmed\n" for id in article_ids))
    return path


def get_link(result):
    (row,) = result.links.to_pylist()
    assert row["decided_by"] == "user"
    return row["article_id"]


def test_corrections_latest_run_wins_regardless_of_file_name(run_align_job, news, tmp_path):
    paths = {id: write_confirmations(tmp_path / f"{id}.csv", id) for id in ("a1", "a2")}
    for article_id in ("a2", "a1", "a2"):
        assert get_link(run_align_job(out=news[2], corrections=paths[article_id])) == article_id


@pytest.mark.parametrize("article_ids", [("a1", "a2"), ("a2", "a1"), ("", "a2"), ("a1", "")])
def test_corrections_later_row_replaces_earlier_confirmation(
    run_align_job, news, tmp_path, article_ids
):
    path = write_confirmations(tmp_path / "corrections.csv", *article_ids)
    assert get_link(run_align_job(out=news[2], corrections=path)) == (article_ids[-1] or None)


def test_corrections_unchanged_in_repeated_job_keep_their_rank(run_align_job, news, tmp_path):
    nightly_path = write_confirmations(tmp_path / "nightly.csv", "a1")
    run_align_job(*news, corrections=nightly_path)
    run_align_job(out=news[2], corrections=write_confirmations(tmp_path / "fix.csv", "a2"))
    assert get_link(run_align_job(*news, corrections=nightly_path)) == "a2"
    assert get_link(run_align_job(*news, corrections=write_confirmations(nightly_path, ""))) is None


def test_corrections_in_directory_are_ordered_by_arrival_then_mtime(run_align_job, news, tmp_path):
    directory = tmp_path / "corrections"
    for mtime, (name, article_id) in enumerate([("z", "a1"), ("m", "a2")], 100):
        os.utime(write_confirmations(directory / f"{name}.csv", article_id), (mtime, mtime))
    assert get_link(run_align_job(out=news[2], corrections=directory)) == "a2"
    os.utime(write_confirmations(directory / "a.csv", "a1"), (1, 1))
    assert get_link(run_align_job(out=news[2], corrections=directory)) == "a1"


def test_corrections_deleted_and_partly_repeated_are_kept(run_align_job, news, tmp_path):
    rows = [f"1998-03-04,s1,{verdict}\n" for verdict in ("a1,rejected", "a1,no", "a2,confirmed")]
    for name, row_count in (("january", 3), ("february", 2)):
        (path := tmp_path / name / "corrections.csv").parent.mkdir()
        path.write_text(HEADER + "".join(rows[:row_count]))
        result = run_align_job(out=news[2], corrections=path)
        path.unlink()
    assert get_link(result) == "a2"


def test_corrections_in_renamed_or_extended_file_keep_their_rank(run_align_job, news, tmp_path):
    old_path = write_confirmations(tmp_path / "corrections/log.csv", "a1")
    run_align_job(out=news[2], corrections=old_path.parent)
    run_align_job(out=news[2], corrections=write_confirmations(tmp_path / "fix.csv", "a2"))
    new_path = old_path.rename(old_path.with_name("march.csv"))
    new_path.write_text(new_path.read_text() + "1998-03-09,s2,,confirmed\n")
    assert get_link(run_align_job(*news, corrections=new_path.parent)) == "a2"


def test_corrections_without_saved_order_follow_run_order(run_align_job, news, tmp_path):
    for name, article_id in (("z", "a1"), ("a", "a2")):
        run_align_job(
            out=news[2], corrections=write_confirmations(tmp_path / f"{name}.csv", article_id)
        )
    Store(str(news[2])).commit(lambda manifest: CORRECTION_ORDER.assign(None))
    assert get_link(run_align_job(*news)) == "a2"


def test_corrections_survive_new_zone_and_report_missing_article(run_align_job, news, tmp_path):
    stories, articles, store = news
    stories.write_text("date,title\n1998-03-04T20:30Z,Fire destroys warehouse\n")
    (story_id,) = run_align_job(*news).stories["id"].to_pylist()
    (path := tmp_path / "fix.csv").write_text(f"{HEADER}1998-03-04,{story_id},a2,confirmed\n")
    run_align_job(out=store, corrections=path)
    result = run_align_job(*news, time_zone="America/New_York")
    assert result.stories["id"].to_pylist() != [story_id]
    assert (get_link(result), result.unreadable) == ("a2", 0)
    articles.write_text(articles.read_text().replace("a2", "a3"))
    assert "no article 'a2'" in "".join(run_align_job(*news).unreadable_examples)
