"""Faults on real processes. After each, at most one rerun gives a fault-free run's tables."""

import os
import random
import shutil
import signal
import subprocess
import time
from collections import namedtuple
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import psutil
import pytest
import s3fs
from matplotlib.figure import Figure

import backnumber
import servers
from archives import DAYS, read_published_files, read_tables, render_page_jpeg, write_pages
from backnumber.layout.schemas import DECODE_SCANS
from backnumber.store import StageRef, Store
from backnumber.store.run_records import list_recent_runs
from backnumber.synthetic import write_news_week, write_overview_set
from faults import (
    FAULT_MARKER,
    RESUME_MESSAGE,
    DriverProcess,
    FaultInjector,
    TcpProxy,
    mark_slow_except,
    slow,
    wait_until,
)

pytestmark = pytest.mark.system

MARKED_SCAN = f"Herald-{DAYS[7]}.jpg"
JOBS = ("layout", "align", "train", "write", "backfill")
DaskCluster = namedtuple("DaskCluster", "scheduler address add_worker")


@dataclass
class Job:
    arguments: tuple
    # The same run in this process, whose result counts the computed partitions.
    rerun: partial
    # The store that the run starts from, if any, and the store of a fault-free run.
    initial_store: Path | None
    reference_store: Path

    def create_store(self, directory):
        store = directory / "store"
        return shutil.copytree(self.initial_store, store) if self.initial_store else store

    def assert_resumes(self, store):
        initial_entries = Store(str(store), create=True).manifest.get_entries()
        computed = self.rerun(store).computed
        final_manifest = Store(str(store)).manifest
        for name, count in computed.items():
            entries = final_manifest.get_all(stage := StageRef(name))
            unfinished = [
                id for id, entry in entries.items() if initial_entries.get((stage, id)) != entry
            ]
            assert count == len(unfinished), f"{name} recomputed a committed partition"
        self.assert_equals_reference(store)

    def assert_equals_reference(self, store):
        assert read_tables(store) == read_tables(self.reference_store)
        assert backnumber.verify(store).damaged == {}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    directory = tmp_path_factory.mktemp("inputs")
    (write_pages(directory / "scans") / MARKED_SCAN).write_bytes(
        render_page_jpeg(DAYS[7]) + FAULT_MARKER
    )
    write_news_week(directory)
    write_overview_set(directory)
    (directory / "sources").mkdir()
    (directory / "sources.jsonl").rename(directory / "sources/sources.jsonl")
    figure = Figure()
    figure.text(0.1, 0.5, "The ferry sails three times a day.")
    figure.savefig(pdf := directory / "sources/timetable.pdf")
    pdf.write_bytes(pdf.read_bytes() + FAULT_MARKER)
    return directory


@pytest.fixture(scope="module")
def get_job(inputs, tmp_path_factory, run_layout_job, run_align_job, run_train_job, run_write_job):
    names = ("scans", "newscasts", "papers", "examples", "sources", "subjects.txt")
    scans, newscasts, papers, examples, sources, subjects = (inputs / name for name in names)
    commands = {
        "layout": (("layout", scans), partial(run_layout_job, scans)),
        "backfill": (("backfill", "layout", scans), partial(run_layout_job, scans)),
        "align": (
            ("align", "--newscasts", newscasts, "--papers", papers),
            partial(run_align_job, newscasts, papers),
        ),
        "train": (
            ("overview", "train", "--examples", examples, "--sources", sources),
            partial(run_train_job, examples, sources),
        ),
        "write": (
            ("overview", "write", subjects, "--sources", sources),
            partial(run_write_job, subjects, sources),
        ),
    }

    @cache
    def build_job(name):
        initial_store = build_job("train").reference_store if name == "write" else None
        job = Job(*commands[name], initial_store, tmp_path_factory.mktemp(name) / "store")
        job.rerun(job.create_store(job.reference_store.parent))
        return job

    return build_job


@pytest.fixture
def stack():
    with ExitStack() as exit_stack:
        yield exit_stack


@pytest.fixture
def injector(tmp_path_factory):
    return FaultInjector(tmp_path_factory.mktemp("faults"))


@pytest.fixture
def start_driver(stack, injector):
    def start_process(*arguments, **environment):
        driver = DriverProcess(*arguments, environment=injector.environment | environment)
        return stack.enter_context(closing(driver))

    return start_process


@pytest.fixture
def start_hung_driver(start_driver, injector):
    """A function that starts a run and returns once a decoder hangs on the marked file."""

    def start_process(*arguments, **environment):
        injector.inject_fault("hang")
        driver = start_driver(*arguments, "--decode-seconds", 600, **environment)
        driver.wait_for(injector.list_decoder_pids)
        return driver

    return start_process


def count_files(store):
    return sum(len(names) for _, _, names in os.walk(store)) if store else 0


def get_scan_entries(store):
    return Store(str(store), create=True).manifest.get_all(DECODE_SCANS)


def assert_one_line_error(driver, status, *parts):
    exit_status, lines = driver.wait_for_exit(), driver.error_lines
    assert (exit_status, len(lines)) == (status, 1), "\n".join(lines)
    assert all(str(part) in lines[0] for part in parts), lines


# Killed and interrupted processes


@pytest.mark.parametrize("seed", mark_slow_except(range(20), always=(1, 3, 4, 10)))
def test_run_driver_killed_resumes_without_recomputation_or_orphans(
    get_job, start_driver, tmp_path, seed
):
    job = get_job(JOBS[seed % len(JOBS)])
    store = job.create_store(tmp_path)
    # Progress is the number of files written. Each job is killed once in each quarter of its work.
    fraction = (seed // len(JOBS) + random.Random(seed).random()) / 4
    min_count, max_count = count_files(job.initial_store) + 1, count_files(job.reference_store) - 12
    driver = start_driver(*job.arguments, "--out", store, "--workers", 2)
    driver.wait_for(lambda: count_files(store) >= min_count + fraction * (max_count - min_count))
    driver.process.kill()
    driver.wait_for_exit()
    job.assert_resumes(store)


@slow
def test_run_driver_killed_terminates_hung_decoder(get_job, start_hung_driver, tmp_path):
    driver = start_hung_driver(*get_job("layout").arguments, "--out", tmp_path, "--workers", 2)
    driver.wait_for(lambda: get_scan_entries(tmp_path))
    driver.process.kill()
    driver.wait_for_exit()
    get_job("layout").assert_resumes(tmp_path)


def test_run_worker_killed_completes(get_job, start_hung_driver, injector, tmp_path):
    driver = start_hung_driver(*get_job("layout").arguments, "--out", tmp_path, "--workers", 2)
    psutil.Process(injector.list_decoder_pids()[0]).parent().kill()
    injector.release_decoders()
    assert (driver.wait_for_exit(), driver.error_lines) == (0, [])
    get_job("layout").assert_equals_reference(tmp_path)


@pytest.mark.parametrize("name", mark_slow_except(["layout", "backfill"], always=["backfill"]))
def test_run_sigint_during_hung_decode_prints_resume_message(
    get_job, start_hung_driver, tmp_path, name
):
    driver = start_hung_driver(*get_job(name).arguments, "--out", tmp_path, "--workers", 2)
    driver.wait_for(lambda: get_scan_entries(tmp_path))
    driver.send_sigint()
    assert_one_line_error(driver, 130, RESUME_MESSAGE)
    assert list_recent_runs(Store(str(tmp_path)))[-1].state == "interrupted"
    get_job(name).assert_resumes(tmp_path)


@pytest.mark.parametrize("milestone", ["pydantic", "pyarrow", "a worker"])
def test_run_sigint_during_startup_prints_resume_message(
    get_job, start_driver, tmp_path, milestone
):
    driver = start_driver(*get_job("layout").arguments, "--out", tmp_path, "--workers", 2)
    process = psutil.Process(driver.process.pid)

    def has_reached_milestone():
        if milestone == "a worker":
            return any("popen_loky" in str(item.cmdline()) for item in process.children())
        return any(milestone in item.path for item in process.memory_maps())

    driver.wait_for(has_reached_milestone)
    time.sleep(0.2 if milestone == "a worker" else 0)
    driver.send_sigint()
    assert_one_line_error(driver, 130, RESUME_MESSAGE)


# Files that break a decoder


@pytest.mark.parametrize(
    ("name", "fault", "reason"),
    [
        ("layout", "crash", "crashes the decoder"),
        pytest.param("layout", "hang", "took over 4 seconds", marks=slow),
        pytest.param("train", "crash", "crashes the decoder", marks=slow),
        ("train", "hang", "took over 4 seconds"),
    ],
)
def test_run_decoder_crash_or_hang_marks_only_that_file_unreadable(
    get_job, start_driver, injector, tmp_path, name, fault, reason
):
    injector.inject_fault(fault)
    driver = start_driver(
        *get_job(name).arguments, "--out", tmp_path, "--workers", 2, "--decode-seconds", 4
    )
    assert driver.wait_for_exit() == 3
    rows = read_tables(tmp_path)["pages" if name == "layout" else "inputs"]
    (unreadable_row,) = (row for row in rows if row["status"] == "unreadable")
    assert FAULT_MARKER in Path(unreadable_row["path"]).read_bytes()
    assert reason in unreadable_row["reason"]
    assert get_job(name).rerun(tmp_path).computed == {}
    get_job(name).rerun(tmp_path, retry_unreadable=True)
    get_job(name).assert_equals_reference(tmp_path)


@slow
def test_run_suspended_beyond_decode_timeout_marks_no_file_unreadable(
    get_job, start_driver, injector, tmp_path
):
    injector.inject_fault("hang")
    driver = start_driver(*get_job("layout").arguments, "--out", tmp_path, "--decode-seconds", 8)
    driver.wait_for(injector.list_decoder_pids)
    os.killpg(driver.process.pid, signal.SIGSTOP)
    time.sleep(10)
    injector.release_decoders()
    os.killpg(driver.process.pid, signal.SIGCONT)
    assert driver.wait_for_exit() == 0
    get_job("layout").assert_equals_reference(tmp_path)


@slow
def test_run_broken_install_marks_no_file_unreadable(get_job, start_driver, injector, tmp_path):
    injector.inject_fault("uninstall")
    driver = start_driver(*get_job("layout").arguments, "--out", tmp_path)
    assert_one_line_error(driver, 1, "libcodec", "install")
    get_job("layout").assert_resumes(tmp_path)


# S3


@pytest.fixture
def proxy(s3, stack):
    """A proxy to S3, and the environment that routes a driver through it."""
    port = servers.get_free_port()
    tcp_proxy = TcpProxy(port, int(os.environ["AWS_ENDPOINT_URL"].rpartition(":")[2]))
    stack.callback(tcp_proxy.disconnect)
    return tcp_proxy, servers.get_s3_environment(port)


@pytest.mark.parametrize(
    "subcommand", mark_slow_except(["layout", "backfill layout"], always=["layout"])
)
def test_run_s3_outage_of_30_seconds_completes(
    inputs, s3, bucket, proxy, start_hung_driver, injector, run_layout_job, subcommand
):
    s3.put(str(inputs / "scans"), scans := f"{bucket}/scans", recursive=True)
    options = (scans, "--out", f"{bucket}/store", "--workers", 2)
    driver = start_hung_driver(*subcommand.split(), *options, **proxy[1])
    proxy[0].disconnect()
    reconnect_time = time.monotonic() + 30
    injector.release_decoders()
    run_layout_job(scans, f"{bucket}/reference")
    time.sleep(max(0, reconnect_time - time.monotonic()))
    proxy[0].connect()
    assert (driver.wait_for_exit(), driver.error_lines) == (0, [])
    assert read_tables(f"{bucket}/store") == read_tables(f"{bucket}/reference")


@slow
@pytest.mark.parametrize("name", ["backfill", "align", "train"])
def test_run_intermittent_s3_outages_completes(get_job, s3, bucket, proxy, start_driver, name):
    driver = start_driver(*get_job(name).arguments, "--out", bucket, "--workers", 2, **proxy[1])
    driver.wait_for(lambda: s3.ls(bucket))
    generator = random.Random(name)
    while driver.process.poll() is None:
        proxy[0].disconnect()
        time.sleep(generator.uniform(0, 0.5))
        proxy[0].connect()
        time.sleep(generator.uniform(0.5, 1.5))
    assert (driver.wait_for_exit(), driver.error_lines) == (0, [])
    get_job(name).assert_equals_reference(bucket)


@pytest.mark.parametrize("name", mark_slow_except(["layout", "backfill"], always=["layout"]))
def test_run_sigint_during_s3_outage_exits_without_waiting(
    get_job, bucket, proxy, start_hung_driver, injector, name
):
    driver = start_hung_driver(
        *get_job(name).arguments, "--out", bucket, "--workers", 2, **proxy[1]
    )
    proxy[0].disconnect()
    injector.release_decoders()
    time.sleep(2)
    driver.send_sigint()
    assert_one_line_error(driver, 130, RESUME_MESSAGE)
    get_job(name).assert_resumes(bucket)


def test_run_wrong_credentials_or_missing_bucket_names_cause(
    get_job, start_driver, stack, tmp_path
):
    port = servers.get_free_port()
    environment = servers.get_s3_environment(port)
    # SeaweedFS makes an identity of the keys in its environment.
    stack.enter_context(servers.run_seaweedfs(tmp_path, port))
    filesystem = s3fs.S3FileSystem(endpoint_url=environment["AWS_ENDPOINT_URL"])
    filesystem.mkdir("archive")
    filesystem.pipe_file("archive/store/backnumber.json", marker := b'{"format": 1}')
    store, wrong_key = "s3://archive/store", "n0t-the-s3cret"
    for name in ("AWS_SECRET_ACCESS_KEY", "AWS_ACCESS_KEY_ID"):
        driver = start_driver(
            *get_job("layout").arguments, "--out", store, **environment | {name: wrong_key}
        )
        assert_one_line_error(driver, 1, store, "credentials")
        assert wrong_key not in driver.error_lines[0]
    driver = start_driver("layout", "s3://archiv/scans", "--out", store, **environment)
    assert_one_line_error(driver, 2, "s3://archiv/scans")
    driver = start_driver(*get_job("layout").arguments, "--out", "s3://archiv/store", **environment)
    assert_one_line_error(driver, 1, "s3://archiv", "bucket does not exist")
    assert filesystem.ls("") == ["archive"]
    assert filesystem.cat_file("archive/store/backnumber.json") == marker


# Disks


@pytest.fixture
def remount_disk(tmp_path):
    """A small file system, and a function that remounts it with other options."""

    def mount(options):
        return subprocess.run(["mount", "-t", "tmpfs", "-o", options, "faults", tmp_path])

    if not shutil.which("mount") or mount("size=32m").returncode:
        pytest.skip("this user cannot mount a tmpfs")
    yield lambda options: mount(f"remount,{options}").check_returncode()
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


@pytest.mark.parametrize(
    ("name", "free_kb", "cause"),
    [
        ("layout", None, "Read-only file system"),
        pytest.param("layout", 0, "No space left", marks=slow),
        pytest.param("layout", 400, "No space left", marks=slow),
        ("backfill", 100, "No space left"),
        pytest.param("align", 60, "No space left", marks=slow),
    ],
)
def test_run_read_only_or_full_disk_keeps_earlier_results(
    get_job, remount_disk, start_driver, tmp_path, name, free_kb, cause
):
    get_job(name).rerun(tmp_path, to_date="2024-05-14" if name == "align" else "1914")
    expected_files = read_published_files(tmp_path)
    used_kb = shutil.disk_usage(tmp_path).used // 1024
    remount_disk("ro" if free_kb is None else f"size={used_kb + free_kb}k")
    driver = start_driver(*get_job(name).arguments, "--out", tmp_path, "--workers", 2)
    assert_one_line_error(driver, 1, tmp_path, cause)
    assert read_published_files(tmp_path) == expected_files
    remount_disk("rw,size=32m")
    get_job(name).assert_resumes(tmp_path)


@pytest.mark.parametrize("fault", mark_slow_except(["truncated", "deleted"], always=["truncated"]))
def test_run_killed_with_lost_checkpoint_and_commit_resumes(
    get_job, start_hung_driver, start_driver, tmp_path, fault
):
    job = get_job("layout")
    driver = start_hung_driver(*job.arguments, "--out", tmp_path, "--workers", 2)
    driver.wait_for(lambda: get_scan_entries(tmp_path))
    driver.process.kill()
    driver.wait_for_exit()
    committed_entries = list(get_scan_entries(tmp_path).values())
    for file in (
        tmp_path / committed_entries[0].objects["scans"],
        min(tmp_path.glob("manifests/*")),
    ):
        os.truncate(file, 20) if fault == "truncated" else file.unlink()
    assert job.rerun(tmp_path).decoded == len(DAYS) - len(committed_entries) + 1
    job.assert_equals_reference(tmp_path)


# Concurrent runs


@pytest.mark.parametrize(
    ("to_date", "from_date"), [("1917", "1917"), pytest.param("1916", "1917", marks=slow)]
)
def test_run_during_backfill_completes(
    get_job, start_hung_driver, start_driver, injector, tmp_path, to_date, from_date
):
    options = ("--out", tmp_path, "--workers", 2)
    backfill = start_hung_driver(*get_job("backfill").arguments, *options, "--to", to_date)
    nightly = start_driver(*get_job("layout").arguments, *options, "--from", from_date)
    assert nightly.wait_for_exit() == 0
    injector.release_decoders()
    assert backfill.wait_for_exit() == 0
    get_job("layout").assert_equals_reference(tmp_path)


@pytest.mark.parametrize(
    "dates", mark_slow_except(["1915 1916", "1916 1915", "1917 1914"], ["1916 1915"])
)
def test_run_concurrent_with_backfill_and_gc_completes(
    get_job, start_driver, cluster, tmp_path, dates
):
    to_date, from_date = dates.split()
    for earlier_date in ("1914-06", "1914"):
        get_job("layout").rerun(tmp_path, to_date=earlier_date)
    options = ("--out", tmp_path, "--scheduler", cluster.address)
    runs = [
        start_driver(*get_job("backfill").arguments, *options, "--to", to_date),
        start_driver(*get_job("layout").arguments, *options, "--from", from_date),
    ]
    wait_until(lambda: len(list(tmp_path.glob("runs/*"))) > 2)
    deleted_count = 0
    while any(run.process.poll() is None for run in runs):
        deleted_count += backnumber.collect_garbage(tmp_path, scheduler=cluster.address).deleted
        time.sleep(0.1)
    assert deleted_count
    assert [(run.wait_for_exit(), run.error_lines) for run in runs] == [(0, []), (0, [])]
    get_job("layout").assert_equals_reference(tmp_path)


# External clusters


@pytest.fixture
def dask_cluster(stack, injector, tmp_path_factory):
    """A scheduler, its address, and a function that adds a worker."""
    directory, port = tmp_path_factory.mktemp("dask"), servers.get_free_port()
    scheduler = stack.enter_context(servers.run_dask_scheduler(directory, port))

    def add_worker(**environment):
        worker = servers.run_dask_worker(directory, port, injector.environment | environment)
        return stack.enter_context(worker)

    return DaskCluster(scheduler, servers.get_dask_address(port), add_worker)


@pytest.mark.parametrize("name", mark_slow_except(["layout", "backfill"], always=["backfill"]))
def test_run_scheduler_killed_fails_with_one_line(
    get_job, dask_cluster, start_hung_driver, injector, tmp_path, name
):
    scheduler, address, add_worker = dask_cluster
    worker = add_worker()
    driver = start_hung_driver(*get_job(name).arguments, "--out", tmp_path, "--scheduler", address)
    scheduler.kill()
    injector.release_decoders()
    assert_one_line_error(driver, 1, address, "same command")
    worker.wait(200)
    wait_until(lambda: not any(map(is_process_alive, injector.list_decoder_pids())))
    get_job(name).assert_resumes(tmp_path)


def is_process_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@slow
def test_run_last_worker_killed_fails_with_one_line(
    get_job, dask_cluster, start_hung_driver, tmp_path
):
    _, address, add_worker = dask_cluster
    worker = add_worker()
    driver = start_hung_driver(
        *get_job("layout").arguments, "--out", tmp_path, "--scheduler", address
    )
    os.killpg(worker.pid, signal.SIGKILL)
    assert_one_line_error(driver, 1, address, "no workers")
    get_job("layout").assert_resumes(tmp_path)


@slow
def test_run_scheduler_without_workers_is_refused(get_job, dask_cluster, start_driver, tmp_path):
    driver = start_driver(
        *get_job("layout").arguments, "--out", tmp_path, "--scheduler", dask_cluster.address
    )
    assert_one_line_error(driver, 1, dask_cluster.address, "no workers")
    assert list(tmp_path.iterdir()) == []


def test_run_worker_with_different_code_is_refused(get_job, dask_cluster, start_driver, tmp_path):
    modified_package = shutil.copytree(
        Path(backnumber.__file__).parent, tmp_path / "other/backnumber"
    )
    (modified_package / "patch.py").write_text("PATCHED = True\n")
    dask_cluster.add_worker(PYTHONPATH=str(modified_package.parent))
    driver = start_driver(
        *get_job("layout").arguments,
        "--out",
        tmp_path / "store",
        "--scheduler",
        dask_cluster.address,
    )
    assert_one_line_error(driver, 2, "Backnumber's code", "same versions")
    assert not (tmp_path / "store").exists()


def test_run_location_invisible_to_workers_is_refused(
    inputs, dask_cluster, s3, bucket, start_driver, stack, tmp_path
):
    stack.enter_context(servers.run_moto(tmp_path, port := servers.get_free_port()))
    dask_cluster.add_worker(**servers.get_s3_environment(port))
    s3.put(str(inputs / "scans"), f"{bucket}/scans", recursive=True)
    for scans, store, invisible_location in (
        (f"{bucket}/scans", tmp_path / "store", f"{bucket}/scans"),
        (inputs / "scans", f"{bucket}/store", f"the store {bucket}/store"),
    ):
        driver = start_driver("layout", scans, "--out", store, "--scheduler", dask_cluster.address)
        assert_one_line_error(driver, 2, f"cannot see {invisible_location}", "same endpoint")
        assert Store(str(store), create=True).manifest.get_entries() == {}
