"""Time a backfill on S3 through the CLI and through Prefect: python -m benchmarks.backfill"""

import argparse
import io
import os
import sys
import tempfile
import time
from contextlib import contextmanager
from datetime import date
from pathlib import Path

import httpx

from backnumber.synthetic import JDG, render_page
from benchmarks.measure import measure_command
from tests import servers

FIRST_YEAR = 1890
SCANS = "s3://archive/scans"


def upload_archive(years, pages_per_year):
    import s3fs

    bucket = s3fs.S3FileSystem(skip_instance_cache=True)
    bucket.mkdir("archive")
    for year in years:
        page = io.BytesIO()
        render_page(JDG, date(year, 6, 1), 1200).save(page, "JPEG")
        for index in range(pages_per_year):
            day = date(year, index % 12 + 1, index // 12 + 1)
            bucket.pipe_file(f"{SCANS}/{year}/Herald-{day}.jpg", page.getvalue())


@contextmanager
def run_serve(directory, config):
    """The API of a `make serve`, once the flows are deployed."""
    port, log = servers.get_free_port(), directory / "serve.log"
    url = f"http://127.0.0.1:{port}"
    command = [sys.executable, "-m", "deployments.serve", "--config", config, "--port", port]
    with servers.run_server(
        [*command, "--home", directory / "home"], f"{url}/api/health", log
    ) as process:
        try:
            while url not in log.read_text() and process.poll() is None:
                time.sleep(0.2)
            with httpx.Client(base_url=f"{url}/api", timeout=60) as api:
                yield api
        finally:
            process.terminate()
            process.wait()


def time_prefect_backfill(api, first, last):
    """Seconds from submitting the form to the run's end."""
    deployment = api.get("/deployments/name/backfill/backfill").json()["id"]
    body = {"parameters": {"job": "layout", "from_date": first, "to_date": last}}
    started = time.perf_counter()
    run = api.post(f"/deployments/{deployment}/create_flow_run", json=body).json()
    while run["state_type"] in ("SCHEDULED", "PENDING", "RUNNING"):
        time.sleep(0.5)
        run = api.get(f"/flow_runs/{run['id']}").json()
    if run["state_name"] != "Completed":
        raise SystemExit(f"{run['state_name']}: {run['state']['message']}")
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--years", type=int, default=100)
    parser.add_argument("--pages-a-year", type=int, default=24, help="At most 336.")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--s3", choices=["seaweed", "moto"], default="seaweed")
    options = parser.parse_args()
    years = range(FIRST_YEAR, FIRST_YEAR + options.years)
    first, last, port = str(years[0]), str(years[-1]), servers.get_free_port()
    os.environ.update(servers.get_s3_environment(port))
    run_s3 = servers.run_moto if options.s3 == "moto" else servers.run_seaweedfs
    with tempfile.TemporaryDirectory() as name, run_s3(Path(name), port):
        upload_archive(years, options.pages_a_year)
        command = [servers.BIN_DIRECTORY / "backnumber", "backfill", "layout", SCANS]
        command += ["--out", "s3://archive/cli", "--from", first, "--to", last]
        cli = measure_command([*command, "--workers", options.workers]).seconds
        config = Path(name, "backnumber.toml")
        config.write_text(
            f'out = "s3://archive/prefect"\nworkers = {options.workers}\nscans = "{SCANS}"'
        )
        with run_serve(Path(name), config) as api:
            prefect = time_prefect_backfill(api, first, last)
    print("| Years | Pages | CLI, s | Prefect, s | Allowed: 1.2 × CLI + 20, s |")
    print("|---|---|---|---|---|")
    cells = [len(years), len(years) * options.pages_a_year]
    cells += [f"{seconds:.1f}" for seconds in (cli, prefect, 1.2 * cli + 20)]
    print("|", " | ".join(map(str, cells)), "|")


if __name__ == "__main__":
    main()
