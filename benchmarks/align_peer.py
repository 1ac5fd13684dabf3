"""The usual alternative to `backnumber align`: trafilatura, fugashi and bm25s.

python -m benchmarks.align_peer FOLDER WORKERS OUT writes each story's best article and score.
"""

import csv
import json
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta
from functools import cache
from pathlib import Path

import bm25s
import fugashi
import trafilatura

get_tagger = cache(fugashi.Tagger)


def extract_nouns(text):
    # feature_raw is fugashi's fastest way to the part of speech.
    return [node.surface for node in get_tagger()(text) if node.feature_raw.startswith("名詞")]


def extract_page_nouns(path):
    # Given bytes, trafilatura guesses the encoding and garbles some Shift_JIS pages.
    content = path.read_bytes()
    declared = re.search(rb'charset="?([\w-]+)', content[:1024])
    return extract_nouns(trafilatura.extract(content.decode(declared[1].decode())) or "")


def link_day(newscast):
    """Evening newscasts' windows do not overlap, so each page is read once."""
    day, papers = date.fromisoformat(newscast.stem), newscast.parents[1] / "papers"
    editions = (f"{day:%Y/%m/%d}/evening", f"{day + timedelta(1):%Y/%m/%d}/morning")
    paths = [path for edition in editions for path in sorted((papers / edition).glob("*.html"))]
    index = bm25s.BM25()
    index.index([extract_page_nouns(path) for path in paths], show_progress=False)
    with newscast.open(encoding="utf-8", newline="") as file:
        stories = list(csv.DictReader(file))
    queries = [extract_nouns(f"{story['title']}\n{story['telops']}") for story in stories]
    best, scores = index.retrieve(queries, k=1, show_progress=False)
    return [
        {
            "date": story["date"],
            "story_id": story["id"],
            "article_id": paths[indices[0]].relative_to(papers).with_suffix("").as_posix(),
            "score": float(score[0]),
        }
        for story, indices, score in zip(stories, best, scores, strict=True)
    ]


def main(directory, workers, out):
    with ProcessPoolExecutor(int(workers)) as pool:
        days = pool.map(link_day, sorted(Path(directory).glob("newscasts/*.csv")))
        Path(out).write_text("".join(json.dumps(link) + "\n" for day in days for link in day))


if __name__ == "__main__":
    main(*sys.argv[1:])
