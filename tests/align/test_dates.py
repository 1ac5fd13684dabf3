"""Time zones, date order and waiting days, through the whole job."""

import shutil
from contextlib import suppress

import pytest

from archives import build_interrupting_progress, read_tables, run_cli
from backnumber import InputError, evaluate_links
from backnumber.align.result import describe_time_zones
from backnumber.align.schemas import DATE_OPTIONS, LIST_FILES
from backnumber.store import Store

# The evening of 4 March in New York, and 5 March in UTC and Tokyo.
LOCAL, UTC = "1998-03-04T21:30-05:00", "1998-03-05T02:30Z"
# Above this size a file is a batch of its own.
PADDING = "\n" * (2 << 20)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "store"


def write_news(path, padding="", **dates):
    """Write a table that is valid both as newscasts and as papers, with a row for each id."""
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = "".join(f"{id},{date},Harbour warehouse burns {id}\n" for id, date in dates.items())
    path.write_text(f"id,date,title\n{rows}{padding}")
    return path


def get_dates(table):
    return {row["id"]: str(row["date"]) for row in table.to_pylist()}


def get_notices(result):
    return "\n".join(describe_time_zones(result.store.manifest))


def test_align_later_runs_keep_replace_and_clear_time_zone(run_align_job, out, tmp_path):
    papers = write_news(tmp_path / "papers.csv", a=LOCAL)
    run_align_job(papers=papers, out=out, time_zone="Asia/Tokyo")
    result = run_align_job(write_news(tmp_path / "tv.csv", s=LOCAL), papers, out)
    assert get_dates(result.articles) | get_dates(result.stories) == dict.fromkeys(
        "as", "1998-03-05"
    )
    assert (result.files_read, get_notices(result)) == (1, "Time zone: Asia/Tokyo.")

    result = run_align_job(papers=papers, out=out, time_zone="auto")
    assert get_dates(result.articles) | get_dates(result.stories) == dict.fromkeys(
        "as", "1998-03-04"
    )
    assert get_notices(run_align_job(papers=papers, out=out)).startswith("Time zone: auto")


def test_align_new_zone_skips_unnamed_source_without_timestamps(run_align_job, out, tmp_path):
    papers = write_news(tmp_path / "papers.csv", a=LOCAL)
    run_align_job(write_news(tmp_path / "tv.csv", s="1998-03-04"), papers, out)
    result = run_align_job(papers=papers, out=out, time_zone="Asia/Tokyo")
    assert (result.files_read, get_notices(result)) == (1, "Time zone: Asia/Tokyo.")


def test_align_new_zone_redates_missing_source_when_it_returns(run_align_job, out, tmp_path):
    newscasts, papers = (write_news(tmp_path / name, a=LOCAL) for name in ("tv.csv", "papers.csv"))
    run_align_job(newscasts, papers, out)
    moved_path = shutil.move(newscasts, tmp_path / "away")
    result = run_align_job(papers=papers, out=out, time_zone="Asia/Tokyo")
    assert get_dates(result.stories) == {"a": "1998-03-04"}
    assert f"{newscasts} could not be read again" in get_notices(result)
    shutil.move(moved_path, newscasts)
    result = run_align_job(papers=papers, out=out)
    assert get_dates(result.stories) == {"a": "1998-03-05"}
    assert get_notices(result) == "Time zone: Asia/Tokyo."


@pytest.mark.parametrize("partition_count", [1, 2, 3])
def test_align_interrupted_zone_change_resumes(run_align_job, out, tmp_path, partition_count):
    newscasts, papers = (write_news(tmp_path / name, a=LOCAL) for name in ("tv.csv", "papers.csv"))
    run_align_job(newscasts, papers, out)
    with suppress(KeyboardInterrupt):
        progress = build_interrupting_progress(partition_count)
        run_align_job(papers=papers, out=out, time_zone="Asia/Tokyo", progress=progress)
    run_align_job(papers=papers, out=out)
    run_align_job(newscasts, papers, tmp_path / "fresh", time_zone="Asia/Tokyo")
    assert read_tables(out) == read_tables(tmp_path / "fresh")


def test_align_store_without_saved_settings_keeps_options_of_each_source(
    run_align_job, out, tmp_path
):
    newscasts = write_news(tmp_path / "tv.csv", s=LOCAL, t="03/04/1998")
    papers = write_news(tmp_path / "papers.csv", a="1998-03-04T12:00Z", b="03/04/1998")
    run_align_job(newscasts, out=out, time_zone="Asia/Tokyo", date_order="dmy")
    run_align_job(
        papers=papers, out=tmp_path / "other", time_zone="Pacific/Auckland", date_order="mdy"
    )
    inventory = Store(str(tmp_path / "other")).manifest.get_all(LIST_FILES)
    shutil.copytree(tmp_path / "other/objects", out / "objects", dirs_exist_ok=True)
    changes = {(LIST_FILES, id): entry for id, entry in inventory.items()}
    Store(str(out)).commit(lambda manifest: changes | DATE_OPTIONS.assign(None))

    result = run_align_job(newscasts, papers, out)
    assert get_dates(result.stories) == {"s": "1998-03-05", "t": "1998-04-03"}
    assert get_dates(result.articles) == {"a": "1998-03-05", "b": "1998-03-04"}
    assert f"Time zone of {papers}: Pacific/Auckland." in get_notices(result)


def test_align_date_order_stays_with_source_and_is_default_for_new_ones(
    run_align_job, out, tmp_path
):
    first, second, third = (
        write_news(tmp_path / f"{id}.csv", **{id: "03/04/1998"}) for id in "abc"
    )
    run_align_job(papers=first, out=out, date_order="dmy")
    run_align_job(papers=second, out=out, date_order="mdy")
    run_align_job(papers=third, out=out)
    dates = get_dates(run_align_job(papers=first, out=out).articles)
    assert dates == {"a": "1998-04-03", "b": "1998-03-04", "c": "1998-03-04"}
    write_news(first, a="03/04/1998", d="03/25/1998")
    assert (
        get_dates(run_align_job(papers=first, out=out, date_order="auto").articles)["a"]
        == "1998-03-04"
    )


def test_align_moved_source_keeps_its_date_order(run_align_job, out, tmp_path):
    newscasts = write_news(tmp_path / "old/tv.csv", s="03/04/1998").parent
    run_align_job(newscasts, out=out, date_order="dmy")
    run_align_job(
        papers=write_news(tmp_path / "papers.csv", a="03/04/1998"), out=out, date_order="mdy"
    )
    stories = run_align_job(newscasts.rename(tmp_path / "new"), out=out).stories
    assert [str(day) for day in stories["date"].to_pylist()] == ["1998-04-03"]


def test_align_refused_run_does_not_save_date_order(run_align_job, out, tmp_path):
    papers = write_news(tmp_path / "papers.csv", a="25/03/1998")
    with pytest.raises(InputError, match="--date-order mdy"):
        run_align_job(papers=papers, out=out, date_order="mdy")
    assert get_dates(run_align_job(papers=papers, out=out).articles) == {"a": "1998-03-25"}


def test_align_utc_timestamp_follows_evidence_in_other_batches(run_align_job, out, tmp_path):
    papers = tmp_path / "papers"
    write_news(papers / "a.csv", PADDING, winter="1998-03-05T04:30Z", summer="1998-07-05T04:30Z")
    write_news(papers / "b.csv", PADDING, plain="1998-03-01")
    utc_dates = get_dates((result := run_align_job(papers=papers, out=out)).articles)
    assert (utc_dates["winter"], utc_dates["summer"]) == ("1998-03-05", "1998-07-05")
    assert "stayed in UTC" in get_notices(result)

    write_news(papers / "c.csv", PADDING, c=LOCAL, d="1998-08-01T12:00-04:00")
    dates = get_dates((result := run_align_job(papers=papers, out=out)).articles)
    assert (dates["winter"], dates["summer"], result.files_read) == ("1998-03-04", "1998-07-05", 2)
    assert "read as UTC-05:00, UTC-04:00" in get_notices(result)

    write_news(papers / "d.csv", e="2010-03-20T12:00-04:00")
    assert run_align_job(papers=papers, out=out).files_read == 1
    assert run_align_job(papers=papers, out=out).computed == {}
    assert run_align_job(papers=papers, out=tmp_path / "fresh").files_read == 4
    assert read_tables(out) == read_tables(tmp_path / "fresh")

    for name in ("c.csv", "d.csv"):
        (papers / name).unlink()
    assert get_dates(run_align_job(papers=papers, out=out).articles) == utc_dates


def test_align_utc_correction_follows_zone_of_later_newscasts(run_align_job, out, tmp_path):
    corrections = tmp_path / "corrections.csv"
    corrections.write_text(f"date,story_id,article_id\n{UTC},s,b\n")
    papers = write_news(tmp_path / "papers.csv", a="1998-03-04", b="1998-03-04")
    run_align_job(papers=papers, corrections=corrections, out=out)
    links = run_align_job(
        write_news(tmp_path / "tv.csv", s=UTC, t=LOCAL), out=out
    ).links.to_pylist()
    (link,) = (row for row in links if row["story_id"] == "s")
    assert (str(link["date"]), link["article_id"], link["decided_by"]) == (
        "1998-03-04",
        "b",
        "user",
    )
    assert evaluate_links(out, corrections, only_listed=True)["stories"] == 1


def test_evaluate_links_uses_zone_and_date_order_of_store(run_align_job, out, tmp_path):
    news = write_news(tmp_path / "news.csv", s="1998-03-04", t="1998-03-04")
    run_align_job(news, news, out, time_zone="America/Chicago", date_order="dmy")
    (links := tmp_path / "links.csv").write_text(
        f"date,story_id,article_id\n{UTC},s,s\n04/03/1998,t,t\n"
    )
    assert evaluate_links(out, links, only_listed=True)["stories"] == 2


def test_status_after_date_range_shows_waiting_days(run_align_job, out, tmp_path):
    newscasts = write_news(tmp_path / "tv.csv", a="1998-03-01", b="1998-03-02", c="1998-04-01")
    result = run_align_job(newscasts, out=out, from_date="1998-04")
    assert result.waiting_days == {("newscasts", str(newscasts)): ["1998-03-01", "1998-03-02"]}
    output = run_cli("status", out).stdout
    assert "Waiting: newscasts of 2 days, 1998-03-01 to 1998-03-02" in output

    assert run_align_job(newscasts, out=out, dry_run=True).computed["align.gather_days"] == 2
    assert run_align_job(newscasts, out=out).waiting_days == {}
    write_news(newscasts, changed="1998-03-01", b="1998-03-02", c="1998-04-01")
    arguments = ["--newscasts", newscasts, "--out", out, "--from", "1998-04", "--workers", 1]
    output = run_cli("align", *arguments).stdout
    assert "Waiting: newscasts of 1998-03-01," in output
