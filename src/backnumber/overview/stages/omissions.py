"""LIST_OMISSIONS and REPORT_EXAMPLES: the examples beyond the training limit, and `inputs`."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain, repeat

import pyarrow as pa

from backnumber.engine.ingest.inputs import INPUTS, InputsSummary, report_inputs
from backnumber.engine.stage import Partition, PartitionResult, Stage, Step
from backnumber.overview import checkpoints
from backnumber.overview.schemas import (
    LIST_FILES,
    LIST_OMISSIONS,
    READ_DOCUMENTS,
    REPORT_EXAMPLES,
    TRAIN_RANKER,
    TRAININGS,
    OmissionsSummary,
)
from backnumber.overview.scope import Scope
from backnumber.overview.stages.documents import Batch, list_batches, list_blocks
from backnumber.overview.stages.training import MAX_TRAINING_EXAMPLES
from backnumber.store import Manifest, ObjectStore

_MAX_LISTED_FILES = 5


def build_stages(scope: Scope) -> list[Step]:
    upstream = (LIST_FILES, READ_DOCUMENTS, TRAIN_RANKER)
    return [
        Stage(LIST_OMISSIONS, partial(_plan_omissions, scope), upstream, "models", (TRAININGS,)),
        Stage(REPORT_EXAMPLES, _plan_report, (READ_DOCUMENTS, LIST_OMISSIONS), "tables"),
    ]


def _plan_omissions(scope: Scope, manifest: Manifest) -> Iterator[Partition[OmissionsSummary]]:
    for (model,), training in manifest.get_all(TRAININGS).items():
        entry, source = manifest.get(TRAIN_RANKER, model), training["examples"]
        if entry and entry.summary.get("examples", 0) >= MAX_TRAINING_EXAMPLES:
            batches = list_batches(manifest, ("examples", source))
            examples = entry.objects.get("examples", "")
            compute = partial(_list_omissions, model, examples, source, batches)
            yield Partition((model,), compute, in_scope=scope.is_training_model(model))


def _list_omissions(
    model: str, retained_reference: str, source: str, batches: list[Batch], objects: ObjectStore
) -> PartitionResult[OmissionsSummary]:
    retained = set(checkpoints.get_examples(objects, [retained_reference]))
    total_counts: Counter[str] = Counter()
    omitted_counts: Counter[str] = Counter()
    for batch in batches:
        # A batch from an older release has no "paths", so its examples count towards `source`.
        reference = batch.objects.get("paths")
        saved_paths = objects.get_table(reference)["path"].to_pylist() if reference else []
        paths = chain(saved_paths, repeat(source))
        for block in list_blocks(batch):
            examples = checkpoints.get_examples(objects, [block.reference])
            for example, path in zip(examples, paths, strict=False):
                total_counts[path] += 1
                omitted_counts[path] += example not in retained
    rows = [
        {
            "path": path,
            "status": "partial" if count < total_counts[path] else "skipped",
            "reason": f"model '{model}' left out {count:,} of the {total_counts[path]:,} examples "
            f"in this file, as training uses at most {len(retained):,}; give fewer to choose which",
        }
        for path, count in sorted(omitted_counts.items())
        if count
    ]
    largest = omitted_counts.most_common(_MAX_LISTED_FILES)
    summary = OmissionsSummary(
        example_count=omitted_counts.total(),
        file_count=len(rows),
        largest=[[path, count, total_counts[path]] for path, count in largest if count],
    )
    return PartitionResult(
        {"inputs": objects.put_table(pa.Table.from_pylist(rows, INPUTS))}, summary
    )


def _plan_report(manifest: Manifest) -> Iterator[Partition[InputsSummary]]:
    read_tables, omission_tables = (
        [entry.objects["inputs"] for entry in entries.values() if "inputs" in entry.objects]
        for entries in (manifest.get_all(READ_DOCUMENTS), manifest.get_all(LIST_OMISSIONS))
    )
    if read_tables:
        yield Partition(("examples",), partial(_report_examples, read_tables, omission_tables))


def _report_examples(
    read_tables: list[str], omission_tables: list[str], objects: ObjectStore
) -> PartitionResult[InputsSummary]:
    """A file's omission row replaces its row with the status "used"."""
    read_rows, omission_rows = (
        [row for reference in references for row in objects.get_table(reference).to_pylist()]
        for references in (read_tables, omission_tables)
    )
    omitted_paths = {row["path"] for row in omission_rows}
    rows = [row for row in read_rows if row["status"] != "used" or row["path"] not in omitted_paths]
    return PartitionResult(*report_inputs("examples", rows + omission_rows, objects))
