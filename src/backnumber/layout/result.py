"""What a layout run returns, and the queries of its results that other packages use."""

from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from backnumber.engine.result import Result
from backnumber.engine.run import Run
from backnumber.layout.saved_settings import load_analysis_options
from backnumber.layout.schemas import TABLES
from backnumber.layout.scope import Scope
from backnumber.layout.source_summary import list_titles, summarize_source
from backnumber.layout.stages.catalogue_years import get_source_entries, read_rows
from backnumber.layout.stages.title_pages import group_years_by_title, list_periods

__all__ = ["LayoutResult", "group_years_by_title", "list_periods", "load_analysis_options"]


class LayoutResult(Result):
    def __init__(self, run: Run, scope: Scope) -> None:
        super().__init__(run, TABLES)
        self.scope = scope
        # In a dry run, the number of scans that would be decoded.
        self.decoded = run.counts["decoded"]
        self.titles = list_titles(self.store.manifest, scope)
        self.file_counts, self.lost_examples = summarize_source(self.store.manifest, scope)
        self.unreadable = self.file_counts["lost"]

    @cached_property
    def pages(self) -> pa.Table:
        return self.table("pages")

    @cached_property
    def periods(self) -> pa.Table:
        return self.table("periods")

    @cached_property
    def eras(self) -> pa.Table:
        return self.table("eras")

    @cached_property
    def named_eras(self) -> pa.Table:
        """The eras of `titles`."""
        return self.eras.filter(pc.field("title").isin(pa.array(self.titles, pa.string())))

    def read_catalogue(self) -> pa.Table:
        """Return the catalogue rows in the run's scope. A dry run has them too."""
        entries = get_source_entries(self.store.manifest, self.scope.source)
        rows = read_rows(self.store.objects, entries.values())
        return rows.filter(self.scope.build_row_mask(rows))
