"""What every job's run returns."""

from collections.abc import Mapping

import pyarrow as pa

from backnumber.engine.run import Run
from backnumber.store.publication import read_table


class Result:
    """The counters of a run, and the whole store's tables, which are read on first use."""

    def __init__(self, run: Run, schemas: Mapping[str, pa.Schema]) -> None:
        self.store = run.store
        self.run_id = run.record.id
        self.site = f"{run.store.root}/site/index.html"
        # Partitions by stage name; in a dry run, those that would be computed.
        self.computed = dict(run.computed)
        self.counts = dict(run.counts)
        # The number of required files and rows that could not be read.
        self.unreadable = 0
        self._schemas = schemas

    def table(self, name: str) -> pa.Table:
        return read_table(self.store, name, self._schemas[name])
