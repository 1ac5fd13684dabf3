"""The layout flow."""

from prefect import flow

from backnumber.layout.settings import LayoutSettings
from flows.runner import job_graph
from flows.site import submit_site
from tasks import layout as tasks
from tasks import site
from tasks.artifacts.layout import show_results
from tasks.stages import FlowPass


@flow(name="layout", persist_result=False)
@job_graph(LayoutSettings, show_results)
def layout(run: FlowPass) -> None:
    """Find mean pages, eigenpages and dated layout eras in page scans."""
    catalogue = tasks.build_catalogue.submit(run)
    thumbnails = tasks.decode_scans.submit(run, wait_for=[catalogue])
    means = tasks.compute_means.submit(run, wait_for=[thumbnails])
    pages = tasks.gather_pages.submit(run, wait_for=[means])
    eigenpages = tasks.fit_eigenpages.submit(run, wait_for=[means])
    eras = tasks.detect_eras.submit(run, wait_for=[means])
    era_means = tasks.compute_era_means.submit(run, wait_for=[eras])
    outliers = tasks.detect_outliers.submit(run, wait_for=[eras])
    titles = site.render_titles.submit(run, wait_for=[pages, eigenpages, era_means, outliers])
    comparison = site.render_comparison.submit(run, wait_for=[titles])
    submit_site(run, pages=comparison, texts=catalogue, inputs=pages, tables=[])
