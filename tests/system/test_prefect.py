"""One `make serve` for all of these tests. The last one stops it."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from datetime import date, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import httpx
import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

import servers
from archives import DAYS, read_tables, render_page_jpeg, write_pages

pytestmark = pytest.mark.system

CHECKOUT = Path(__file__).parents[2]
CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
TITLE = "<b>Herald</b> ![a](a.png) **bold**"
# For most of the day, its date is not that of UTC.
ZONE = "Pacific/Kiritimati"
CONFIG = f"""
out = "store"
workers = 1
[align]
newscasts = "newscasts.csv"
papers = "papers.csv"
time-zone = "{ZONE}"
[schedule]
align = "* * * * *"
"""


def wait_until(condition):
    deadline = time.monotonic() + 150
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.3)
    return result


def build_serve_command(directory, port):
    config, home = directory / "backnumber.toml", directory / "home"
    options = ["--config", config, "--home", home, "--port", port]
    return [sys.executable, "-m", "deployments.serve", *map(str, options)]


def find_processes(variable, value):
    """Return the processes, including orphans, whose environment sets `variable` to `value`."""
    processes = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get(variable) == str(value):
                processes.append(process)
    return processes


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    directory, port = tmp_path_factory.mktemp("served"), servers.get_free_port()
    today = datetime.now(ZoneInfo(ZONE)).date()
    rows = [f"{age},{today - timedelta(age)},北浜信金が破綻\n" for age in (0, 10, 30)]
    for name, column in (("newscasts", "title"), ("papers", "headline")):
        (directory / f"{name}.csv").write_text(f"id,date,{column}\n{''.join(rows)}")
    (directory / "backnumber.toml").write_text(CONFIG)
    url, log = f"http://127.0.0.1:{port}", directory / "serve.log"
    command = build_serve_command(directory, port)
    with (
        servers.run_server(command, f"{url}/api/health", log, cwd=CHECKOUT) as process,
        httpx.Client(base_url=f"{url}/api", timeout=60) as api,
    ):
        try:
            wait_until(lambda: url in log.read_text() or process.poll() is not None)
            assert url in log.read_text(), (directory / "home/deploy.log").read_text()
            yield SimpleNamespace(directory=directory, port=port, url=url, process=process, api=api)
        finally:
            # Its children are in other process groups, so only it can terminate them.
            process.terminate()
            process.wait(120)


@pytest.fixture
def page(server):
    """A browser page that must send no request to any other host."""
    external_urls = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS
        )
        page = browser.new_page(base_url=server.url)
        page.set_default_timeout(30_000)
        page.route(
            lambda url: not url.startswith((server.url, "blob:", "data:")),
            lambda route: (external_urls.append(route.request.url), route.abort()),
        )
        yield page
    assert external_urls == []


def get_deployment_id(server, name):
    return server.api.get(f"/deployments/name/{name}/{name}").json()["id"]


def get_run_state(server, run_id):
    return server.api.get(f"/flow_runs/{run_id}").json()["state"]


def wait_for_final_state(server, run_id):
    wait_until(
        lambda: (
            get_run_state(server, run_id)["type"] in ("COMPLETED", "FAILED", "CRASHED", "CANCELLED")
        )
    )
    return get_run_state(server, run_id)


def get_artifacts(server, run_id):
    response = server.api.post("/artifacts/filter", json={"flow_runs": {"id": {"any_": [run_id]}}})
    return {artifact["key"]: artifact for artifact in response.json()}


def start_long_backfill(server, directory):
    """Return the run's id once decoding has reported progress, with most scans remaining."""
    (directory / "scans").mkdir()
    (directory / "page.jpg").write_bytes(render_page_jpeg(DAYS[0]))
    for index in range(10_000):
        day = date(1900, 1, 1) + timedelta(index)
        (directory / f"scans/Herald-{day}.jpg").symlink_to(directory / "page.jpg")
    (directory / "long.toml").write_text('out = "store"\nworkers = 1\n[layout]\nscans = "scans"')
    body = {"parameters": {"job": "layout", "config": str(directory / "long.toml")}}
    path = f"/deployments/{get_deployment_id(server, 'backfill')}/create_flow_run"
    run_id = server.api.post(path, json=body).raise_for_status().json()["id"]
    wait_until(
        lambda: get_artifacts(server, run_id).get("progress-layout-decode-scans", {}).get("data")
    )
    return run_id


def test_layout_form_rejects_invalid_value_then_runs_and_shows_results(server, page, tmp_path):
    scans = write_pages(tmp_path / "scans")
    (scans / "Herald-1916-03-01.jpg").write_bytes(b"broken")
    page.goto(f"/deployments/deployment/{get_deployment_id(server, 'layout')}/run")
    expect(page.get_by_label("Store")).to_have_value(
        str(server.directory / "store"), timeout=30_000
    )
    field_values = {"Scans": scans, "Store": tmp_path / "store", "Title (Optional)": TITLE}
    for label, value in (field_values | {"From (Optional)": "March"}).items():
        page.get_by_label(label, exact=True).fill(str(value))
    page.get_by_role("button", name="Submit").click()
    page.get_by_text("'March' does not match").first.wait_for()
    page.get_by_label("From (Optional)").fill("1914")
    # The validation message covers the button while the pointer hovers over it.
    page.mouse.move(0, 0)
    page.get_by_text("'March' does not match").first.wait_for(state="hidden")
    with page.expect_response(
        lambda response: response.url.endswith("/create_flow_run") and response.ok
    ) as response_info:
        page.get_by_role("button", name="Submit").click()
    run_id = response_info.value.json()["id"]
    assert wait_for_final_state(server, run_id)["name"] == "SomeUnreadable"

    for card, text in (("layout-eras", TITLE), ("layout-unreadable", "Herald-1916-03-01.jpg")):
        page.goto(f"/runs/flow-run/{run_id}?tab=Artifacts")
        page.get_by_text(card, exact=True).click()
        page.get_by_role("cell", name=text).first.wait_for()
    page.goto(f"/runs/flow-run/{run_id}?tab=Artifacts")
    page.get_by_text(f"Each era's mean page: {TITLE}").click()
    image = page.locator("img[src^='data:image/jpeg']")
    assert image.evaluate("async image => (await image.decode(), image.naturalWidth)") > 0


def test_daily_align_on_schedule_links_every_delivered_day(server):
    id = get_deployment_id(server, "daily-align")
    completed_filter = {"deployments": {"id": {"any_": [id]}}}
    completed_filter["flow_runs"] = {"state": {"name": {"any_": ["Completed"]}}}
    runs = wait_until(lambda: server.api.post("/flow_runs/filter", json=completed_filter).json())
    server.api.post(f"/deployments/{id}/pause_deployment").raise_for_status()
    assert runs[0]["auto_scheduled"]
    assert len(read_tables(server.directory / "store")["stories"]) == 3


def test_serve_port_in_use_fails_with_one_line(server):
    command = build_serve_command(server.directory, server.port)
    process = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True, timeout=60)
    assert (process.returncode, len(process.stderr.splitlines())) == (2, 1)
    assert f"Port {server.port} is taken" in process.stderr


def test_backfill_cancelled_in_ui_stops_and_leaves_no_process(server, page, tmp_path):
    run_id = start_long_backfill(server, tmp_path)
    assert len(find_processes("PREFECT__FLOW_RUN_ID", run_id)) > 2
    page.goto(f"/runs/flow-run/{run_id}")
    page.get_by_role("button", name="Open menu").first.click()
    page.get_by_role("menuitem", name="Cancel").click()
    page.get_by_role("button", name="Cancel Flow Run").click()
    assert wait_for_final_state(server, run_id)["name"] == "Cancelled"
    wait_until(lambda: not find_processes("PREFECT__FLOW_RUN_ID", run_id))
    assert get_artifacts(server, run_id)["progress-layout-decode-scans"]["data"] < 100


def test_serve_during_run_uses_only_loopback_and_sigint_leaves_no_process(server, tmp_path):
    start_long_backfill(server, tmp_path)
    hosts, home = set(), server.directory / "home"
    for process in find_processes("PREFECT_HOME", home):
        with suppress(psutil.NoSuchProcess):
            for connection in process.net_connections():
                hosts |= {end.ip for end in (connection.laddr, connection.raddr) if end}
    assert hosts == {"127.0.0.1"}
    os.killpg(server.process.pid, signal.SIGINT)
    assert server.process.wait(120) == 0
    assert find_processes("PREFECT_HOME", home) == []
