import json
from collections import Counter

from generators.overview_collection import write_overview_collection


def test_write_overview_collection_rerun_is_identical_with_five_sources_per_subject(tmp_path):
    for name in "ab":
        write_overview_collection(tmp_path / name, subjects=30, sources=10_050, examples=4)
    directory = tmp_path / "a"
    files = [file.read_text() for file in sorted((directory / "sources").iterdir())]
    assert [text.count("\n") for text in files] == [10_000, 50]
    assert files[1] == (tmp_path / "b/sources/0001.jsonl").read_text()
    titles = Counter(json.loads(line)["title"] for text in files for line in text.splitlines())
    examples = map(json.loads, (directory / "examples.jsonl").read_text().splitlines())
    names = {
        *(directory / "subjects.txt").read_text().split(),
        *(example["title"] for example in examples),
    }
    assert [titles[name] for name in names] == [5] * 34
