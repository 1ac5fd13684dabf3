"""A deleted delivery that resembles the next one is not taken for a moved source."""

import shutil

from archives import read_tables
from overviews import write_rows

FOOTER = "Copyright Island News Agency. All rights reserved."


def test_move_detection_equal_ids_and_boilerplate_keeps_both_sources(run_write_job, tmp_path):
    for day in ("Monday", "Tuesday"):
        (delivery := tmp_path / day).mkdir()
        rows = [{"text": f"Kelderay had {count} ships on {day}. {FOOTER}"} for count in range(5)]
        run_write_job(
            ["Kelderay"], write_rows(delivery / "export.jsonl", rows).parent, tmp_path / "store"
        )
        shutil.rmtree(delivery)
    assert len(read_tables(tmp_path / "store")["sources"]) == 10


def test_move_detection_recurring_titles_keeps_both_newscasts(run_align_job, tmp_path):
    for hour, title in (("07", "Fire destroys warehouse"), ("19", "Snow closes the pass")):
        (delivery := tmp_path / hour).mkdir()
        titles = enumerate(["Headlines", title, "Weather"])
        rows = [f"1998-03-04 {hour}:{index}0,{text}\n" for index, text in titles]
        (delivery / "news.csv").write_text("".join(["date,title\n", *rows]))
        result = run_align_job(delivery, out=tmp_path / "store")
        shutil.rmtree(delivery)
    assert len(result.stories) == 6


def test_move_detection_examples_on_same_subjects_keeps_both_files(run_train_job, tmp_path):
    texts = {"gazetteer": "It was settled by monks.", "travel": "Ferries leave hourly in July."}
    for model, text in texts.items():
        sections = [{"heading": "History", "text": text}]
        rows = [{"title": title, "sections": sections} for title in ("Kelderay", "Tarnsey")]
        path = write_rows(tmp_path / f"{model}.jsonl", rows)
        result = run_train_job(path, None, tmp_path / "store", model=model, method="paper")
        path.unlink()
    assert len(result.inputs) == 2


def test_move_detection_only_file_moved_and_edited_keeps_both_and_warns(
    run_write_job, tmp_path, caplog
):
    for name, settlers in (("old", "monks"), ("new", "Danes")):
        (directory := tmp_path / name).mkdir()
        (directory / "k.txt").write_text(f"Kelderay was settled by {settlers}.")
        run_write_job(["Kelderay"], directory, tmp_path / "store")
        shutil.rmtree(directory)
    assert len(read_tables(tmp_path / "store")["sources"]) == 2
    assert "the store keeps both" in caplog.text
