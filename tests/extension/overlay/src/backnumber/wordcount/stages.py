from collections.abc import Iterator
from functools import partial

import pyarrow as pa
from backnumber.wordcount.schemas import COUNT_WORDS, FINGERPRINTS, WORD_COUNTS, CountSummary

from backnumber.engine.run import Run
from backnumber.engine.stage import Partition, PartitionResult, Stage
from backnumber.io.filesystem.files import read_file
from backnumber.io.filesystem.listing import list_tree
from backnumber.store import Manifest, ObjectStore
from backnumber.store.publication import get_table_path


def list_files(source: str, run: Run) -> None:
    listing = list_tree(source, lambda name: True)
    run.begin_writing()
    run.commit(FINGERPRINTS.assign(listing, source))


def _plan_counts(inputs: Manifest) -> Iterator[Partition[CountSummary]]:
    for (source,), listing in inputs.get_all(FINGERPRINTS).items():
        for name, fingerprint in listing.items():
            path = f"{source}/{name}"
            yield Partition((path,), partial(_count_words, path, fingerprint))


def _count_words(
    path: str, fingerprint: str, objects: ObjectStore
) -> PartitionResult[CountSummary]:
    word_count = len(read_file(path).split())
    reference = objects.put_table(pa.table([[path], [word_count]], WORD_COUNTS))
    return PartitionResult({get_table_path("word_counts", path): reference}, {"words": word_count})


COUNT_STAGE = Stage(COUNT_WORDS, _plan_counts, upstream=(), unit="files", settings=(FINGERPRINTS,))
