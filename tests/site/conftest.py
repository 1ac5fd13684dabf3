import shutil

import pytest

from sites import write_store


@pytest.fixture(scope="session")
def store(tmp_path_factory, cluster):
    return write_store(tmp_path_factory.mktemp("site"), cluster)


@pytest.fixture
def store_copy(store, tmp_path):
    return shutil.copytree(store, tmp_path / "store")
