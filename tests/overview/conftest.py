import shutil

import pytest

from backnumber.synthetic import write_overview_set


@pytest.fixture(scope="session")
def trained_store(run_train_job, tmp_path_factory):
    directory = tmp_path_factory.mktemp("trained")
    write_overview_set(directory)
    run_train_job(directory / "examples", directory / "sources.jsonl", directory / "store")
    return directory / "store"


@pytest.fixture
def out(trained_store, tmp_path):
    """A store with a model that was trained on a separate copy of `islands`."""
    return shutil.copytree(trained_store, tmp_path / "store")


@pytest.fixture
def islands(tmp_path):
    write_overview_set(tmp_path / "in")
    return tuple(tmp_path / "in" / name for name in ("examples", "sources.jsonl", "subjects.txt"))
