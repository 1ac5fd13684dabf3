"""The artifacts of an overview run."""

import pyarrow as pa

from backnumber.overview.result import OverviewResult
from tasks.artifacts.tables import show_table, show_unreadable


def show_results(result: OverviewResult) -> None:
    if result.scope.is_training:
        rows = [
            {"section": heading, "also": ", ".join(synonyms[:5]), "words": words}
            for heading, synonyms, _, words in result.model["template"]
        ]
        show_table(pa.Table.from_pylist(rows), "overview-template", "The learned template")
    else:
        rows = [
            {"subject": name} | {key: row[key] for key in ("status", "words", "sources", "reason")}
            for name, row in sorted(result.outcomes.items(), key=lambda item: item[1]["status"])
        ]
        show_table(pa.Table.from_pylist(rows), "overview-subjects", "Subjects")
    show_unreadable(result, "overview-unreadable")
