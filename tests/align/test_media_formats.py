"""Recordings and printed papers, through the whole job."""

from pathlib import Path

import pytest

from backnumber import write_overviews
from backnumber.align.readers.recordings import CHECKPOINT_PREFIX
from backnumber.align.schemas import READ_FILES
from generators.newscast_video import Script, write_newscast

TITLES = ["大雨で川があふれ住宅が浸水", "新しい図書館が駅前に開館"]


def get_checkpoint_mtimes(result):
    entries = result.store.manifest.get_all(READ_FILES).values()
    references = (
        ref for entry in entries for name, ref in entry.objects.items() if CHECKPOINT_PREFIX in name
    )
    return {ref: Path(result.store.root, ref).stat().st_mtime_ns for ref in references}


def test_align_recording_is_read_once_and_cited_by_timecode(run_align_job, cluster, tmp_path):
    pytest.importorskip("av", reason="needs the video extra")
    fonts = list(Path("/usr/share/fonts").rglob("MTLmr3m.ttf"))
    if not fonts:
        pytest.skip("needs a Japanese font: fonts-motoya-l-maruberi")
    (newscasts := tmp_path / "tv").mkdir()
    scripts = [Script(title) for title in TITLES]
    write_newscast(
        newscasts / "news_2024-03-04_1900.mp4",
        scripts,
        fonts,
        1,
        story_seconds=5,
        height=480,
        rate=6,
    )
    (newscasts / "news_2024-03-05_1900.mp4").write_bytes(b"not a video")
    store = tmp_path / "store"
    first = run_align_job(newscasts, out=store)
    stories = first.stories.to_pylist()
    assert ([story["title"] for story in stories], first.unreadable) == (TITLES, 1)
    assert all((store / story["key_frame"]).read_bytes()[:2] == b"\xff\xd8" for story in stories)

    checkpoint_mtimes = get_checkpoint_mtimes(first)
    rerun = run_align_job(newscasts, out=store, time_zone="Asia/Seoul", threshold=0.9)
    assert (rerun.files_read, get_checkpoint_mtimes(rerun)) == (2, checkpoint_mtimes)
    assert len(checkpoint_mtimes) == 1

    (row,) = write_overviews(
        ["図書館"], store, store, scheduler=cluster.address
    ).excerpts.to_pylist()
    assert row["url"].endswith(f"1900.mp4#t={stories[1]['start']:g}")
    assert stories[1]["timecode"] in row["place"]


def test_align_printed_paper_is_cited_by_page_region(
    real_data_directory, run_align_job, cluster, tmp_path
):
    result = run_align_job(papers=real_data_directory / "align/alto", out=tmp_path)
    assert {row["status"] for row in result.inputs.to_pylist()} == {"used"}
    rows = write_overviews(["Ireland"], tmp_path, tmp_path, scheduler=cluster.address).excerpts
    assert all("#xywh=percent:" in url for url in rows["url"].to_pylist())
    assert "1824-02-17, page" in rows["place"][0].as_py()
    # This sentence is on the third page of an article that begins on the second.
    (continued_row,) = [row for row in rows.to_pylist() if "residence of the Clergy" in row["text"]]
    assert "page 3" in continued_row["place"]


def test_align_image_beside_other_newscasts_gets_skipped_row(run_align_job, tmp_path):
    (newscasts := tmp_path / "tv").mkdir()
    (newscasts / "stories.csv").write_text("id,date,title\n1,2024-03-04,大雨で浸水\n", "utf-8")
    (newscasts / "frame_2024-03-04.png").write_bytes(b"never opened")
    result = run_align_job(newscasts, out=tmp_path / "store")
    statuses = {Path(row["path"]).suffix: row["status"] for row in result.inputs.to_pylist()}
    assert (statuses, len(result.stories)) == ({".csv": "used", ".png": "skipped"}, 1)
