"""After any sequence of operations, in any job, a store's tables equal those of a fresh run."""

import os
from random import Random

import pytest

from archives import read_published_files, read_tables
from backnumber import verify
from histories import KINDS, SUBDIRECTORIES, History

_OPERATION_COUNT = 12


def read_site(store):
    return {
        path: data for path, data in read_published_files(store).items() if path.parts[0] == "site"
    }


@pytest.mark.parametrize("seed", range(int(os.environ.get("BACKNUMBER_HISTORIES", "5"))))
def test_store_after_random_history_equals_fresh_store(cluster, tmp_path, seed):
    random = Random(seed)
    history = History(tmp_path, random, cluster.address)
    for kind in KINDS:
        first_location = history.sources[kind] / random.choice(["", *SUBDIRECTORIES])
        history.run_job(kind, first_location, history.store)
    history.write_dossiers(history.store)
    for _ in range(_OPERATION_COUNT):
        history.apply_random_operation()
    fresh_store = history.finish()

    expected_tables = read_tables(fresh_store)
    assert all(expected_tables[name] for name in ("eras", "links", "excerpts"))
    for name, rows in read_tables(history.store).items():
        assert rows == expected_tables[name], (name, history.log)
    assert read_site(history.store) == read_site(fresh_store), history.log
    assert not verify(history.store).damaged
