"""The demo's invented islands: example articles, sources and subjects. The text is in TOML."""

import json
from pathlib import Path
from typing import Any, Literal

from backnumber.synthetic.files import load_toml_resource, write_if_absent


def write_overview_set(directory: Path, language: Literal["en", "ja"] = "en") -> None:
    """Write `examples/*.md`, `sources.jsonl` and `subjects.txt`, except where they exist."""
    islands = load_toml_resource(f"overviews_{language}.toml")
    for name, article in islands["examples"].items():
        write_if_absent(directory / "examples" / f"{name}.md", article.encode)
    rows = (
        _format_source(source_id, source, islands["footers"])
        for source_id, source in islands["sources"].items()
    )
    write_if_absent(directory / "sources.jsonl", "".join(rows).encode)
    write_if_absent(directory / "subjects.txt", islands["subjects"].encode)


def _format_source(source_id: str, source: dict[str, Any], footers: dict[str, str]) -> str:
    """`source_id` is "site-page". A site may end each of its pages with the same line."""
    site, page = source_id.split("-", 1)
    paragraphs = [*source["text"].splitlines(), footers.get(site)]
    row = {
        "id": source_id,
        "title": source["title"],
        "url": f"https://{site}.example.org/{page}",
        "text": "\n\n".join(filter(None, paragraphs)),
    }
    return json.dumps(row, ensure_ascii=False) + "\n"
