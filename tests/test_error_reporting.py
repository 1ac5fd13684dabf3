"""Unexpected exceptions, `--log-level`, and credentials in messages."""

import logging
import os
from pathlib import Path

import pyarrow as pa
import pytest

from archives import DAYS, get_page_statuses, read_tables, render_page_jpeg, run_cli, write_pages
from backnumber.cli import status
from backnumber.cli.main import main
from backnumber.cli.parser import build_parser
from backnumber.layout.schemas import DECODE_SCANS
from backnumber.store import ManifestEntry, Store
from servers import get_free_port


@pytest.fixture
def scans(tmp_path):
    return write_pages(tmp_path / "scans", DAYS[:2])


def test_layout_decoder_bug_prints_traceback_and_marks_no_file_unreadable(
    scans, tmp_path, run_layout_job
):
    scan, store = scans / f"Herald-{DAYS[0]}.jpg", tmp_path / "store"
    scan.write_bytes(render_page_jpeg(DAYS[0]) + b"%sabotage")
    (tmp_path / "bug").touch()
    fault_environment = {
        "PYTHONPATH": str(Path(__file__).parent / "sabotage"),
        "SABOTAGE": str(tmp_path),
    }
    arguments = ("layout", scans, "--out", store, "--workers", 1, "--log-level", "debug")
    process = run_cli(*arguments, env=os.environ | fault_environment)
    assert process.returncode == 1
    assert f"Unexpected TypeError while reading {scan}" in process.stderr
    assert "in decode_or_fail" in process.stderr
    assert f"Decoding {scan}" in process.stderr
    assert "SECRET" not in process.stderr
    assert set(get_page_statuses(run_layout_job(scans, out=store)).values()) == {"used"}


def test_layout_with_stored_decoder_bug_decodes_file_again(scans, tmp_path, run_layout_job):
    run_layout_job(scans, out=tmp_path / "store")
    expected, store = read_tables(tmp_path / "store"), Store(str(tmp_path / "store"))
    partition_id, entry = next(iter(store.manifest.get_all(DECODE_SCANS).items()))
    table = store.objects.get_table(entry.objects["scans"])
    rows = table.to_pylist()
    rows[0] |= {"status": "unreadable", "reason": "it breaks the decoder (TypeError); replace it"}
    objects = {"scans": store.objects.put_table(pa.Table.from_pylist(rows, table.schema))}
    store.commit(
        lambda _: DECODE_SCANS.assign(
            ManifestEntry("earlier", objects, entry.summary), *partition_id
        )
    )
    assert run_layout_job(scans, out=tmp_path / "store").decoded == 1
    assert read_tables(tmp_path / "store") == expected


def test_run_layout_forwards_worker_and_decoder_logs(scans, tmp_path, run_layout_job, caplog):
    (scans / f"Herald-{DAYS[2]}.jpg").write_bytes(render_page_jpeg(DAYS[2])[:900])
    with caplog.at_level(logging.DEBUG, "backnumber"):
        run_layout_job(scans, out=tmp_path / "store")
    processes = {record.name: record.process for record in caplog.records}
    names = ("engine.materialization", "layout.stages.month_scans", "layout.readers.thumbnails")
    assert len({processes[f"backnumber.{name}"] for name in names}) == 3


@pytest.mark.parametrize(
    ("options", "expected"),
    [(["--log-level", "ERROR"], []), ([], ["ours"]), (["--log-level=debug"], ["ours", "lost"])],
)
def test_main_log_level_selects_records_without_secrets(options, expected, monkeypatch, capsys):
    def log_records(store):
        logging.getLogger("backnumber.store").warning("ours https://u:SECRET@a.invalid/")
        logging.getLogger("botocore.auth").debug("Signature: SECRET")
        logging.getLogger("httpx").info("GET /?unusual=SECRET")
        logging.getLogger("aiohttp").warning("lost https://a.invalid/?X-Amz-Signature=SECRET")
        return 0

    monkeypatch.setattr(status, "run_command", log_records)
    monkeypatch.setattr(logging.root, "level", logging.DEBUG)
    assert main(["status", "store", *options]) == 0
    stderr = capsys.readouterr().err
    assert [line.split()[-2] for line in stderr.splitlines()] == expected
    assert "SECRET" not in stderr


@pytest.mark.parametrize(
    ("error", "has_traceback"),
    [(TypeError("x"), True), (FileNotFoundError(2, "x"), True), (OSError(28, "No space"), False)],
)
def test_main_exception_prints_traceback_unless_system_failure(
    error, has_traceback, monkeypatch, capsys
):
    def raise_error(store):
        raise error

    monkeypatch.setattr(status, "run_command", raise_error)
    assert main(["status", "store"]) == 1
    assert ("Traceback" in capsys.readouterr().err) == has_traceback


@pytest.mark.parametrize("index", range(3))
def test_parser_accepts_log_level_before_and_after_subcommand(index):
    arguments = ["overview", "train"]
    arguments[index:index] = ["--log-level", "info"]
    assert build_parser().parse_args(arguments).log_level == "info"


@pytest.mark.parametrize("scheme", ["tcp://", ""])
def test_scheduler_password_stays_out_of_stderr_and_run_record(
    scans, tmp_path, run_layout_job, scheme
):
    run_layout_job(scans, out=(store := tmp_path / "store"))
    address = f"{scheme}user:SECRET@127.0.0.1:{get_free_port()}"
    process = run_cli("layout", scans, "--out", store, "--scheduler", address, "--log-level=debug")
    records = [path.read_text() for path in (store / "runs").iterdir()]
    assert (process.returncode, len(records)) == (1, 2)
    assert "SECRET" not in "".join([process.stderr, *records])
