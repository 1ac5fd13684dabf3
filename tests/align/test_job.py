import json
import random
import shutil
from contextlib import suppress
from datetime import date

import pytest

from archives import build_interrupting_progress, read_published_files, read_tables, run_cli
from backnumber import InputError, evaluate_links, fit_links, forget
from backnumber.evaluation import adopt_model
from backnumber.io.filesystem import files
from backnumber.synthetic import write_news_week


@pytest.fixture
def week(tmp_path):
    true_links = write_news_week(tmp_path / "in")
    return tmp_path / "in/newscasts", tmp_path / "in/papers", true_links


@pytest.fixture
def out(tmp_path):
    return tmp_path / "store"


def get_article_ids(links):
    return {(row["date"], row["story_id"]): row["article_id"] for row in links.to_pylist()}


def write_table(path, *rows):
    path.write_text("\n".join(",".join(map(str, row)) for row in rows), encoding="utf-8")
    return path


def test_align_generated_week_links_every_story(run_align_job, week, storage_root):
    _, papers, true_links = week
    for path in list(papers.parent.rglob("*.*")):
        files.write_file(
            f"{storage_root}/news/{path.relative_to(papers.parent)}",
            path.read_bytes(),
            f"{storage_root}/.s",
        )
    result = run_align_job(
        f"{storage_root}/news/newscasts", f"{storage_root}/news/papers", f"{storage_root}/store"
    )
    assert get_article_ids(result.links) == true_links
    assert set(result.inputs["status"].to_pylist()) == {"used"}
    assert all(row["terms"] for row in result.links.to_pylist() if row["article_id"])
    rerun = run_align_job(
        f"{storage_root}/news/newscasts", f"{storage_root}/news/papers", f"{storage_root}/store"
    )
    assert (rerun.files_read, rerun.computed) == (0, {})


def test_align_late_paper_recomputes_only_affected_days(run_align_job, week, out, tmp_path):
    newscasts, papers, true_links = week
    late_directory = shutil.move(papers / "2024/05/15", tmp_path / "late")
    assert get_article_ids(run_align_job(newscasts, papers, out).links) != true_links
    shutil.move(late_directory, papers / "2024/05/15")
    result = run_align_job(papers=papers, out=out)
    assert (result.computed["align.gather_days"], result.computed["align.link_stories"]) == (1, 2)
    assert get_article_ids(result.links) == true_links


def test_align_corrections_override_links_until_forgotten(
    run_align_job, cluster, week, out, tmp_path
):
    newscasts, papers, true_links = week
    linked = [(*story, article) for story, article in true_links.items() if article]
    unlinked = next(story for story, article in true_links.items() if not article)
    distant_id = linked[-1][2]
    corrections = write_table(
        tmp_path / "corrections.csv",
        ["date", "story_id", "article_id", "article_date", "verdict"],
        [*linked[0], "", "rejected"],
        ["", linked[1][1], "", "", "confirmed"],
        [*unlinked, distant_id, distant_id[:10], "confirmed"],
    )
    expected = true_links | {linked[0][:2]: None, linked[1][:2]: None, unlinked: distant_id}
    result = run_align_job(newscasts, papers, out, corrections=corrections)
    assert (get_article_ids(result.links), result.unreadable) == (expected, 0)
    corrections.unlink()
    assert (
        get_article_ids(run_align_job(newscasts, papers, out, days_after=2).links).items()
        >= {story: expected[story] for story in (linked[0][:2], linked[1][:2], unlinked)}.items()
    )
    run_align_job(newscasts, papers, out)
    forget(out, corrections, scheduler=cluster.address)
    assert {
        (row["date"], row["story_id"]): row["article_id"] for row in read_tables(out)["links"]
    } == true_links


def test_align_undated_correction_of_repeated_id_is_reported(run_align_job, out, tmp_path):
    days = ["2024-05-01", "2024-05-10"]
    stories = write_table(
        tmp_path / "tv.csv",
        ["id", "date", "title"],
        *(["007", day, "北浜港で倉庫全焼"] for day in days),
    )
    articles = write_table(
        tmp_path / "p.csv",
        ["id", "date", "headline"],
        *([1, day, "北浜港の倉庫が全焼"] for day in days),
    )
    corrections = write_table(
        tmp_path / "c.csv", ["story_id", "article_id", "verdict"], ["007", 1, "no"]
    )
    result = run_align_job(stories, articles, out, corrections=corrections)
    assert [(row["story_id"], str(row["article_date"])) for row in result.links.to_pylist()] == [
        ("007", day) for day in days
    ]
    assert "add a date column" in result.unreadable_examples[0]


def test_align_bad_rows_files_and_duplicate_ids_are_reported(cluster, week, out):
    newscasts, papers, true_links = week
    (papers / "broken.html").write_bytes(bytes(range(256)))
    rows = [[1, "2024-05-13", "港で火事"], [2, "someday", "x"], [1, "2024-05-13", "別の話"]]
    write_table(newscasts / "extra.csv", ["id", "date", "title"], *rows)
    arguments = ["--newscasts", newscasts, "--papers", papers, "--out", out]
    run = run_cli("align", *arguments, "--scheduler", cluster.address)
    assert run.returncode == 3
    assert "extra.csv, row 3: " in run.stderr
    unreadable_rows = [row for row in read_tables(out)["inputs"] if row["status"] == "unreadable"]
    assert {(row["path"].rpartition("/")[2], row["row"]) for row in unreadable_rows} == {
        ("broken.html", None),
        ("extra.csv", 2),
        ("extra.csv", 3),
    }
    lines = run_cli("export", out, "links", "--format", "jsonl").stdout.splitlines()
    assert len([json.loads(line) for line in lines]) == len(true_links) + 1
    assert "newscasts; 2 files or rows could not be used" in run_cli("status", out).stdout


def test_align_source_without_records_is_refused_and_keeps_stored_rows(
    run_align_job, week, out, tmp_path
):
    stories = write_table(
        tmp_path / "tv.csv", ["id", "date", "title"], [1, "2024-05-13", "港で火事"]
    )
    run_align_job(stories, week[1], out)
    initial_links = read_tables(out)["links"]
    stories.write_text("no header here")
    with pytest.raises(InputError, match=r"tv\.csv.*header"):
        run_align_job(stories, week[1], out)
    assert run_align_job(papers=week[1], out=out).links.to_pylist() == initial_links
    with pytest.raises(InputError, match="no such file"):
        run_align_job(tmp_path / "absent.csv", week[1], out)


def test_align_date_range_limits_links_and_dry_run_writes_nothing(run_align_job, week, out):
    newscasts, papers, true_links = week
    assert run_align_job(newscasts, papers, out, dry_run=True).files_read == 56
    assert not out.exists()
    day = date(2024, 5, 15)
    article_ids = get_article_ids(
        run_align_job(newscasts, papers, out, from_date=day, to_date=day).links
    )
    assert article_ids == {
        story: article for story, article in true_links.items() if story[0] == day
    }


def test_fit_links_true_links_change_model_until_reset(run_align_job, cluster, week, out, tmp_path):
    newscasts, papers, true_links = week
    initial_links = run_align_job(newscasts, papers, out).links
    rows = [[*story, article] for story, article in true_links.items() if article]
    truth = write_table(tmp_path / "truth.csv", ["date", "story_id", "article_id"], *rows[1:])
    assert evaluate_links(out, truth)["precision"] == pytest.approx(1 - 1 / len(rows), abs=1e-4)
    assert evaluate_links(out, truth, only_listed=True)["precision"] == 1
    _, metrics = fit_links(out, truth, scheduler=cluster.address)
    assert metrics["f1"] > 0.9
    assert run_align_job(newscasts, papers, out).links["confidence"] != initial_links["confidence"]
    adopt_model(out, None, scheduler=cluster.address)
    assert read_tables(out)["links"] == initial_links.to_pylist()


@pytest.mark.parametrize("seed", range(4))
def test_align_random_history_equals_fresh_run(run_align_job, week, out, tmp_path, seed):
    newscasts, papers, _ = week
    rng = random.Random(seed)
    originals = {path: path.read_bytes() for path in sorted(papers.parent.rglob("*.*"))}
    settings = [{}, {"method": "paper"}, {"days_after": 3}, {"from_date": "2024-05-16"}]
    for _ in range(6):
        for path in rng.sample(sorted(originals), 6):
            other = rng.choice([file for file in originals if file.suffix == path.suffix])
            path.write_bytes(originals[rng.choice([path, other])])
            if rng.random() < 0.3:
                path.unlink()
        options = rng.choice([{}, {"progress": build_interrupting_progress(rng.randint(1, 25))}])
        with suppress(KeyboardInterrupt):
            run_align_job(
                newscasts, papers, out, allow_removals=True, **rng.choice(settings), **options
            )
    for store in (out, tmp_path / "fresh"):
        run_align_job(newscasts, papers, store, allow_removals=True)
    assert read_published_files(out) == read_published_files(tmp_path / "fresh")


def test_align_equal_ids_of_two_outlets_keeps_both_stories(run_align_job, out, tmp_path):
    rows = [[1, "2024-05-13", "港で火事", "North"], [1, "2024-05-13", "山で遭難", "South"]]
    result = run_align_job(
        write_table(tmp_path / "tv.csv", ["id", "date", "title", "outlet"], *rows), out=out
    )
    assert (result.stories["id"].to_pylist(), result.unreadable) == (["1@North", "1"], 0)


def test_align_nested_sources_and_copies_store_each_article_once(run_align_job, week, out):
    newscasts, papers, true_links = week
    run_align_job(newscasts, papers / "2024/05/13", out, days_after=2)
    for source in (papers, papers / "2024"):
        result = run_align_job(papers=source, out=out)
        assert len(result.articles) == 49
    assert get_article_ids(result.links) == get_article_ids(
        run_align_job(newscasts, papers, out, days_after=2).links
    )
    shutil.copytree(papers / "2024", papers / "copy/2024")
    assert get_article_ids(run_align_job(newscasts, papers, out).links) == true_links


def test_align_unknown_extension_gets_skipped_row(run_align_job, week, out):
    newscasts, papers, _ = week
    for name in ("saved.mhtml", "logo.png"):
        (papers / name).write_bytes(b"x")
    unused_rows = [
        row
        for row in run_align_job(newscasts, papers, out).inputs.to_pylist()
        if row["status"] != "used"
    ]
    assert [(row["path"], row["status"]) for row in unused_rows] == [
        (f"{papers}/saved.mhtml", "skipped")
    ]
