"""The manual's examples run, and its flags, settings, tables and links match the code.

Each page's blocks run in order, in a directory of generated inputs (`manual.write_inputs`). A block
fenced as ```csv title="stories.csv" is that file. A page that reads `store` without making it is
given one with all three jobs' results. Output belongs in a ```text block.
"""

import argparse
import csv
import gc
import json
import logging
import os
import re
import shlex
import shutil
import subprocess
import tomllib
from datetime import date
from functools import cache
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote

import pytest

import manual
from archives import TABLES
from backnumber.align.settings import AlignSettings
from backnumber.cli.main import main
from backnumber.cli.parser import build_parser
from backnumber.config import read_job_values, read_settings
from backnumber.engine.cluster.lifecycle import Cluster
from backnumber.engine.settings import format_flag
from backnumber.layout.settings import LayoutSettings
from backnumber.overview.settings import TrainSettings, WriteSettings
from backnumber.overview.template_file import read_template
from iiif_server import library
from manual import ROOT
from servers import BIN_DIRECTORY

pytestmark = pytest.mark.system
for_each_page = pytest.mark.parametrize("page", manual.PAGES, ids=lambda page: page.name)

# Of these, only the make targets, modules and files of the checkout that they name are checked.
NOT_RUN = {
    r"make (demo|install)\b|pip install|backnumber demo": "test_packaging.py installs and runs it",
    r"make (test|system-test|lint)\b|(\w+=\S+ )*pytest ": "CI runs it",
    r"make lock\b": "it rewrites the checkout",
    r"make serve\b|\.venv/bin/prefect ": "test_prefect.py and test_topology.py run it",
    r"prefect worker |\S+ -m deployments\.from_git ": "test_pull_step.py runs it",
    r"dask (scheduler|worker) ": "test_faults.py and test_topology.py run it",
    r"infra/new-env\.sh": "test_infra_files.py runs it",
    r"source \.venv/bin/activate|\. infra/\.env|export AWS_": "it only sets up the reader's shell",
    r"(docker|kubectl|helm|aws) ": "it needs a container engine, a cluster or the Compose stack",
    r"python -m benchmarks\b": "it takes minutes, and often data that is not ours to ship",
}
FLAGS_OF_OTHER_PROGRAMS = {"--constraint", "--memory-limit", "--seconds", "--stretch", "--volumes"}
JOBS = {
    "layout": [LayoutSettings],
    "align": [AlignSettings],
    "overview": [TrainSettings, WriteSettings],
}
IIIF_HOST = "https://library.example"
RECORDING = "recordings/news_1998-03-04_1900.mp4"


def walk_parsers(parser):
    yield parser
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for subparser in action.choices.values():
                yield from walk_parsers(subparser)


@cache
def get_flags_by_command():
    return {
        command.prog: {
            name for parser in walk_parsers(command) for name in parser._option_string_actions
        }
        for command in walk_parsers(build_parser())
    }


def is_synopsis(command):
    """It has placeholders, as in `backnumber export STORE TABLE`."""
    metavars = {
        action.metavar for parser in walk_parsers(build_parser()) for action in parser._actions
    }
    return any(word in metavars or word[:1] == "[" for word in shlex.split(command, comments=True))


def assert_parses(words):
    try:
        build_parser().parse_args(words[1:])
    except SystemExit as error:
        if error.code:
            raise AssertionError(f"The parser refuses: {shlex.join(words)}") from None


def check_without_running(command):
    if match := re.search(r"(?:^|docker compose exec \S+ )(backnumber .*)", command):
        for words in manual.expand_synopsis(match[1]):
            assert_parses(words)
    if target := re.match(r"make (\S+)", command):
        assert f"\n{target[1]}:" in (ROOT / "Makefile").read_text(), command
    if module := re.search(r"python -m (benchmarks\.\w+)", command):
        source = (ROOT / f"{module[1].replace('.', '/')}.py").read_text()
        assert all(f'"{flag}"' in source for flag in re.findall(r"--[\w-]+", command)), command
    for path in re.findall(r"(?<![\w/])(?:infra|deployments|tests)/\w[\w./-]*", command):
        assert (ROOT / path).exists(), command


class Archive:
    """Inputs and a store, restored to the same path for each page, as a store records paths."""

    def __init__(self, root):
        self.directory, self.inputs, self.store = root / "work", root / "inputs", root / "store"
        manual.write_inputs(self.inputs)

    def reset(self):
        shutil.rmtree(self.directory, ignore_errors=True)
        shutil.copytree(self.inputs, self.directory)

    def add_store(self):
        if self.store.exists():
            shutil.copytree(self.store, "store")
            return
        for job in (
            "layout scans",
            "align --newscasts newscasts --papers papers",
            "overview train --examples examples --sources sources.jsonl",
            "overview write subjects.txt --sources sources.jsonl",
        ):
            assert main([*job.split(), "--out", "store"]) == 0
        shutil.copytree("store", self.store)


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return Archive(tmp_path_factory.mktemp("manual"))


@pytest.fixture(scope="module")
def archive_bucket(s3, archive):
    s3.mkdir("archive")
    for name in ("scans", "newscasts", "papers", "examples", "sources.jsonl", "subjects.txt"):
        s3.put(str(archive.inputs / name), f"archive/{name}", recursive=True)
    yield s3
    s3.rm("archive", recursive=True)


@pytest.fixture(scope="module")
def iiif():
    with library() as server:
        server.collection([server.manifest(date(1922, 3, 4))], "/iiif/herald/collection")
        yield server.address


class PageRunner:
    """Runs the blocks of one page."""

    def __init__(self, page, archive, fixture):
        self.page, self.archive, self.fixture = page, archive, fixture
        self.blocks = list(manual.parse_blocks(page))
        self.namespace = {}

    def run_page(self):
        self.prepare("".join(block.text for block in self.blocks))
        for block in self.blocks:
            try:
                self.run(block)
            except BaseException as error:
                error.add_note(f"In the block at {self.page.name}:{block.line}")
                raise

    def prepare(self, text):
        if "s3://" in text or "backnumber.toml" in text:
            s3 = self.fixture("archive_bucket")
            if s3.exists("archive/store"):
                s3.rm("archive/store", recursive=True)
        if re.search(r"^(from|import) flows", text, re.M):
            self.fixture("prefect_server")
        if RECORDING in text and not manual.write_recording(Path(RECORDING)):
            pytest.skip("needs a Japanese font: fonts-motoya-l-maruberi")
        files = {Path(block.file): block.text for block in self.blocks if block.file}
        for file in files:
            shutil.rmtree(file.parts[0], ignore_errors=True)
        for file, content in files.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(content, "utf-8")

    def run(self, block):
        if block.language == "sh":
            for command in manual.parse_commands(block):
                self.run_command(command)
        elif block.language == "python":
            code = compile("\n" * block.line + block.text, self.page, "exec")
            if not re.search("https?://", block.text):
                exec(code, self.namespace)
        elif block.language == "toml":
            self.load_toml(block.text)
        elif block.language in ("json", "jsonl"):
            for row in block.text.splitlines() if block.language == "jsonl" else [block.text]:
                json.loads(row)
        else:
            assert block.language in ("csv", "html", "markdown", "mermaid", "text", "yaml")

    def run_command(self, command):
        is_backnumber = command.startswith("backnumber ")
        if (
            any(re.match(pattern, command) for pattern in NOT_RUN)
            or (is_backnumber and is_synopsis(command))
            or (is_backnumber and re.search("https?://", command.replace(IIIF_HOST, "")))
        ):
            check_without_running(command)
            return
        if IIIF_HOST in command:
            command = command.replace(IIIF_HOST, self.fixture("iiif"))
        words = shlex.split(command, comments=True)
        needs_store = is_backnumber and "store" in (
            word for before, word in pairwise(words) if before != "--out"
        )
        if needs_store and not Path("store").exists():
            self.archive.add_store()
        if is_backnumber and not {"|", ">", ">>", "<", "&&"} & set(words):
            assert_parses(words)
            assert main(words[1:]) == 0, command
        else:
            remote_url = re.search(r"(https?|tcp)://(?!127\.0\.0\.1)", command)
            assert not remote_url, f"It names another host, so list it in NOT_RUN: {command}"
            environment = os.environ | {"PATH": f"{BIN_DIRECTORY}:{os.environ['PATH']}"}
            subprocess.run(["bash", "-eo", "pipefail", "-c", command], env=environment, check=True)

    def load_toml(self, text):
        from tasks.config import read_schedule

        document = tomllib.loads(text)
        if "section" in document:
            read_template("block.toml", text.encode())
            return
        Path("block.toml").write_text(text, "utf-8")
        read_schedule("block.toml")
        for job, models in JOBS.items():
            for model in models:
                read_job_values("block.toml", model)
            if job in document:
                overrides = {"subject": ["any"]} if job == "overview" else {}
                read_settings(models[-1], "block.toml", {"out": "store", **overrides})


@pytest.fixture
def run_page(archive, cluster, monkeypatch, request):
    # Every job goes to the shared cluster, also one that names a scheduler elsewhere.
    monkeypatch.setattr(Cluster, "address", cluster.address)
    archive.reset()
    monkeypatch.chdir(archive.directory)
    yield lambda page: PageRunner(page, archive, request.getfixturevalue).run_page()
    # `main` changes process-wide state.
    logging.disable(logging.NOTSET)
    gc.unfreeze()


def read_csv(name):
    with Path(name).open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("page", manual.PAGES[1:], ids=lambda page: page.name)
def test_page_examples_run_without_error(page, run_page):
    run_page(page)


def test_readme_examples_produce_expected_tables(run_page):
    run_page(ROOT / "README.md")
    assert len(read_csv("eras.csv")) == 2
    assert [bool(row["article_id"]) for row in read_csv("links.csv")] == [True]
    assert {row["section"] for row in read_csv("excerpts.csv")} >= {"Geography", "History"}


@pytest.mark.parametrize(
    ("language", "example"),
    [
        ("", "backnumber layout scans --output store"),
        ("sh", "backnumber layout no-such-directory --out store"),
        ("sh", "backnumber export STORE TABLE [--format csv|xml]"),
        ("sh", "backnumbre --help"),
        ("sh", "docker compose --file infra/compose.yml up"),
        ("python", "from backnumber import run_layouts"),
        ("toml", '[layout]\nscan = "scans"'),
        ("pyhton", "pass"),
    ],
)
def test_page_runner_invalid_example_raises(language, example, run_page, tmp_path):
    page = tmp_path / "new.md"
    page.write_text(f"```{language}\n{example}\n```\n")
    with pytest.raises(Exception, match=r"In the block at new\.md:1"):
        run_page(page)


@for_each_page
def test_page_inline_commands_and_flags_exist(page):
    """A command in a sentence may leave out its arguments, and even the program's name."""
    flags_by_command = get_flags_by_command()
    benchmarks = "".join(file.read_text() for file in (ROOT / "benchmarks").glob("*.py"))
    other_flags = {*re.findall(r'"(--[\w-]+)"', benchmarks), *FLAGS_OF_OTHER_PROGRAMS}
    for span in manual.find_code_spans(page):
        flags = set(re.findall(r"(?<!\S)--[\w-]+", span))
        full_command = f"backnumber {span.removeprefix('backnumber ')} "
        command = max(
            (name for name in flags_by_command if full_command.startswith(f"{name} ")), key=len
        )
        has_arguments = full_command[len(command) + 1 :][:1] not in ("", "-")
        if span.startswith("--"):
            assert flags <= flags_by_command["backnumber"] | other_flags, span
        elif command == "backnumber" or (span.startswith("backnumber ") and has_arguments):
            check_without_running(span)
        else:
            assert flags <= flags_by_command[command], span


@for_each_page
def test_page_links_resolve_to_files_and_headings(page):
    for link in manual.find_links(page):
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in manual.find_anchors(target), link


def test_readme_links_include_every_page():
    listed = {link.partition("#")[0] for link in manual.find_links(ROOT / "README.md")}
    assert listed >= {f"docs/{page.name}" for page in manual.PAGES[1:]}


def test_manual_text_mentions_every_command():
    text = "".join(page.read_text("utf-8") for page in manual.PAGES)
    assert [name for name in get_flags_by_command() if name not in text] == []


@pytest.mark.parametrize("job", JOBS)
def test_job_page_settings_table_matches_model_defaults(job):
    table = manual.read_section(ROOT / f"docs/{job}.md", "Settings").replace("\\|", "/")
    rows = [line.split("|") for line in table.splitlines() if line.startswith("|")]
    default = [cell.strip() for cell in rows[0]].index("Default")
    documented_defaults = {
        name: row[default] for row in rows for name in re.findall(r"`([-\w]+)", row[1])
    }
    fields = {
        name.upper() if name in ("scans", "subjects") else format_flag(name): field
        for model in JOBS[job]
        for name, field in model.model_fields.items()
    }
    assert documented_defaults.keys() == {*fields, "--config"}
    for name, field in fields.items():
        if type(value := field.default) in (int, float, str):
            formatted = value if isinstance(value, str) else f"{value:g}"
            assert formatted in re.findall(r"[\w/.]+", documented_defaults[name]), name


@pytest.mark.parametrize("table", TABLES)
def test_store_page_tables_list_every_column(table):
    (row,) = re.findall(
        rf"^\| `{table}` \|.*", manual.read_section(ROOT / "docs/store.md", "Tables"), re.M
    )
    assert set(TABLES[table].names) <= set(re.findall(r"\w+", " ".join(row.split("`")[3::2])))
