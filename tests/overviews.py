"""Helpers that write the overview job's input and read its articles."""

import json

from backnumber.site import addresses


def read_rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def read_article(store, subject, extension="md", model="default"):
    return (store / "site" / addresses.get_overview_url(model, subject, f".{extension}")).read_text(
        "utf-8"
    )


def count_written_articles(result):
    return result.computed.get("overview.write_articles", 0)
