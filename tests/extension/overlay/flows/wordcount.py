from backnumber.wordcount.settings import WordCountSettings
from prefect import flow

from flows.runner import job_graph
from flows.site import submit_site
from tasks import wordcount as tasks
from tasks.stages import FlowPass


@flow(name="wordcount", persist_result=False)
@job_graph(WordCountSettings)
def wordcount(run: FlowPass) -> None:
    """Count the words of text files."""
    files = tasks.list_files.submit(run)
    counts = tasks.count_words.submit(run, wait_for=[files])
    submit_site(run, pages=files, texts=files, inputs=files, tables=counts)
