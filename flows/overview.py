"""The overview flows."""

from typing import NamedTuple

from prefect import flow

from backnumber.overview.settings import TrainSettings, WriteSettings
from flows.runner import job_graph
from flows.site import submit_site
from tasks import overview as tasks
from tasks import site
from tasks.artifacts.overview import show_results
from tasks.stages import FlowPass, Futures


@flow(name="overview-train", persist_result=False)
@job_graph(TrainSettings, show_results)
def overview_train(run: FlowPass) -> None:
    """Learn a template and a ranker from example articles."""
    documents = submit_documents(run)
    articles = submit_articles(run, documents)
    submit_site(run, *articles)


@flow(name="overview-write", persist_result=False)
@job_graph(WriteSettings, show_results)
def overview_write(run: FlowPass) -> None:
    """Write a sectioned article on each subject, of cited passages from the sources."""
    documents = submit_documents(run)
    articles = submit_articles(run, documents)
    submit_site(run, *articles)


class ArticleFutures(NamedTuple):
    pages: Futures
    texts: Futures
    inputs: Futures
    tables: Futures


def submit_documents(run: FlowPass) -> Futures:
    files = tasks.list_files.submit(run)
    documents = tasks.read_documents.submit(run, wait_for=[files])
    requests = tasks.record_requests.submit(run, wait_for=[documents])
    return tasks.refresh_documents.submit(run, wait_for=[requests])


def submit_articles(run: FlowPass, documents: Futures) -> ArticleFutures:
    """Training rewrites the model's articles, and writing repairs a corrupt model."""
    index = tasks.build_index.submit(run, wait_for=[documents])
    template = tasks.learn_template.submit(run, wait_for=[documents])
    samples = tasks.extract_samples.submit(run, wait_for=[index, template])
    model = tasks.train_ranker.submit(run, wait_for=[samples])
    omissions = tasks.list_omissions.submit(run, wait_for=[model])
    inputs = tasks.report_examples.submit(run, wait_for=[omissions])
    if run.has_task(tasks.write_template_file):
        model = tasks.write_template_file.submit(run, wait_for=[inputs])
    topics = tasks.learn_topics.submit(run, wait_for=[model])
    web_pages = tasks.search_web.submit(run, wait_for=[model])
    sources = tasks.retrieve_sources.submit(run, wait_for=[web_pages])
    articles = tasks.write_articles.submit(run, wait_for=[sources, topics])
    tables = tasks.gather_articles.submit(run, wait_for=[articles])
    pages = site.render_articles.submit(run, wait_for=[articles])
    texts = site.extract_article_texts.submit(run, wait_for=[articles])
    return ArticleFutures(pages, texts, inputs + web_pages, tables)
