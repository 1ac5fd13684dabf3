"""The artifacts of a layout run."""

import pyarrow as pa
import pyarrow.compute as pc

from backnumber.layout.result import LayoutResult
from backnumber.site.addresses import get_title_directory
from backnumber.store.publication import list_published, slugify
from tasks.artifacts.images import build_contact_sheet, escape_markdown, show_image
from tasks.artifacts.tables import show_table

# Images are stored in Prefect's database with every run. The site has them all.
_MAX_TITLES, _MAX_ERAS = 4, 24


def show_results(result: LayoutResult) -> None:
    eras = result.named_eras
    show_table(eras, "layout-eras", "Eras")
    if result.file_counts["unreadable"]:
        mask = (pc.field("status") == "unreadable") & (pc.field("source") == result.scope.source)
        unreadable = result.pages.filter(mask).select(["path", "reason"])
        show_table(unreadable, "layout-unreadable", "Files that could not be read")
    for title in result.titles[:_MAX_TITLES]:
        _show_images(result, title, eras.filter(pc.field("title") == title)[:_MAX_ERAS])


def _show_images(result: LayoutResult, title: str, eras: pa.Table) -> None:
    references, objects = list_published(result.store.manifest), result.store.objects
    slug, directory = slugify(title), f"site/{get_title_directory(title)}"
    means = {
        f"{era['start']} to {era['end']}": objects.get(reference)
        for era in eras.to_pylist()
        if (reference := references.get(f"{directory}/eras/{era['start']}-mean.png"))
    }
    if means:
        description = f"Each era's mean page: {escape_markdown(title)}"
        show_image(build_contact_sheet(means), "jpeg", f"eras-{slug}", description)
    if reference := references.get(f"{directory}/trajectory.png"):
        description = f"The layout's path through time: {escape_markdown(title)}"
        show_image(objects.get(reference), "png", f"trajectory-{slug}", description)
