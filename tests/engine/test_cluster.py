from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import pytest

from backnumber.engine.cluster.lifecycle import Cluster
from backnumber.errors import BacknumberError


def test_cluster_first_use_from_several_threads_starts_one_cluster():
    barrier = Barrier(4)

    def connect(index):
        barrier.wait()
        address = cluster.address if index % 2 else cluster.client.scheduler.address
        return address, cluster.client

    with closing(Cluster(workers=1)) as cluster, ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(connect, range(4)))) == 1
        assert cluster.client.submit(len, "ab").result() == 2


def test_cluster_first_use_after_close_starts_no_workers():
    cluster = Cluster(workers=1)
    cluster.close()
    with pytest.raises(BacknumberError, match="closed"):
        cluster.require_alive()
    assert not cluster.is_in_use


def test_cluster_with_scheduler_first_use_after_close_keeps_no_connection(cluster):
    closed_cluster = Cluster(scheduler=cluster.address)
    closed_cluster.close()
    with pytest.raises(BacknumberError, match="closed"):
        closed_cluster.require_alive()
    assert not closed_cluster.is_in_use
