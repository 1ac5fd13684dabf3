"""The days whose newscasts are linked, and the citation of their links."""

from functools import lru_cache
from typing import NamedTuple

import pyarrow as pa

from backnumber.align.result import load_link_options
from backnumber.align.schemas import ADOPT_MODEL, GATHER_DAYS, LINK_STORIES, LinksSummary
from backnumber.site.citations import Citation, build_citation
from backnumber.store import Manifest, ManifestEntry, ObjectStore
from backnumber.store.publication import get_table_path


class LinkedDay(NamedTuple):
    day: str
    links: ManifestEntry[LinksSummary]

    def read_tables(self, objects: ObjectStore) -> tuple[pa.Table, pa.Table]:
        """Return the day's stories, and their links in the same order."""
        links_reference = self.links.objects[get_table_path("links", self.day)]
        return _read_tables(objects, self.links.summary["rows"], links_reference)

    def read_titled_links(self, objects: ObjectStore) -> pa.Table:
        stories, links = self.read_tables(objects)
        return links.append_column("title", stories["title"])


# Cached, as a day's papers page reads the links of that day and of the day before.
@lru_cache(4)
def _read_tables(objects: ObjectStore, stories: str, links: str) -> tuple[pa.Table, pa.Table]:
    return objects.get_table(stories), objects.get_table(links)


def get_linked_days(manifest: Manifest) -> dict[str, LinkedDay]:
    """Omit a day whose links are older than its stories, as after a failed backfill slice."""
    return {
        day: LinkedDay(day, links)
        for (day,), links in manifest.get_all(LINK_STORIES).items()
        if (stories := manifest.get(GATHER_DAYS, "newscasts", day))
        if links.summary.get("rows") == stories.objects["rows"]
    }


def build_link_citation(manifest: Manifest) -> Citation:
    settings = load_link_options(manifest).model_dump()
    if settings["method"] != "paper":
        settings["model"] = "fitted to own links" if manifest.get(ADOPT_MODEL) else "as shipped"
    return build_citation("align", settings)
