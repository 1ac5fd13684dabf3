"""The result of an overview run, and the queries that other packages use."""

from functools import cached_property

import pyarrow as pa

from backnumber.engine.ingest.inputs import count_unreadable
from backnumber.engine.result import Result
from backnumber.engine.run import Run
from backnumber.overview import schemas
from backnumber.overview.algorithms.composition import is_lead
from backnumber.overview.requests import (
    REQUEST_SETTINGS,
    REQUEST_STAGES,
    ArticleRequest,
    group_requests,
    list_article_requests,
)
from backnumber.overview.scope import Scope
from backnumber.overview.stages import documents, template_files
from backnumber.overview.stages.articles import get_article_entries
from backnumber.overview.stages.search import get_retrieved_sources

__all__ = [
    "REQUEST_SETTINGS",
    "REQUEST_STAGES",
    "ArticleRequest",
    "OverviewResult",
    "get_article_entries",
    "get_retrieved_sources",
    "group_requests",
    "is_lead",
    "list_article_requests",
]


class OverviewResult(Result):
    def __init__(self, run: Run, scope: Scope) -> None:
        super().__init__(run, schemas.TABLES)
        self.scope = scope
        self.files_read = run.counts["read"]
        self.unreadable, self.unreadable_examples = count_unreadable(
            batch for ref in scope.requested_refs for batch in documents.list_batches(run.view, ref)
        )
        self.template_file = template_files.get_location(self.store, scope.model)
        model = run.view.get(schemas.TRAIN_RANKER, scope.model)
        self.model: schemas.ModelSummary = model.summary if model else {}
        omissions = run.view.get(schemas.LIST_OMISSIONS, scope.model)
        self.omitted_examples: schemas.OmissionsSummary = omissions.summary if omissions else {}
        requests = filter(scope.includes_request, list_article_requests(run.view))
        # For each subject that this run named, its row of `subjects`.
        self.outcomes = {
            name: entry.summary for name, entry in get_article_entries(run.view, requests).items()
        }

    @cached_property
    def subjects(self) -> pa.Table:
        return self.table("subjects")

    @cached_property
    def excerpts(self) -> pa.Table:
        return self.table("excerpts")

    @cached_property
    def inputs(self) -> pa.Table:
        return self.table("inputs")
