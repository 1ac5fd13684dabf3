import asyncio
import signal
import subprocess
import sys
import threading
from pathlib import Path

import httpx
import pytest
from tenacity import Retrying, stop_after_delay, wait_fixed

from archives import DAYS, fail_slice, read_tables, write_pages
from backnumber import InputError
from backnumber.engine.graph import Graph, GraphPass
from backnumber.layout.schemas import COMPUTE_MEANS, DETECT_ERAS, FIT_EIGENPAGES, GATHER_PAGES
from backnumber.store.publication import slugify
from backnumber.synthetic import write_news_week, write_overview_set


@pytest.fixture
def run_flow(prefect_server, cluster):
    from flows.layout import layout

    return lambda **settings: layout({"scheduler": cluster.address, **settings}, return_state=True)


@pytest.fixture
def config(prefect_server, cluster, tmp_path):
    write_pages(tmp_path / "scans")
    path = tmp_path / "backnumber.toml"
    path.write_text(f'out = "store"\nscheduler = "{cluster.address}"\n[layout]\nscans = "scans"')
    return str(path)


def query_server(method, flow_run_id):
    from prefect import get_client
    from prefect.client.schemas.filters import FlowRunFilter

    with get_client(sync_client=True) as client:
        return getattr(client, method)(flow_run_filter=FlowRunFilter(id={"any_": [flow_run_id]}))


def get_artifacts(state):
    artifacts = query_server("read_artifacts", state.state_details.flow_run_id)
    return {artifact.key: artifact.data for artifact in artifacts}


def wait_for_task_runs(state, last="store.publish_files"):
    """Task runs reach the server as events, shortly after the flow has ended."""
    for attempt in Retrying(wait=wait_fixed(0.3), stop=stop_after_delay(60)):
        with attempt:
            runs = query_server("read_task_runs", state.state_details.flow_run_id)
            started = {run.name: run for run in runs if run.start_time}
            assert last in started
            assert all(run.state.is_final() for run in started.values())
    return started


@pytest.fixture
def assert_declared_edges(monkeypatch):
    """Return a check that the edges in Prefect equal those of the last declared graph."""
    graphs, find_dependencies = [], Graph.find_dependencies
    monkeypatch.setattr(
        Graph, "find_dependencies", lambda graph: graphs.append(graph) or find_dependencies(graph)
    )

    def assert_edges(state):
        expected = {
            ref.name: {upstream.name for upstream in refs}
            for ref, refs in find_dependencies(graphs[-1]).items()
        }
        for attempt in Retrying(wait=wait_fixed(0.3), stop=stop_after_delay(30), reraise=True):
            with attempt:
                runs = wait_for_task_runs(state, last=list(expected)[-1]).values()
                assert {run.name for run in runs} == expected.keys()
        names = {run.id: run.name for run in runs}
        edges = {
            run.name: {names[upstream.id] for upstream in run.task_inputs.get("wait_for", [])}
            for run in runs
        }
        assert edges == expected
        return edges

    return assert_edges


def test_layout_flow_has_declared_edges_and_equals_direct_run(
    run_flow, run_layout_job, tmp_path, bucket, assert_declared_edges
):
    scans = write_pages(tmp_path / "scans")
    state = run_flow(scans=str(scans), out=f"{bucket}/store")
    assert (state.name, state.result()["decoded"]) == ("Completed", 12)
    edges = assert_declared_edges(state)
    assert edges["layout.fit_eigenpages"] == edges["layout.detect_eras"] == {"layout.compute_means"}
    run_layout_job(scans, tmp_path / "direct")
    assert read_tables(f"{bucket}/store") == read_tables(tmp_path / "direct")
    artifacts = get_artifacts(state)
    assert "1916-02-05" in artifacts["layout-eras"]
    assert artifacts[f"eras-{slugify('Herald')}"].startswith("data:image/jpeg")
    assert artifacts[f"trajectory-{slugify('Herald')}"].startswith("data:image/png")


def test_layout_flow_runs_independent_stages_concurrently(run_flow, tmp_path, monkeypatch):
    execute_step, barrier = GraphPass.execute_step, threading.Barrier(3, timeout=60)

    def wait_for_siblings(graph_pass, ref, *arguments):
        if ref in (GATHER_PAGES, FIT_EIGENPAGES, DETECT_ERAS):
            barrier.wait()
        execute_step(graph_pass, ref, *arguments)

    monkeypatch.setattr(GraphPass, "execute_step", wait_for_siblings)
    scans = write_pages(tmp_path / "scans", DAYS[:2])
    assert run_flow(scans=str(scans), out=str(tmp_path / "store")).name == "Completed"


def test_flow_body_with_missing_edge_fails_and_names_it(run_flow, tmp_path, monkeypatch):
    from tasks.layout import detect_eras

    submit = detect_eras.submit
    monkeypatch.setattr(detect_eras, "submit", lambda run, wait_for: submit(run))
    state = run_flow(scans=str(write_pages(tmp_path / "scans")), out=str(tmp_path / "store"))
    assert state.is_failed()
    assert "layout.compute_means, and list it in `wait_for` of layout.detect_eras" in state.message


def test_layout_flow_with_corrupt_checkpoint_repairs_it_in_another_pass(
    run_flow, run_layout_job, tmp_path
):
    scans, store = write_pages(tmp_path / "scans"), tmp_path / "store"
    entry = next(iter(run_layout_job(scans, store).store.manifest.get_all(COMPUTE_MEANS).values()))
    path = store / entry.objects["signatures"]
    path.write_bytes(bytes(path.stat().st_size))
    assert run_flow(scans=str(scans), out=str(store), eras=3).name == "Completed"
    run_layout_job(scans, tmp_path / "direct", eras=3)
    assert read_tables(store) == read_tables(tmp_path / "direct")


def test_align_flow_has_declared_edges_and_equals_direct_run(
    prefect_server, cluster, run_align_job, run_write_job, tmp_path, assert_declared_edges
):
    from flows.align import align as align_flow

    write_news_week(tmp_path)
    sources = {name: str(tmp_path / name) for name in ("newscasts", "papers")}
    settings = sources | {"out": str(tmp_path / "flow"), "scheduler": cluster.address}
    state = align_flow(settings, return_state=True)
    assert_declared_edges(state)
    run_align_job(**sources, out=tmp_path / "direct")
    assert (state.name, read_tables(tmp_path / "flow")) == (
        "Completed",
        read_tables(tmp_path / "direct"),
    )
    assert "2024-05-13" in get_artifacts(state)["align-days"]
    run_write_job(["市"], tmp_path / "flow", tmp_path / "flow")
    assert "overview.write_articles" in assert_declared_edges(
        align_flow(settings, return_state=True)
    )


def test_overview_flows_have_declared_edges_and_equal_direct_runs(
    prefect_server, cluster, run_train_job, run_write_job, tmp_path, assert_declared_edges
):
    from flows.overview import overview_train, overview_write

    write_overview_set(tmp_path)
    examples, sources, subjects = (
        str(tmp_path / name) for name in ("examples", "sources.jsonl", "subjects.txt")
    )
    common = {"sources": sources, "out": str(tmp_path / "flow"), "scheduler": cluster.address}
    for flow, settings, word in (
        (overview_train, {"examples": examples}, "Geography"),
        (overview_write, {"subjects": subjects}, "Wexholm"),
    ):
        assert flow(common | settings | {"dry_run": True}, return_state=True).name == "DryRun"
        state = flow(common | settings, return_state=True)
        assert state.name == "Completed"
        assert_declared_edges(state)
        assert word in str(get_artifacts(state))
    run_train_job(examples, sources, tmp_path / "direct")
    run_write_job(subjects, sources, tmp_path / "direct")
    assert read_tables(tmp_path / "flow") == read_tables(tmp_path / "direct")


def test_flow_with_unreadable_file_ends_as_some_unreadable(run_flow, tmp_path):
    scans = write_pages(tmp_path / "scans", DAYS[:2])
    (scans / f"Herald-{DAYS[0]}.jpg").write_bytes(b"broken")
    state = run_flow(scans=str(scans), out=str(tmp_path / "store"))
    assert (state.is_completed(), state.name) == (True, "SomeUnreadable")
    assert f"Herald-{DAYS[0]}.jpg" in get_artifacts(state)["layout-unreadable"]


def test_flow_with_unusable_input_fails_without_retry(run_flow, tmp_path):
    state = run_flow(scans=str(tmp_path / "absent"), out=str(tmp_path / "store"))
    with pytest.raises(InputError, match="no such directory") as raised:
        state.result()
    assert state.message == str(raised.value)
    runs = wait_for_task_runs(state, last="layout.build_catalogue")
    assert [run.run_count for run in runs.values()] == [1]


def test_form_with_invalid_value_names_its_label_and_ignores_empty_fields(run_flow):
    state = run_flow(scans="scans", out="store", title=" ", from_date="", to_date="1921-13")
    assert state.is_failed()
    assert state.message.startswith("To: ")
    assert "Title" not in state.message


def test_form_schema_describes_every_field_and_has_no_default():
    from backnumber.align.settings import AlignSettings
    from tasks.forms import build_form_schema

    fields = build_form_schema(AlignSettings).json_schema["properties"]
    assert (next(iter(fields)), fields.keys()) == ("out", AlignSettings.model_fields.keys())
    assert all(field["description"] and field["type"] for field in fields.values())
    assert not any("default" in field for field in fields.values())


@pytest.mark.parametrize("name", ["![a](b.png) <b>", "`` *a* `", "a\n\n# b"])
def test_escape_markdown_keeps_markup_as_text(name):
    from markdown_it import MarkdownIt

    from tasks.artifacts.images import escape_markdown

    (token,) = MarkdownIt().parse(escape_markdown(name))[1].children
    assert (token.type, token.content) == ("code_inline", " ".join(name.split()))


def test_backfill_flow_maps_slices_and_equals_single_run(config, run_layout_job, tmp_path):
    from flows.backfill import backfill

    state = backfill("layout", "1915", "1917", config=config, return_state=True)
    run_layout_job(tmp_path / "scans", tmp_path / "direct", from_date="1915", to_date="1917")
    assert (state.name, read_tables(tmp_path / "store")) == (
        "Completed",
        read_tables(tmp_path / "direct"),
    )
    runs = wait_for_task_runs(state)
    slices = [runs[f"layout.decode_scans {year}"] for year in (1915, 1916, 1917)]
    parents = {parent.id for run in slices for parent in run.task_inputs["__parents__"]}
    assert parents == {runs["layout.decode_scans"].id}


def test_backfill_flow_with_failed_slice_names_it_and_runs_later_stages(config):
    from flows.backfill import backfill

    with fail_slice("1915", RuntimeError("scripted")):
        state = backfill("layout", config=config, return_state=True)
    assert state.is_failed()
    assert "layout.decode_scans 1915" in state.message
    failed_names = [
        name for name, run in wait_for_task_runs(state).items() if run.state.is_failed()
    ]
    assert failed_names == ["layout.decode_scans 1915"]


def test_housekeeping_flow_with_corrupt_file_heals_and_lists_it(config, run_layout_job, tmp_path):
    from flows.housekeeping import housekeeping

    run_layout_job(tmp_path / "scans", tmp_path / "store")
    before = read_tables(tmp_path / "store")
    next((tmp_path / "store").glob("tables/eras/*")).write_bytes(b"cut")
    assert housekeeping(heal=False, config=config, return_state=True).is_failed()
    state = housekeeping(config=config, return_state=True)
    assert "healed 1" in state.message
    assert "tables/eras" in get_artifacts(state)["store-damage"]
    assert read_tables(tmp_path / "store") == before


def test_server_with_locked_database_retries_request():
    from starlette.requests import Request
    from starlette.responses import Response

    from deployments.server import retry_when_busy

    statuses = iter([503, 503, 201])

    async def echo(scope, receive, send):
        await Response(await Request(scope, receive).body(), next(statuses))(scope, receive, send)

    client = httpx.AsyncClient(transport=httpx.ASGITransport(retry_when_busy(echo)))
    response = asyncio.run(client.post("http://server/", content=b"form"))
    assert (response.status_code, response.content) == (201, b"form")


def test_archive_flow_runs_overviews_after_layout_and_align(prefect_server, cluster, tmp_path):
    from flows.archive import archive

    write_pages(tmp_path / "scans")
    write_news_week(tmp_path)
    (config := tmp_path / "archive.toml").write_text(
        f'out = "store"\nscheduler = "{cluster.address}"\n[layout]\nscans = "scans"\n'
        '[align]\nnewscasts = "newscasts"\npapers = "papers"\n'
        '[overview]\nsources = "store"\nsubject = ["市"]\n'
    )
    state = archive(str(config), return_state=True)
    rows = read_tables(tmp_path / "store")
    assert state.name == "Completed"
    assert all(rows[name] for name in ("eras", "links", "excerpts"))
    assert "Newscasts" in (page := (tmp_path / "store/site/index.html").read_text())
    assert "Herald" in page
    jobs = wait_for_task_runs(state, last="overview")
    upstream_ids = {upstream.id for upstream in jobs["overview"].task_inputs["wait_for"]}
    assert upstream_ids == {jobs["layout"].id, jobs["align"].id}
    assert {"layout-eras", "align-days", "overview-subjects"} <= get_artifacts(state).keys()


def test_archive_flow_with_failed_job_finishes_its_sibling_and_skips_overviews(config, tmp_path):
    from flows.archive import archive

    with Path(config).open("a") as file:
        file.write('\n[align]\npapers = "absent"\n[overview]\nsources = "store"\nsubject = ["a"]')
    state = archive(config, return_state=True)
    assert state.is_failed()
    assert "absent: nothing to read" in state.message
    rows = read_tables(tmp_path / "store")
    assert (len(rows["pages"]), rows["subjects"]) == (12, [])


def test_archive_flow_on_sigint_cancels_its_subflows_without_connection_errors(
    prefect_server, tmp_path
):
    write_pages(tmp_path / "scans")
    (config := tmp_path / "a.toml").write_text(
        'out = "store"\nworkers = 1\n[layout]\nscans = "scans"'
    )
    with subprocess.Popen(
        [sys.executable, "-c", f"from flows.archive import archive; archive({str(config)!r})"],
        cwd=Path(__file__).parents[1],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        next(line for line in process.stderr if "layout.build_catalogue" in line)
        process.send_signal(signal.SIGINT)
        log = process.stderr.read()
    assert "Flow run 'layout' - Finished in state Cancelled" in log
    assert "ConnectionRefusedError" not in log
