"""The end of every job's graph: the pages that span the store, and publishing."""

from tasks import site
from tasks.stages import FlowPass, Futures


def submit_site(
    run: FlowPass, pages: Futures, texts: Futures, inputs: Futures, tables: Futures
) -> None:
    """Wait for the job's pages, its text to search, its input statuses and its other tables."""
    search_index = site.build_search_index.submit(run, wait_for=[texts])
    unreadable = site.list_unreadable.submit(run, wait_for=[inputs])
    sections = site.render_sections.submit(run, wait_for=[pages, search_index])
    home = site.render_home.submit(run, wait_for=[sections, unreadable, tables])
    site.publish_files.submit(run, wait_for=[home])
