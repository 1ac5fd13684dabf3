from dataclasses import replace
from html import escape
from pathlib import Path

import pytest

from archives import read_published_files, read_tables
from backnumber import InputError, forget, score_overviews
from backnumber.io.filesystem import files
from backnumber.overview.schemas import SEARCH_WEB, TRAIN_RANKER
from backnumber.store import Store
from backnumber.synthetic import write_overview_set
from overviews import count_written_articles, read_article, read_rows, write_rows
from searx_mock import searxng

NEW_SOURCE = {
    "id": "new",
    "title": "Tarnsey",
    "text": "Otters and seals breed on the shores of Tarnsey.",
}


def get_sections(result):
    return set(result.excerpts["section"].to_pylist())


def assert_offsets_match(result, sources):
    texts = {row["id"]: row["text"] for row in read_rows(sources)}
    assert len(result.excerpts)
    for row in result.excerpts.to_pylist():
        assert texts[row["source_id"]][row["start"] : row["end"]] == row["text"]


@pytest.mark.parametrize(("language", "references"), [("en", "References"), ("ja", "出典")])
def test_write_on_disk_and_s3_gives_same_cited_articles(
    run_train_job, run_write_job, tmp_path, bucket, language, references
):
    write_overview_set(tmp_path, language)
    sources, out = tmp_path / "sources.jsonl", tmp_path / "store"
    for store in (out, f"{bucket}/store"):
        run_train_job(tmp_path / "examples", sources, store)
        result = run_write_job(tmp_path / "subjects.txt", sources, store)
    assert read_tables(out) == read_tables(f"{bucket}/store")
    assert_offsets_match(result, sources)
    assert len(get_sections(result)) >= 4
    for row in result.excerpts.to_pylist():
        assert f"## {references}\n" in read_article(out, row["subject"])
        assert row["url"] in read_article(out, row["subject"], "wiki")
    assert run_write_job(tmp_path / "subjects.txt", sources, out).computed == {}


def test_write_with_namesakes_cites_only_subject_and_marks_empty_sections(
    run_write_job, islands, out
):
    result = run_write_job(islands[2], islands[1], out)
    cited = set(result.excerpts["source_id"].to_pylist())
    assert "guide-selchay" in cited
    assert not cited & {"ships-kelderay", "gazetteer-little-marrowsay"}
    rows = {row["subject"]: row for row in result.subjects.to_pylist()}
    assert "no source names it" in rows.pop("Wexholm")["reason"]
    assert not list(out.glob("site/overviews/*/wexholm*"))
    assert {(row["status"], row["solver_status"]) for row in rows.values()} == {
        ("written", "optimal")
    }
    assert rows["Tarnsey"]["empty_sections"]
    for heading in rows["Tarnsey"]["empty_sections"]:
        assert f"## {heading}\n\n*No source was found" in read_article(out, "Tarnsey")


@pytest.mark.parametrize("method", ["default", "paper"])
def test_write_with_template_file_needs_no_examples(run_write_job, islands, tmp_path, method):
    (template := tmp_path / "template.txt").write_text("Boats: ferry, pier\nPast: century, founded")
    result = run_write_job(
        islands[2], islands[1], tmp_path / "new", template=template, method=method
    )
    assert get_sections(result) == {"Boats", "Past"}
    assert_offsets_match(result, islands[1])


def test_train_again_replaces_only_unedited_template(run_train_job, run_write_job, islands, out):
    examples, sources, subjects = islands
    file = Path(run_train_job(examples, sources, out, sections=2).template_file)
    assert file.read_text().count("\n[[section]]") == 2
    file.write_text(
        edited := file.read_text() + '[[section]]\nheading = "Birds"\nalso = "Wildlife"'
    )
    assert "Birds" in get_sections(run_write_job(subjects, sources, out))
    assert "Birds" in get_sections(run_train_job(examples, sources, out))
    assert file.read_text() == edited
    assert file.with_suffix(".learned.toml").read_text().count("\n[[section]]") > 3


def test_train_second_model_leaves_default_model_unchanged(
    run_train_job, run_write_job, islands, out
):
    examples, sources, subjects = islands
    before = run_write_job(subjects, sources, out).excerpts.to_pylist()
    run_train_job(examples, sources, out, model="Paper", method="paper")
    result = run_write_job(subjects, sources, out, model="paper")
    assert_offsets_match(result, sources)
    rows = result.excerpts.to_pylist()
    assert [row for row in rows if row["model"] == "default"] == before
    section_keys = [(row["subject"], row["section"]) for row in rows if row["model"] == "paper"]
    assert len(set(section_keys)) == len(section_keys) > 10
    assert read_article(out, "Tarnsey", model="paper") != read_article(out, "Tarnsey")
    with pytest.raises(InputError, match="trained with --method paper"):
        run_write_job(subjects, sources, out, model="paper", method="default")
    with pytest.raises(InputError, match="only default, paper"):
        run_write_job(subjects, sources, out, model="towns")


@pytest.mark.parametrize("method", ["default", "paper"])
def test_write_with_model_trained_without_sources_respects_word_limit(
    run_train_job, run_write_job, islands, tmp_path, method
):
    run_train_job(islands[0], None, tmp_path / "new", method=method)
    for words in (10, 100):
        result = run_write_job(islands[2], islands[1], tmp_path / "new", words=words)
        assert max(result.subjects["words"].to_pylist()) <= words
    assert_offsets_match(result, islands[1])


def test_write_after_change_recomputes_only_affected_articles(run_write_job, islands, out):
    _, sources, subjects = islands
    assert count_written_articles(run_write_job(subjects, sources, out)) == 5
    subjects.write_text(subjects.read_text() + "Hestery\n")
    assert count_written_articles(run_write_job(subjects, sources, out)) == 1
    rows = [{"id": "aside", "text": "Bread is baked from flour and water."}, *read_rows(sources)]
    assert count_written_articles(run_write_job(subjects, write_rows(sources, rows), out)) == 0
    rows[-2]["text"] += f"\n\n{NEW_SOURCE['text']}"
    assert count_written_articles(run_write_job(subjects, write_rows(sources, rows), out)) == 1
    assert NEW_SOURCE["text"] in read_article(out, "Tarnsey")


def test_model_after_input_change_updates_only_on_train_and_equals_fresh_model(
    run_train_job, run_write_job, cluster, islands, tmp_path
):
    examples, sources, subjects = islands
    out, fresh = tmp_path / "old", tmp_path / "fresh"
    run_train_job(examples, sources, out, method="paper")
    (examples / "hestery.md").unlink()
    write_rows(sources, [*read_rows(sources)[4:], NEW_SOURCE])
    assert TRAIN_RANKER.name not in run_write_job(subjects, sources, out).computed
    for store in (out, fresh):
        run_train_job(examples, sources, store)
    run_write_job(subjects, sources, fresh)
    assert (read_tables(out), read_published_files(out)) == (
        read_tables(fresh),
        read_published_files(fresh),
    )
    for source in (examples, sources, subjects):
        forget(out, source, scheduler=cluster.address)
    assert not any(read_tables(out).values())


def test_dry_run_on_any_store_writes_nothing(run_train_job, run_write_job, islands, out, tmp_path):
    examples, sources, subjects = islands
    (template := tmp_path / "template.txt").write_text("Boats: ferry")

    def assert_dry_runs_write_nothing(store):
        before = {path: path.read_bytes() for path in store.rglob("*") if path.is_file()}
        for method in ("default", "paper"):
            assert run_train_job(examples, sources, store, method=method, dry_run=True).computed
        with searxng({}) as mock:
            for overrides in ({}, {"searxng": mock.address}):
                assert count_written_articles(
                    run_write_job(
                        subjects, sources, store, template=template, dry_run=True, **overrides
                    )
                )
        assert mock.requests == []
        assert {path: path.read_bytes() for path in store.rglob("*") if path.is_file()} == before

    assert_dry_runs_write_nothing(tmp_path / "empty")
    assert not (tmp_path / "empty").exists()
    assert_dry_runs_write_nothing(out)
    run_write_job(subjects, sources, out)
    assert run_write_job(subjects, sources, out, dry_run=True).computed == {}
    write_rows(sources, [*read_rows(sources), NEW_SOURCE])
    assert_dry_runs_write_nothing(out)


def test_web_search_on_rerun_sends_no_requests(run_write_job, islands, out):
    pages = {
        row["id"]: f"<title>{escape(row['title'])}</title><article>"
        + "".join(f"<p>{escape(paragraph)}</p>" for paragraph in row["text"].split("\n\n"))
        for row in read_rows(islands[1])
        if "kelderay" in row["id"]
    }
    with searxng(pages) as mock:
        first = run_write_job(["Kelderay", "Wexholm"], None, out, searxng=mock.address)
        assert "Kelderay History" in mock.queries
        rows = first.excerpts.to_pylist()
        assert {row["subject"] for row in rows} == {"Kelderay"}
        for row in rows:
            assert (out / row["path"]).read_text() == pages[row["url"].rpartition("/")[2]]
        mock.requests.clear()
        assert run_write_job(["Kelderay"], None, out, searxng=mock.address).computed == {}
        run_write_job(["Tarnsey"], write_rows(islands[1], [NEW_SOURCE]), out)
        assert mock.requests == []
    assert (
        count_written_articles(
            run_write_job(["Kelderay"], None, out, searxng=mock.address, words=50)
        )
        == 1
    )


def test_web_search_after_failed_page_refetches_only_with_retry_unreadable(run_write_job, out):
    page = "<p>Kelderay was settled by monks in the tenth century.</p>"
    with searxng({"busy": page, "gone": page}) as mock:
        mock.scripted = {"/busy": [(503, {}, b"")], "/gone": [(404, {}, b"")]}
        for _ in range(2):
            assert not run_write_job(["Kelderay"], None, out, searxng=mock.address).excerpts
        mock.requests.clear()
        retried = run_write_job(
            ["Kelderay"], None, out, searxng=mock.address, retry_unreadable=True
        )
    assert retried.excerpts["url"].to_pylist() == [f"{mock.address}/busy"]
    assert mock.requests == ["/robots.txt", "/busy"]


def test_web_search_after_key_change_sends_no_requests(run_write_job, out):
    with searxng({"page": "<p>Kelderay was settled by monks in the tenth century.</p>"}) as mock:
        expected = run_write_job(["Kelderay"], None, out, searxng=mock.address).excerpts
        store = Store(str(out))
        ((id, entry),) = store.manifest.get_all(SEARCH_WEB).items()
        store.commit(lambda manifest: SEARCH_WEB.assign(replace(entry, key="stale"), *id))
        mock.requests.clear()
        result = run_write_job(["Kelderay"], None, out, searxng=mock.address)
    assert (result.computed, mock.requests) == ({SEARCH_WEB.name: 1}, [])
    assert result.excerpts == expected


def test_web_search_with_corrupt_answers_keeps_saved_page(run_write_job, out):
    with searxng(
        {"untitled": "<p>Kelderay was settled by monks in the tenth century.</p>"}
    ) as mock:
        before = run_write_job(["Kelderay"], None, out, searxng=mock.address).excerpts["text"]
        (entry,) = Store(str(out)).manifest.get_all(SEARCH_WEB).values()
        (out / entry.objects["saved"]).unlink()
        mock.pages.clear()
        assert (
            run_write_job(["Kelderay"], None, out, searxng=mock.address).excerpts["text"] == before
        )
    assert len(before) == 1


def test_write_with_large_s3_source_streams_it(run_write_job, islands, out, bucket):
    padded = [row | {"unused": "x" * 320_000} for row in read_rows(islands[1])]
    data = write_rows(islands[1], padded).read_bytes()
    assert len(data) > 8 << 20
    files.write_file(f"{bucket}/sources.jsonl", data, "")
    result = run_write_job(islands[2], f"{bucket}/sources.jsonl", out)
    assert_offsets_match(result, islands[1])
    assert (result.unreadable, len(set(result.excerpts["subject"].to_pylist()))) == (0, 4)


def test_score_on_held_out_diseases_exceeds_rouge_thresholds(
    run_train_job, run_write_job, real_data_directory, tmp_path
):
    directory, out = real_data_directory / "overview/diseases", tmp_path / "store"
    rows = read_rows(directory / "examples.jsonl")
    examples = write_rows(tmp_path / "training.jsonl", rows[1::3] + rows[2::3])
    run_train_job(examples, directory / "sources.jsonl", out)
    result = run_write_job([row["title"] for row in rows[::3]], directory / "sources.jsonl", out)
    assert_offsets_match(result, directory / "sources.jsonl")
    scores = score_overviews(out, write_rows(tmp_path / "held_out.jsonl", rows[::3]))
    assert scores["section_f"] > 0.10
    assert scores["rouge1_f"] > 0.24
