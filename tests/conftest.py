import os
import tempfile
import uuid
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

import servers
from backnumber import run_align, run_layout, train_overviews, write_overviews
from backnumber.engine.cluster.lifecycle import Cluster

# Set before any worker starts or Prefect is imported, so that nothing can reach a real service.
S3_PORT, PREFECT_PORT = servers.get_free_port(), servers.get_free_port()
PREFECT_HOME = tempfile.TemporaryDirectory()
for name in [name for name in os.environ if name.startswith(("AWS_", "PREFECT_"))]:
    del os.environ[name]
os.environ.update(servers.get_s3_environment(S3_PORT))
os.environ.update(servers.get_prefect_environment(PREFECT_HOME.name, PREFECT_PORT))


@pytest.fixture(scope="session")
def real_data_directory():
    location = os.environ.get("BACKNUMBER_TEST_DATA")
    if not location:
        pytest.skip("BACKNUMBER_TEST_DATA does not name a directory of real data")
    return Path(location).resolve()


@pytest.fixture(scope="session")
def cluster():
    with closing(Cluster(workers=2)) as shared_cluster:
        yield shared_cluster


@pytest.fixture(scope="session")
def run_layout_job(cluster):
    """`run_layout` on the shared cluster."""
    return partial(run_layout, scheduler=cluster.address)


@pytest.fixture(scope="session")
def run_align_job(cluster):
    return partial(run_align, scheduler=cluster.address)


@pytest.fixture(scope="session")
def run_train_job(cluster):
    return partial(train_overviews, scheduler=cluster.address)


@pytest.fixture(scope="session")
def run_write_job(cluster):
    return partial(write_overviews, scheduler=cluster.address)


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    import s3fs

    with servers.run_moto(tmp_path_factory.mktemp("moto"), S3_PORT):
        # Explicit, as the client connects lazily and a test may route the variable through a proxy.
        yield s3fs.S3FileSystem(
            endpoint_url=f"http://127.0.0.1:{S3_PORT}", use_listings_cache=False
        )


@pytest.fixture
def bucket(s3):
    name = f"test-{uuid.uuid4().hex}"
    s3.mkdir(name)
    return f"s3://{name}"


@pytest.fixture(params=["disk", "s3"])
def storage_root(request, tmp_path):
    """An empty directory, on disk and on S3."""
    return str(tmp_path) if request.param == "disk" else request.getfixturevalue("bucket")


@pytest.fixture(scope="session")
def prefect_server():
    with servers.run_prefect(Path(PREFECT_HOME.name), PREFECT_PORT):
        yield
        from prefect.logging.handlers import APILogWorker

        APILogWorker.drain_all()


def pytest_make_parametrize_id(val, argname):
    """Compressed bytes contain a timestamp, and xdist workers must collect identical ids."""
    return argname if isinstance(val, bytes) else None
