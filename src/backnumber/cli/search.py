"""`backnumber search`."""

import sys
from typing import Any

from backnumber.engine.printing import format_count, print_line
from backnumber.formats.tabular.exports import WRITERS
from backnumber.site.search.query import search
from backnumber.site.search.settings import SearchSettings

_MAX_TITLE_LENGTH = 200


def run_command(store: str, words: list[str], format: str | None, **options: Any) -> int:
    limit = SearchSettings.parse(options).limit
    # One more than asked for shows whether there are more.
    results = search(store, " ".join(words), **options | {"limit": limit + 1})
    page = results[:limit]
    if format:
        WRITERS[format](page.schema, [page], sys.stdout.buffer)
    else:
        for row in page.to_pylist():
            title = " ".join(row["title"].split())[:_MAX_TITLE_LENGTH]
            print_line("  ".join(filter(None, (row["date"], row["kind"], title))))
            print_line("".join(f"  {row[name]}\n" for name in ("passage", "page") if row[name]))
    hint = "; there are more: raise --limit, or narrow the dates" if len(results) > limit else ""
    print_line(f"{format_count(len(page), 'result')}{hint}.", sys.stderr)
    return 0
