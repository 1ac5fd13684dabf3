import mwparserfromhell
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from archives import read_tables
from backnumber import InputError, score_overviews
from overviews import read_article, read_rows, write_rows

MARKUP = "<script>x</script> **b** [a](javascript:x) {{t}} [[l]] ''i'' ~~~~ &amp; `c` __TOC__"


def test_article_with_markup_in_input_escapes_it_in_every_format(run_write_job, tmp_path):
    subject, out = "Tarnsey | <b>Isle</b>", tmp_path / "store"
    text = f"Tarnsey has a ferry with the sign {MARKUP} that sails from the pier every hour."
    other = "The pier of Tarnsey was rebuilt in stone for a larger ferry after a storm."
    rows = [
        {"id": MARKUP, "title": "Tarnsey", "url": "javascript:alert(1)", "text": text},
        {"id": "b", "title": "Tarnsey", "url": 'https://example.org/"><i> ]~~~~', "text": other},
        {"id": "1984. A year", "text": "Tarnsey is served by a ferry that carries twelve cars."},
    ]
    (template := tmp_path / "t.toml").write_text(
        f'[[section]]\nheading = "{MARKUP}"\nkeywords = "ferry, pier"'
    )
    result = run_write_job(
        [subject], write_rows(tmp_path / "s.jsonl", rows), out, template=template
    )
    quoted = [*result.excerpts["text"].to_pylist(), *result.excerpts["source_id"].to_pylist()]
    assert {text, other} <= set(quoted)
    page = BeautifulSoup(read_article(out, "Tarnsey", "html"), "html.parser").main
    markdown = BeautifulSoup(MarkdownIt().render(read_article(out, "Tarnsey")), "html.parser")
    for document in (page, markdown):
        assert all(excerpt in document.get_text() for excerpt in quoted)
        assert document.get_text().count(MARKUP) == 3
        assert not document.select("script, b, strong, code, li ol")
        assert all(link["href"].startswith(("tarnsey-", "https://")) for link in document("a"))
    wiki = mwparserfromhell.parse(read_article(out, "Tarnsey", "wiki"))
    assert {str(tag.tag) for tag in wiki.filter_tags()} == {"ref", "references"}
    assert (wiki.filter_templates(), wiki.filter_wikilinks()) == ([], [])
    assert [link.url[:8] for link in wiki.filter_external_links()] == ["https://"]
    assert text in wiki.strip_code()
    assert not any(token in str(wiki) for token in ("~~~", "__TOC__"))


@pytest.mark.parametrize("method", ["default", "paper"])
def test_subject_with_query_or_path_syntax_is_literal(run_write_job, islands, tmp_path, method):
    names = ['a" OR "b', "NEAR(x y)", "NOT", "keys: x*", "^x -y +z", "../../x", "x\0y", "The", "²"]
    (template := tmp_path / "template.txt").write_text('AND "(: ferry\n???: century')
    result = run_write_job(names, islands[1], tmp_path / "store", template=template, method=method)
    assert sorted(result.subjects["subject"].to_pylist()) == sorted(names)


def test_source_with_duplicate_id_is_rejected(run_write_job, islands, out):
    rows = read_rows(islands[1])
    duplicate = rows[-1] | {"text": "Otters and seals breed on the shores of Tarnsey."}
    result = run_write_job(["Tarnsey"], write_rows(islands[1], [*rows, rows[-1], duplicate]), out)
    reported = {row["row"]: row for row in result.inputs.to_pylist() if row["row"]}
    assert [row["status"] for row in reported.values()] == ["skipped", "unreadable"]
    assert "give each its own id" in reported[len(rows) + 2]["reason"]
    assert (result.unreadable, "Otters and seals" in read_article(out, "Tarnsey")) == (1, False)


def test_references_with_same_id_name_their_files(run_write_job, islands, out, tmp_path):
    (directory := tmp_path / "sources").mkdir()
    for name, row in zip("ab", read_rows(islands[1])[-2:], strict=True):
        write_rows(directory / f"{name}.jsonl", [row | {"id": "1"}])
    run_write_job(["Tarnsey"], directory, out)
    assert all(f"(1 in {name}.jsonl)" in read_article(out, "Tarnsey") for name in "ab")


@pytest.mark.parametrize(
    ("parameter", "name", "content", "expected_message"),
    [
        ("sources", "bad.jsonl", '{"id": 1}', "text"),
        ("sources", "bad.parquet", "not Parquet", "Nothing in"),
        ("subjects", "bad.txt", "# none", "write one on each line"),
        ("subjects", "absent.txt", None, "Name a file"),
        ("template", "bad.toml", "[[section]]\ntitle = 'A'", "did you mean 'heading'"),
        ("examples", "bad.jsonl", "{", "Nothing in"),
        ("examples", "bad.md", "# Title\n\nOnly a lead stands here.", "section"),
    ],
)
def test_run_with_unusable_file_names_it_and_leaves_store_unchanged(
    run_train_job, run_write_job, islands, out, tmp_path, parameter, name, content, expected_message
):
    before = read_tables(out)
    if content:
        (tmp_path / name).write_text(content)
    defaults = (
        {"sources": None}
        if parameter == "examples"
        else {"subjects": ["Tarnsey"], "sources": islands[1]}
    )
    with pytest.raises(InputError, match=expected_message) as error:
        (run_train_job if parameter == "examples" else run_write_job)(
            **defaults | {parameter: tmp_path / name}, out=out
        )
    assert name in str(error.value)
    assert read_tables(out) == before


@pytest.mark.parametrize("name", ["", "| Selchay", "caf\udce9"])
def test_write_with_invalid_subject_raises_input_error(run_write_job, islands, out, name):
    with pytest.raises(InputError):
        run_write_job([name], islands[1], out)
    assert len(run_write_job(["Tarnsey"], islands[1], out).subjects) == 1


def test_subject_list_with_large_removal_requires_allow_removals(run_write_job, islands, out):
    run_write_job(islands[2], islands[1], out)
    islands[2].write_text("Tarnsey")
    with pytest.raises(InputError, match="--allow-removals"):
        run_write_job(islands[2], islands[1], out)
    assert len(run_write_job(islands[2], islands[1], out, allow_removals=True).subjects) == 1


def test_score_without_matching_subjects_raises_input_error(islands, out):
    with pytest.raises(InputError, match="Write those subjects first"):
        score_overviews(out, islands[0])


def test_write_with_retry_unreadable_reads_failed_batch_once(run_write_job, tmp_path):
    sources = write_rows(tmp_path / "s.jsonl", [{"id": "a", "text": "Tarnsey has a ferry."}])
    with sources.open("a") as file:
        file.write("\n{not JSON\n")
    arguments = (["Tarnsey"], sources, tmp_path / "store")
    assert run_write_job(*arguments).unreadable == 1
    assert run_write_job(*arguments, retry_unreadable=True).files_read == 1
