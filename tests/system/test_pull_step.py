"""Deploying with a git URL, for workers that have no checkout."""

import os
import shutil
import subprocess
import sys

import httpx
import pytest

from archives import read_tables, write_pages
from backnumber import InputError
from deployments.from_git import build_prefect_file
from servers import BIN_DIRECTORY, ROOT

pytestmark = pytest.mark.system

DEPLOY = [sys.executable, "-m", "deployments.from_git"]
GIT_CLONE = "prefect.deployments.steps.git_clone"
COMMIT = "0123456789" * 4
# Appended to the repository's copy of the library, to show which copy a run imports.
IMPORT_PROBE = """
with open({log!r}, "a") as _log:
    print(__file__, file=_log)
"""


def run_command(command, **options):
    return subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=180, **options
    )


def create_repository(directory, import_log):
    for name in ("flows", "tasks", "src"):
        shutil.copytree(ROOT / name, directory / name, ignore=shutil.ignore_patterns("__pycache__"))
    with (directory / "src/backnumber/__init__.py").open("a") as file:
        file.write(IMPORT_PROBE.format(log=str(import_log)))
    environment = {"PATH": os.environ["PATH"]}
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for arguments in ("init --quiet", "add .", "commit --quiet --message Initial", "tag v1"):
        subprocess.run([*git, *arguments.split()], cwd=directory, env=environment, check=True)
    return directory.as_uri()


@pytest.fixture(autouse=True)
def clear_environment(monkeypatch):
    for name in ("BACKNUMBER_CONFIG", "PYTHONPATH"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="module")
def api(prefect_server):
    from prefect.workers.process import ProcessWorker

    template = ProcessWorker.get_default_base_job_template()
    pool = {"name": "backnumber", "type": "process", "base_job_template": template}
    with httpx.Client(base_url=os.environ["PREFECT_API_URL"], timeout=60) as client:
        client.post("/work_pools/", json=pool).raise_for_status()
        yield client


def test_worker_without_checkout_clones_and_completes_layout(api, tmp_path):
    import_log, worker_directory = tmp_path / "imports.log", tmp_path / "worker"
    url = create_repository(tmp_path / "repository", import_log)
    deploy = run_command([*DEPLOY, url, "--revision", "v1"], cwd=ROOT)
    assert deploy.returncode == 0, deploy.stdout
    deployment = api.get("/deployments/name/layout/layout").json()
    assert [list(step) for step in deployment["pull_steps"]] == [[GIT_CLONE]]

    scans, store = write_pages(tmp_path / "scans"), tmp_path / "store"
    parameters = {"settings": {"scans": str(scans), "out": str(store), "workers": 1}}
    path = f"/deployments/{deployment['id']}/create_flow_run"
    run_id = api.post(path, json={"parameters": parameters}).raise_for_status().json()["id"]
    worker_directory.mkdir()
    command = [BIN_DIRECTORY / "prefect", "worker", "start", "--pool", "backnumber", "--run-once"]
    worker = run_command(command, cwd=worker_directory, env=os.environ | {"TMPDIR": tmp_path})

    assert api.get(f"/flow_runs/{run_id}").json()["state_name"] == "Completed", worker.stdout
    assert len(read_tables(store)["eras"]) == 2
    imports = import_log.read_text().splitlines()
    assert len(imports) > 1, "The flow run and its Dask worker must both import the clone"
    assert all(path.endswith("/checkout/src/backnumber/__init__.py") for path in imports)
    assert not any(map(os.path.exists, imports)), "The clone must be deleted after the run"


def test_deploy_url_with_password_fails_without_storing_or_printing_it(api):
    password = "s3cr3t-value"
    deploy = run_command([*DEPLOY, f"file://user:{password}@/backnumber.git"], cwd=ROOT)
    assert deploy.returncode != 0
    assert "credential helper" in deploy.stdout
    assert password not in deploy.stdout + api.post("/deployments/filter").text


@pytest.mark.parametrize(
    ("url", "revision", "expected"),
    [
        ("https://example.org/backnumber.git", None, {}),
        ("ssh://git@example.org:2222/backnumber.git", "main", {"branch": "main"}),
        ("git@example.org:backnumber.git", COMMIT, {"commit_sha": COMMIT}),
    ],
)
def test_build_prefect_file_url_without_credentials_clones_revision(url, revision, expected):
    arguments = {"repository": url, "clone_directory_name": "checkout"} | expected
    assert build_prefect_file(url, revision)["pull"] == [{GIT_CLONE: arguments}]


@pytest.mark.parametrize(
    "url",
    [
        "https://user:s3cr3t@example.org/backnumber.git",
        "https://user:s3cr3t/suffix@example.org/backnumber.git",
        "https://s3cr3t@example.org/backnumber.git",
        "https://example.org/backnumber.git?private_token=s3cr3t",
        "ssh://git:s3cr3t@example.org/backnumber.git",
        "git:s3cr3t@example.org:backnumber.git",
    ],
)
def test_build_prefect_file_url_with_credentials_raises_without_quoting_them(url):
    with pytest.raises(InputError, match="credential helper") as error:
        build_prefect_file(url, None)
    assert "s3cr3t" not in str(error.value)
