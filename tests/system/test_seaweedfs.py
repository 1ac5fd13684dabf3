import os
import subprocess

import pytest
import s3fs

import servers
from archives import DAYS, build_command, render_page_jpeg, run_cli

pytestmark = pytest.mark.system


def test_layout_concurrent_runs_on_seaweedfs_both_commit(tmp_path):
    port = servers.get_free_port()
    environment = os.environ | servers.get_s3_environment(port)
    with servers.run_seaweedfs(tmp_path, port):
        filesystem = s3fs.S3FileSystem(endpoint_url=environment["AWS_ENDPOINT_URL"])
        filesystem.mkdir("archive")
        for index, day in enumerate(DAYS):
            filesystem.pipe_file(
                f"archive/{'ab'[index % 2]}/Herald-{day}.jpg", render_page_jpeg(day)
            )
        runs = [
            subprocess.Popen(
                build_command("layout", f"s3://archive/{name}", "--out", "s3://archive/store"),
                env=environment,
            )
            for name in "ab"
        ]
        assert [run.wait(300) for run in runs] == [0, 0]
        eras = run_cli("export", "s3://archive/store", "eras", env=environment).stdout
    assert [line.split(",")[1:5] for line in eras.splitlines()[1:]] == [
        ["1914-02-05", "1915-10-05", "6", "6"],
        ["1916-02-05", "1917-10-05", "6", "4"],
    ]
