from pathlib import Path

import pytest

from archives import run_cli
from backnumber import InputError, search
from sites import (
    ARTICLES,
    DOSSIER,
    INJECTION,
    NEXT_DAY,
    SUBJECT,
    parse_csv,
    parse_jsonl,
    write_articles,
)


@pytest.mark.parametrize(
    ("query", "expected_ids"),
    [
        ("震", {"__proto__", "0012", "old"}),
        ("新潟　脱線", {"__proto__"}),
        ("ｶﾞｿﾘﾝ nhk", {"a6"}),
        ("🚢", {"a6"}),
        ("ＦＥＲＲＩＥＳ", {"a4", "a7"}),
        ('"ferries"', {"a4"}),
        ('"ferry service was"', {"a4"}),
        ('"service ferry"', set()),
        ("ZURICH", {"@5"}),
        ("art", {"a7"}),
        ("30", {"@5"}),
        ("(a+b)", {"@5"}),
        (".*", set()),
        ("</script>", {INJECTION}),
    ],
)
def test_search_matches_all_terms_after_normalization(store, query, expected_ids):
    assert set(search(store, query, kind="article").to_pydict()["id"]) == expected_ids


def test_search_date_range_filters_overviews_by_source_dates(store):
    rows = search(store, "地震", to_date="1896").to_pylist()
    assert {(row["kind"], row["id"]) for row in rows} == {
        ("story", "old"),
        ("article", "old"),
        ("overview", DOSSIER),
    }
    assert search(store, "puffin").to_pydict()["id"] == [SUBJECT]
    assert not search(store, "puffin", from_date="1800")


def test_search_order_sorts_by_date_or_title_match(store):
    def get_column(name, query, order):
        return search(store, query, kind="article", order=order).to_pydict()[name]

    assert get_column("date", "地震", "oldest") == ["1896-06-15", NEXT_DAY, NEXT_DAY]
    assert get_column("id", "ferry", "newest") == ["a7", "a4"]
    assert get_column("id", "ferry", "best") == ["a4", "a7"]


def test_search_punctuation_separates_terms(store):
    results = search(store, "新潟 脱線")
    assert len(results) > 0
    assert search(store, "『新潟』、脱線.") == results


@pytest.mark.parametrize("query", ["", " 　", '""', '" "'])
def test_search_empty_query_raises_input_error(store, query):
    with pytest.raises(InputError, match="query is empty"):
        search(store, query)


def test_search_command_with_limit_prints_existing_page_and_hint(store):
    process = run_cli("search", store, "harbour", "ferry", "--limit", 1)
    assert (process.returncode, "1 result; there are more" in process.stderr) == (0, True)
    assert Path(process.stdout.strip().splitlines()[-1].strip().partition("#")[0]).is_file()


def test_search_command_without_matches_exits_0(store):
    process = run_cli("search", store, "zeppelin")
    assert (process.returncode, process.stdout, process.stderr) == (0, "", "0 results.\n")


@pytest.mark.parametrize(
    ("subdirectory", "arguments", "message"),
    [("", [""], "query is empty"), ("", ["a", "--from", "May"], "--from"), ("none", ["a"], "none")],
)
def test_search_command_invalid_input_exits_2(store, subdirectory, arguments, message):
    process = run_cli("search", store / subdirectory, *arguments)
    assert (process.returncode, process.stdout, message in process.stderr) == (2, "", True)
    assert "Traceback" not in process.stderr


def test_search_command_format_writes_raw_jsonl_or_escaped_csv(store):
    expected = search(store, "破綻", kind="story").to_pylist()
    arguments = ("search", store, "破綻", "--kind", "story", "--format")
    assert parse_jsonl(run_cli(*arguments, "jsonl").stdout) == expected
    (row,) = parse_csv(run_cli(*arguments, "csv").stdout.encode())
    assert (row["id"], row["title"]) == (f"'{INJECTION}", f"'{expected[0]['title']}")


def test_search_command_reads_s3_store(run_align_job, bucket, tmp_path):
    run_align_job(
        papers=write_articles(tmp_path / "press.jsonl", ARTICLES[1:3]), out=f"{bucket}/store"
    )
    process = run_cli("search", f"{bucket}/store", "脱線", "--format", "jsonl")
    page = f"{bucket}/store/site/newscasts/2024/{NEXT_DAY}-papers.html#id-__proto__"
    assert (process.returncode, [row["page"] for row in parse_jsonl(process.stdout)]) == (0, [page])
