"""A copy of the project gains a job and a format from overlay/, and an entry in two registries."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
REGISTRATIONS = {
    "registry.py": [('"overview")', '"overview", "wordcount")')],
    "align/readers/registry.py": [
        (
            "\nNEWSCAST_FORMATS =",
            "from backnumber.align.readers.wire import read_wire\n\nNEWSCAST_FORMATS =",
        ),
        ('    ((".xml",)', '    ((".wire",), FileFormat(read_wire)),\n    ((".xml",)'),
    ],
}
FLOW_SCRIPT = """
from flows.archive import archive
from flows.wordcount import wordcount

assert wordcount({"texts": "texts", "out": "flow", "workers": 1}, return_state=True).is_completed()
assert archive("backnumber.toml", return_state=True).is_completed()
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    for name in ("src", "flows", "tasks"):
        shutil.copytree(CHECKOUT / name, root / name)
    shutil.copytree(Path(__file__).with_name("overlay"), root, dirs_exist_ok=True)
    for name, replacements in REGISTRATIONS.items():
        path = root / "src/backnumber" / name
        for old, new in replacements:
            assert path.read_text().count(old) == 1
            path.write_text(path.read_text().replace(old, new))
    (root / "texts").mkdir()
    (root / "texts/a.txt").write_text("one two three")
    (root / "texts/b.txt").write_text("four five")
    (root / "papers.wire").write_text("1998-03-04 Flood closes the harbour bridge")
    return root


def run_python(project, *arguments):
    environment = os.environ | {"PYTHONPATH": str(project / "src")}
    process = subprocess.run(
        [sys.executable, *arguments],
        cwd=project,
        env=environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert process.returncode == 0, process.stderr
    return process.stdout


def run_command(project, command):
    return run_python(project, "-m", "backnumber", *command.split())


def export_column(project, store, table, column):
    lines = run_command(project, f"export {store} {table} --format jsonl").splitlines()
    return sorted(json.loads(line)[column] for line in lines)


def test_new_job_from_cli_runs_and_is_known_to_store_commands(project):
    assert "Words: 5" in run_command(project, "wordcount texts --out cli --workers 1")
    assert export_column(project, "cli", "word_counts", "words") == [2, 3]
    assert "Words: 5" in run_command(project, "status cli")
    run_command(project, "forget cli texts --workers 1")
    assert export_column(project, "cli", "word_counts", "words") == []


def test_new_format_from_cli_is_read(project):
    run_command(project, "align --papers papers.wire --out news --workers 1")
    assert export_column(project, "news", "articles", "id") == ["wire-1"]


def test_new_job_and_format_in_flows_run(project, prefect_server):
    (project / "backnumber.toml").write_text(
        'out = "archive"\nworkers = 1\n'
        '[wordcount]\ntexts = "texts"\n[align]\npapers = "papers.wire"'
    )
    run_python(project, "-c", FLOW_SCRIPT)
    for store in ("flow", "archive"):
        assert export_column(project, store, "word_counts", "words") == [2, 3]
    assert export_column(project, "archive", "articles", "id") == ["wire-1"]
