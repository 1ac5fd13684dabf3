import csv
import io
import json
import os
import subprocess
import sys

import pyarrow.parquet as pq
import pytest

from archives import DAYS, read_tables, run_cli, write_pages
from backnumber.config import read_settings
from backnumber.io.filesystem import files
from backnumber.layout.settings import LayoutSettings
from backnumber.synthetic import GDL, JDG, write_overview_set

TITLE = '=HYPERLINK("x"), 朝日'


@pytest.fixture(scope="module")
def layout_run(tmp_path_factory, cluster):
    scans = write_pages(tmp_path_factory.mktemp("scans"))
    (scans / f"Herald-{DAYS[0]}.jpg").write_bytes(b"broken")
    store = tmp_path_factory.mktemp("store")
    options = ["--title", TITLE, "--scheduler", cluster.address]
    return scans, store, run_cli("layout", scans, "--out", store, *options)


def test_demo_generated_inputs_finds_every_boundary_and_column_count(tmp_path):
    demo = run_cli("demo", "--out", tmp_path, "--workers", 2)
    assert (demo.returncode, "Warning" in demo.stderr) == (0, False)
    expected = [(t.name, d.year, design.columns) for t in (GDL, JDG) for d, design in t.designs]
    eras = read_tables(tmp_path)["eras"]
    assert [(era["title"], era["start"].year, era["columns"]) for era in eras] == expected
    assert len(eras) == 14
    assert "Stories: 28 on 7 days" in demo.stdout


def test_layout_unreadable_scan_prints_eras_site_and_file_name(layout_run):
    _, store, process = layout_run
    assert process.returncode == 3
    assert "6 to 4 columns" in process.stdout
    assert process.stdout.endswith(f"Site: {store}/site/index.html\n")
    assert f"Herald-{DAYS[0]}.jpg: " in process.stderr
    assert "a second" in process.stderr


def test_status_after_layout_shows_sources_failures_eras_and_runs(layout_run):
    scans, store, _ = layout_run
    status = run_cli("status", store).stdout
    for expected in (str(scans), "11 front pages used", "Unreadable: ", "2 eras", "layout  done"):
        assert expected in status


def test_export_each_format_has_same_rows_and_csv_escapes_formula(layout_run, tmp_path):
    _, store, _ = layout_run
    lines = run_cli("export", store, "eras", "--format", "jsonl").stdout.splitlines()
    assert [(row["title"], row["start"]) for row in map(json.loads, lines)][1] == (
        TITLE,
        "1916-02-05",
    )
    for name in ("eras.csv", "eras.parquet"):
        run_cli("export", store, "eras", "--to", tmp_path / name)
    assert pq.read_table(tmp_path / "eras.parquet").to_pylist() == read_tables(store)["eras"]
    stdout = run_cli("export", store, "eras").stdout
    assert (tmp_path / "eras.csv").read_text("utf-8") == "\ufeff" + stdout
    assert next(csv.DictReader(io.StringIO(stdout)))["title"] == f"'{TITLE}"


def test_export_to_fifo_writes_without_replacing_it(layout_run, tmp_path):
    os.mkfifo(pipe := tmp_path / "eras.jsonl")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), encoding="utf-8") as reader:
        assert run_cli("export", layout_run[1], "eras", "--to", pipe).returncode == 0
        assert [json.loads(line)["title"] for line in reader] == [TITLE] * 2
    assert pipe.is_fifo()


def test_read_settings_config_on_s3_keeps_absolute_local_path(bucket):
    config = f"{bucket}/settings/backnumber.toml"
    files.write_file(config, b'out = "../store"\n[layout]\nscans = "/mnt/scans"\n', "")
    settings = read_settings(LayoutSettings, config)
    assert (settings.scans, settings.out) == ("/mnt/scans", f"{bucket}/store")


def test_site_deleted_page_is_restored(layout_run):
    _, store, _ = layout_run
    (store / "site/index.html").unlink()
    assert run_cli("site", store).stdout.strip() == str(store / "site/index.html")
    assert (store / "site/index.html").exists()


def test_layout_dry_run_with_config_file_prefers_flags(tmp_path):
    write_pages(tmp_path / "scans")
    (tmp_path / "scans/untitled.jpg").write_bytes(b"")
    config = tmp_path / "backnumber.toml"
    config.write_text('out = "store"\n[layout]\nscans = "scans"\nfrom = 1915\nto = 1915-12-31\n')
    process = run_cli("layout", "--config", config, "--to", "1916-06", "--dry-run")
    assert "Would decode 5 scans." in process.stdout
    assert "untitled.jpg: no date" in process.stdout
    assert not (tmp_path / "store").exists()


def test_overview_commands_in_sequence_train_write_score_export_and_forget(cluster, tmp_path):
    def run_command(arguments, expected_status=0, on_cluster=False):
        options = ["--scheduler", cluster.address] * on_cluster
        process = run_cli(*arguments.split(), *options, cwd=tmp_path)
        assert process.returncode == expected_status, process.stderr
        return process.stdout + process.stderr

    write_overview_set(tmp_path)
    common_options = "--sources sources.jsonl --out store"
    assert "from 8 examples" in run_command(
        f"overview train --examples examples {common_options}", 0, True
    )
    with (tmp_path / "sources.jsonl").open("a") as sources:
        sources.write('{"id": "guide-tarnsey", "text": "Another text."}\n')
    write_command = f"overview write subjects.txt --subject Averholm {common_options}"
    assert "Found 6 subjects" in run_command(f"{write_command} --dry-run")
    output = run_command(write_command, 3, True)
    for expected in ("5 for 6 subjects", "No article on Wexholm", "sources.jsonl, row 29: "):
        assert expected in output
    assert "8 examples; 5 articles for 6 subjects" in run_command("status store")
    scores = json.loads(run_command("overview score store examples"))
    assert (scores["articles"], scores["section_f"] > 0.3) == (1, True)
    run_command("forget store subjects.txt", 0, True)
    rows = map(json.loads, run_command("export store excerpts --format jsonl").splitlines())
    assert {row["subject"] for row in rows} == {"Averholm"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("layout absent --out store", "no such directory"),
        ("layout scans", "--out"),
        ("layout scans --out store --eras 0", "--eras"),
        ("layout scans --out store --from 3/4/1921", "--from"),
        ("layout scans --out store --title Both", "--only-title"),
        ("layout scans --out store --only-title Times", "Courier, Herald"),
        ("layout scans --out store --config typo.toml", "Did you mean 'eras'"),
        ("align --out store", "--newscasts"),
        ("align --papers scans --out store", "nothing to read"),
        ("align --papers scans --out store --time-zone JST+9", "Asia/Tokyo"),
        ("overview train --out store", "--examples"),
        ("overview train --examples scans --out store", "scans: nothing to read"),
        ("overview write --sources scans --out store", "--subject NAME"),
        ("overview write --subject Tarnsey --out store", "--sources is missing"),
        ("overview write --subject Tarnsey --sources scans --out store", "nothing to read"),
        ("overview write --subject Tarnsey --out store --model ../up", "--model"),
        (
            "overview write --subject Tarnsey --sources scans --out store --template typo.toml",
            "typo.toml: ",
        ),
        ("status scans", "not a store"),
        ("export scans nothing", "Choose from"),
    ],
)
def test_cli_invalid_input_prints_one_line_and_exits_with_2(tmp_path, arguments, cause):
    for title in ("Herald", "Courier"):
        write_pages(tmp_path / "scans", DAYS[:3], title)
    (tmp_path / "typo.toml").write_text("era = 3")
    process = run_cli(*arguments.split(), cwd=tmp_path)
    assert (process.returncode, process.stderr.count("\n")) == (2, 1)
    assert cause in process.stderr
    assert not (tmp_path / "store").exists()


def test_cli_import_loads_no_heavy_library():
    code = "import sys, backnumber.cli.main; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "pydantic" in modules.split()
    assert not {"numpy", "pyarrow", "dask", "cv2", "rich"} & set(modules.split())


def test_run_layout_script_without_main_guard_succeeds(tmp_path):
    write_pages(tmp_path / "scans", DAYS[:1])
    script = tmp_path / "script.py"
    script.write_text(
        "import backnumber\nprint(len(backnumber.run_layout('scans', 'out', workers=1).eras))"
    )
    process = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert (process.stdout, process.stderr) == ("1\n", "")
