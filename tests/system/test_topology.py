"""The services of infra/compose.yaml, as local processes."""

import httpx
import psutil
import pytest
import s3fs
from distributed import Client

import servers
from archives import read_tables, write_pages
from backnumber.synthetic import write_news_week, write_overview_set
from compose import Stack

pytestmark = pytest.mark.system

ARCHIVE = "s3://archive"
JOBS = {
    "layout": f"{ARCHIVE}/scans",
    "align": f"--newscasts {ARCHIVE}/newscasts --papers {ARCHIVE}/papers",
    "overview train": f"--examples {ARCHIVE}/examples --sources {ARCHIVE}/sources.jsonl",
    "overview write": f"{ARCHIVE}/subjects.txt --sources {ARCHIVE}/sources.jsonl",
}


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    directory = tmp_path_factory.mktemp("sample")
    write_pages(directory / "scans")
    write_news_week(directory)
    write_overview_set(directory)
    return directory


@pytest.fixture(scope="module")
def expected(sample, tmp_path_factory, run_layout_job, run_align_job, run_train_job, run_write_job):
    """The tables of local runs, on disk."""
    store = tmp_path_factory.mktemp("local")
    run_layout_job(sample / "scans", store)
    run_align_job(sample / "newscasts", sample / "papers", store)
    run_train_job(sample / "examples", sample / "sources.jsonl", store)
    run_write_job(sample / "subjects.txt", sample / "sources.jsonl", store)
    return normalize_tables(store, str(sample))


@pytest.fixture(scope="module")
def stack(tmp_path_factory, sample):
    with Stack(tmp_path_factory.mktemp("stack")) as stack:
        with stack.config.open("a") as config:  # so that the time of day cannot matter
            config.write('[schedule]\nalign = "off"\nlayout = "off"\noverview = "off"\n')
        stack.up()
        connect_s3(stack).put(f"{sample}/", ARCHIVE, recursive=True)
        yield stack


def connect_s3(stack, **overrides):
    keys = {"key": "backnumber", "secret": stack.secrets["S3_SECRET_KEY"]}
    endpoint = f"http://127.0.0.1:{stack.ports['8333']}"
    return s3fs.S3FileSystem(endpoint_url=endpoint, use_listings_cache=False, **keys | overrides)


def normalize_tables(store, archive):
    return {
        name: [repr(row).replace(archive, "") for row in rows]
        for name, rows in read_tables(store).items()
    }


def download_tables(stack, name, directory):
    connect_s3(stack).get(f"{ARCHIVE}/{name}/", str(directory), recursive=True)
    return normalize_tables(directory, ARCHIVE)


def count_dask_tasks(stack):
    with Client(servers.get_dask_address(stack.ports["8786"]), set_as_default=False) as client:
        return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def list_processes(stack):
    parents = [psutil.Process(process.pid) for process in stack.processes]
    return [process for parent in parents for process in (parent, *parent.children(recursive=True))]


def post_to_api(stack, path, **options):
    url = f"http://127.0.0.1:{stack.ports['4200']}/api/{path}"
    return httpx.post(url, json={}, timeout=60, trust_env=False, **options)


def test_deployment_through_pool_completes_on_dask_and_s3(stack, expected, tmp_path):
    before = count_dask_tasks(stack)
    run = ["prefect", "deployment", "run", "periodic-layout/periodic-layout", "--watch"]
    stack.run("prefect-worker", *run, "--watch-interval", "1")
    assert count_dask_tasks(stack) > before
    actual = download_tables(stack, "store", tmp_path)
    assert [actual[name] for name in ("pages", "eras")] == [expected["pages"], expected["eras"]]
    auth = ("admin", stack.secrets["PREFECT_PASSWORD"])
    [flow_run] = post_to_api(stack, "flow_runs/filter", auth=auth).json()
    assert (flow_run["state_name"], flow_run["work_pool_name"]) == ("Completed", "backnumber")
    assert not list(stack.directory.rglob("prefect.db")), "Prefect fell back to SQLite"


def test_jobs_on_separate_workers_equal_local_run(stack, expected, tmp_path):
    shared = [
        "--out",
        f"{ARCHIVE}/jobs",
        "--scheduler",
        servers.get_dask_address(stack.ports["8786"]),
    ]
    for job, arguments in JOBS.items():
        before = count_dask_tasks(stack)
        stack.run("dask-worker", "backnumber", *job.split(), *arguments.split(), *shared)
        assert count_dask_tasks(stack) > before, job
    assert all(expected[name] for name in ("eras", "links", "excerpts"))
    assert download_tables(stack, "jobs", tmp_path) == expected


def test_prepare_rerun_adds_no_deployments(stack):
    auth = ("admin", stack.secrets["PREFECT_PASSWORD"])

    def list_deployment_ids():
        return {
            deployment["id"]
            for deployment in post_to_api(stack, "deployments/filter", auth=auth).json()
        }

    before = list_deployment_ids()
    stack.run("prepare")
    assert list_deployment_ids() == before


def test_prefect_and_s3_wrong_password_is_rejected(stack):
    for auth in (None, ("admin", "wrong")):
        assert post_to_api(stack, "deployments/filter", auth=auth).status_code == 401
    for credentials in ({"secret": "wrong"}, {"anon": True, "key": None, "secret": None}):
        with pytest.raises(PermissionError):
            connect_s3(stack, **credentials).ls(ARCHIVE)


def test_prefect_ui_is_served_with_basic_auth(stack):
    with httpx.Client(
        base_url=f"http://127.0.0.1:{stack.ports['4200']}", trust_env=False
    ) as client:
        assert "<script" in client.get("/", follow_redirects=True).text
        settings = client.get("/ui-settings").json()
    assert (settings["api_url"], settings["auth"]) == ("/api", "BASIC")


def test_stack_logs_and_command_lines_contain_no_secret(stack):
    texts = [log.read_text() for log in stack.directory.glob("*/output.log")]
    texts += [" ".join(process.cmdline()) for process in list_processes(stack)]
    assert [name for name, secret in stack.secrets.items() if secret in "".join(texts)] == []


def test_stack_processes_listen_only_on_loopback(stack):
    for process in list_processes(stack):
        listening = {
            connection.laddr.ip
            for connection in process.net_connections()
            if connection.status == "LISTEN"
        }
        assert listening <= {"127.0.0.1"}, process.cmdline()


def test_stack_after_runs_app_directory_is_unchanged(stack):
    assert stack.list_app_files() == stack.initial_app_files
