"""A store that commit 0eb0fb1 wrote opens without loss, and later runs keep the user's work.

These tests use only the command line and the documented layout of a store, so that they survive
refactoring. After a run they compare only what the inputs and the user determine, so that they
survive changes of algorithm. build_archive.py describes the archive and its generated inputs.
"""

import io
import json
import logging
import shutil
import tarfile
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from importlib.metadata import entry_points
from pathlib import Path

import pytest

ARCHIVE_PATH = Path(__file__).with_name("0eb0fb1.tar.xz")
# The columns that identify a row, none of which depends on the location of a source.
KEY_COLUMNS = {
    "pages": ("title", "date", "status"),
    "periods": ("title", "period", "pages"),
    "eras": ("title", "start"),
    "eigenpages": ("title", "component"),
    "shared_space": ("title", "period", "pages"),
    "unusual": ("title", "date"),
    "stories": ("date", "id", "title"),
    "articles": ("date", "id", "headline"),
    "links": ("date", "story_id"),
    "sources": ("id", "title"),
    "subjects": ("model", "subject", "status"),
    "excerpts": ("model", "subject", "position"),
    "inputs": ("file_name", "row", "status"),
}
# An algorithm chooses the rows of these tables. Only each value of this column must remain.
GROUP_COLUMNS = {"eras": "title", "eigenpages": "title", "unusual": "title", "excerpts": "subject"}
USER_FILES = ("models/default/template.toml", "site/opening-hours.html")
CONFIRMED_LINKS = {"s02-0": "a02-0", "s02-1": "a02-4", "s12-3": None, "s22-5": "a22-5"}
DELIVERY_LINKS = {f"s20-{index}": f"a20-{index}" for index in range(6)}


def run_command(*arguments):
    """Call the installed entry point in this process, require status 0, and return its stdout."""
    main = entry_points(group="console_scripts")["backnumber"].load()
    stdout, stderr = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True), io.StringIO()
    disabled_level = logging.root.manager.disable
    try:
        with redirect_stdout(stdout), redirect_stderr(stderr):
            status = main([str(argument) for argument in arguments])
    finally:
        logging.disable(disabled_level)
    output = stdout.buffer.getvalue().decode()
    assert status == 0, output + stderr.getvalue()
    return output


def parse_json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


@dataclass
class ExtractedStore:
    """A directory of the archive that contains store/, sources/ and exports/."""

    directory: Path
    scheduler: str

    @property
    def store(self):
        return self.directory / "store"

    @property
    def sources(self):
        return self.directory / "sources"

    def export_rows(self, table):
        return parse_json_lines(run_command("export", self.store, table, "--format", "jsonl"))

    def read_release_rows(self, table):
        return parse_json_lines((self.directory / f"exports/{table}.jsonl").read_text("utf-8"))

    def export_links(self):
        return {row["story_id"]: row["article_id"] for row in self.export_rows("links")}

    def run_store_command(self, command, *arguments):
        return run_command(command, self.store, *arguments, "--scheduler", self.scheduler)

    def run_job(self, *arguments):
        return run_command(*arguments, "--out", self.store, "--scheduler", self.scheduler)

    def align_news(self, directory):
        self.run_job(
            "align", "--newscasts", directory / "newscasts", "--papers", directory / "papers"
        )

    def write_dossier(self):
        options = ("--model", "dossiers", "--sources", self.store)
        self.run_job("overview", "write", "--subject", "warehouse", *options)


@pytest.fixture(scope="module")
def extract_store(tmp_path_factory, cluster):
    def extract(subdirectory="", *, with_sources):
        directory = tmp_path_factory.mktemp("archive")
        with tarfile.open(ARCHIVE_PATH) as archive:
            archive.extractall(directory, filter="data")
        extracted = ExtractedStore(directory / subdirectory, cluster.address)
        if not with_sources:
            shutil.rmtree(extracted.sources)
        return extracted

    return extract


@pytest.fixture(scope="module")
def untouched(extract_store):
    """The store without its sources. Only read-only commands run on it."""
    return extract_store(with_sources=False)


@pytest.fixture(scope="module")
def after_maintenance(extract_store):
    """The store without its sources, after `site` and `gc`."""
    extracted = extract_store(with_sources=False)
    extracted.run_store_command("site")
    extracted.run_store_command("gc")
    return extracted


@pytest.fixture(scope="module")
def after_rerun(extract_store):
    """The store after every job has run again on its sources, which are at another path."""
    extracted = extract_store(with_sources=True)
    sources = extracted.sources
    extracted.run_job("layout", sources / "scans")
    extracted.align_news(sources)
    # corrections-1.csv is not passed again, so its rows must come from the store.
    extracted.run_job("align", "--corrections", sources / "corrections-2.csv")
    options = ("--sources", sources / "islands.jsonl")
    extracted.run_job("overview", "train", "--examples", sources / "examples", *options)
    extracted.run_job("overview", "write", sources / "subjects.txt", *options)
    # Without --searxng, Orvel's only sources are the saved pages. The new --words forces a rewrite.
    extracted.run_job("overview", "write", "--subject", "Orvel", "--words", 500, *options)
    extracted.write_dossier()
    extracted.run_store_command("gc")
    return extracted


@pytest.fixture(scope="module", params=["after_maintenance", "after_rerun"])
def updated(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def after_delivery(updated, tmp_path):
    """A copy of the updated store, after `align` has read news that the release never read."""
    extracted = ExtractedStore(tmp_path, updated.scheduler)
    shutil.copytree(updated.store, extracted.store)
    extracted.align_news(updated.directory / "delivery")
    return extracted


def collect_field_names(value):
    """Return every dictionary key in `value`, at any depth."""
    match value:
        case dict():
            return set(value).union(*map(collect_field_names, value.values()))
        case list():
            return set().union(*map(collect_field_names, value))
    return set()


def select_fields(value, field_names):
    """Remove every dictionary key that is not in `field_names`, at any depth."""
    match value:
        case dict():
            return {
                name: select_fields(item, field_names)
                for name, item in value.items()
                if name in field_names
            }
        case list():
            return [select_fields(item, field_names) for item in value]
    return value


def sort_rows(rows):
    return sorted(rows, key=lambda row: json.dumps(row, sort_keys=True))


def count_keys(table, rows):
    if table == "inputs":
        rows = [row | {"file_name": Path(row["path"]).name} for row in rows]
    return Counter(tuple(row[column] for column in KEY_COLUMNS[table]) for row in rows)


def select_excerpts(extracted, subject):
    return [row for row in extracted.export_rows("excerpts") if row["subject"] == subject]


def assert_corrections_applied(extracted):
    rows = {row["story_id"]: row for row in extracted.export_rows("links")}
    for story_id, article_id in CONFIRMED_LINKS.items():
        assert (rows[story_id]["article_id"], rows[story_id]["decided_by"]) == (article_id, "user")
    # The first file confirms this pair, and the second rejects it.
    assert rows["s12-2"]["article_id"] != "a12-2"


@pytest.mark.parametrize("table", KEY_COLUMNS)
def test_export_without_sources_equals_release_export(untouched, table):
    expected_rows = untouched.read_release_rows(table)
    assert expected_rows
    rows = select_fields(untouched.export_rows(table), collect_field_names(expected_rows))
    assert sort_rows(rows) == sort_rows(expected_rows)


def test_status_without_sources_lists_every_job(untouched):
    output = run_command("status", untouched.store)
    for name in (
        "herald",
        "gazette",
        "newscasts",
        "corrections-1.csv",
        "islands.jsonl",
        "dossiers",
    ):
        assert name in output


@pytest.mark.parametrize("state", ["untouched", "after_maintenance", "after_rerun"])
def test_search_in_each_state_finds_news_and_overviews(request, state):
    store = request.getfixturevalue(state).store
    assert "Observatory at Lindow" in run_command("search", store, "binoculars")
    assert "Orvel" in run_command("search", store, "basalt")


@pytest.mark.parametrize("state", ["untouched", "after_maintenance", "after_rerun"])
def test_verify_in_each_state_exits_with_zero(request, state):
    assert request.getfixturevalue(state).run_store_command("verify")


@pytest.mark.parametrize("table", KEY_COLUMNS)
def test_table_after_update_has_no_lost_or_duplicate_rows(updated, table):
    rows, release_rows = updated.export_rows(table), updated.read_release_rows(table)
    if column := GROUP_COLUMNS.get(table):
        assert {row[column] for row in rows} == {row[column] for row in release_rows}
        assert set(count_keys(table, rows).values()) == {1}
    else:
        assert count_keys(table, rows) == count_keys(table, release_rows)


@pytest.mark.parametrize("path", USER_FILES)
def test_user_file_after_update_is_unchanged(updated, untouched, path):
    assert (updated.store / path).read_bytes() == (untouched.store / path).read_bytes()


def test_corrections_after_update_are_applied(updated):
    assert_corrections_applied(updated)


def test_edited_template_after_update_selects_added_section(updated):
    excerpts = select_excerpts(updated, "Kelderay")
    assert any("Puffins" in row["text"] for row in excerpts if row["section"] == "Seabirds")


def test_saved_pages_after_update_are_quoted_without_server(updated):
    paths = {
        row["url"]: row["path"]
        for row in updated.read_release_rows("sources")
        if row["title"] == "Orvel"
    }
    assert {row["url"] for row in select_excerpts(updated, "Orvel")} == paths.keys()
    for path in paths.values():
        assert "<h1>Orvel</h1>" in (updated.store / path).read_text("utf-8")


def test_site_after_update_shows_name_and_notice(updated):
    home_page = (updated.store / "site/index.html").read_text("utf-8")
    assert "Kitahama City Library" in home_page
    assert "For study only." in home_page


def test_align_on_new_delivery_uses_stored_zone_model_and_corrections(after_delivery):
    # The timestamps state 5 March and 25 April at -05:00, which is a day later in Tokyo.
    for table, prefix in (("stories", "wire"), ("articles", "comet")):
        dates = {row["id"]: row["date"] for row in after_delivery.export_rows(table)}
        assert (dates[f"{prefix}-lindow"], dates[f"{prefix}-marlow"]) == (
            "1998-03-06",
            "1998-04-26",
        )

    # The model was fitted to labels that deny every match, so it links no identical headlines.
    links = after_delivery.export_links()
    assert {links[story_id] for story_id in DELIVERY_LINKS} == {None}

    # The default model links them all. It also relinks the days that have corrections.
    after_delivery.run_store_command("align-fit", "--reset")
    assert DELIVERY_LINKS.items() <= after_delivery.export_links().items()
    assert_corrections_applied(after_delivery)


def test_rerun_with_deleted_source_removes_stale_rows(extract_store):
    extracted = extract_store("deleted-source", with_sources=True)
    release_ids = sorted(row["id"] for row in extracted.read_release_rows("sources"))
    assert release_ids == ["a.txt", "b.txt", "b.txt"]

    extracted.run_job(
        *("overview", "write", "--subject", "Kelderay"),
        *("--template", extracted.sources / "sections.txt"),
        *("--sources", extracted.sources / "documents"),
    )

    assert [row["id"] for row in extracted.export_rows("sources")] == ["b.txt"]
    extracted.run_store_command("verify")


def test_rerun_with_moved_store_removes_duplicate_rows(extract_store):
    extracted = extract_store("moved-store", with_sources=False)
    release_counts = count_keys("sources", extracted.read_release_rows("sources"))
    assert set(release_counts.values()) == {2}

    extracted.write_dossier()

    assert count_keys("sources", extracted.export_rows("sources")) == Counter(set(release_counts))
    extracted.run_store_command("verify")
