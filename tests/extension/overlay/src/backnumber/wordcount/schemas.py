from typing import TypedDict

import pyarrow as pa

from backnumber.store import Setting, StageRef

WORD_COUNTS = pa.schema([("path", pa.string()), ("words", pa.int64())])
TABLES = {"word_counts": WORD_COUNTS}


class CountSummary(TypedDict):
    words: int


LIST_FILES = StageRef[None]("wordcount.list_files")
COUNT_WORDS = StageRef[CountSummary]("wordcount.count_words")  # by path
FINGERPRINTS = Setting[dict[str, str]]("wordcount.fingerprints")  # by source, then by path
