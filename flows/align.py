"""The align flow."""

from prefect import flow

from backnumber.align.settings import AlignSettings
from flows.overview import submit_articles
from flows.runner import job_graph
from flows.site import submit_site
from tasks import align as tasks
from tasks import overview, site
from tasks.artifacts.align import show_results
from tasks.stages import FlowPass


@flow(name="align", persist_result=False)
@job_graph(AlignSettings, show_results)
def align(run: FlowPass) -> None:
    """Link each TV story to the newspaper article on the same event, or to none."""
    files = tasks.list_files.submit(run)
    records = tasks.read_files.submit(run, wait_for=[files])
    checks = tasks.check_sources.submit(run, wait_for=[records])
    time_zones = tasks.infer_time_zones.submit(run, wait_for=[checks])
    moves = tasks.replace_moved_sources.submit(run, wait_for=[time_zones])
    correction_order = tasks.order_corrections.submit(run, wait_for=[moves])
    days = tasks.gather_days.submit(run, wait_for=[correction_order])
    redating = tasks.clear_pending_sources.submit(run, wait_for=[days])
    corrections = tasks.date_corrections.submit(run, wait_for=[redating])
    links = tasks.link_stories.submit(run, wait_for=[corrections])
    # The overview tasks run only in a store whose own news is a source of dossiers.
    news = overview.list_own_news.submit(run, wait_for=[links])
    documents = overview.read_documents.submit(run, wait_for=[news])
    articles = submit_articles(run, documents)
    day_pages = site.render_days.submit(run, wait_for=[news])
    year_pages = site.render_years.submit(run, wait_for=[day_pages])
    submit_site(
        run,
        pages=day_pages + articles.pages,
        texts=day_pages + articles.texts,
        inputs=articles.inputs,
        tables=year_pages + articles.tables,
    )
