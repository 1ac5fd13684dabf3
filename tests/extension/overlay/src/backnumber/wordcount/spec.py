from functools import partial

from backnumber.wordcount.schemas import COUNT_WORDS, FINGERPRINTS, LIST_FILES, TABLES
from backnumber.wordcount.settings import SETTINGS_MODELS, WordCountSettings
from backnumber.wordcount.stages import COUNT_STAGE, list_files

from backnumber.engine.graph import Graph
from backnumber.engine.job import JobSpec, RunPlan
from backnumber.engine.printing import print_line
from backnumber.engine.result import Result
from backnumber.engine.stage import DriverStep
from backnumber.io.filesystem.locations import make_absolute
from backnumber.store import Store


def _plan_run(settings: WordCountSettings, store: Store) -> RunPlan[Result]:
    listing = DriverStep(LIST_FILES, partial(list_files, make_absolute(settings.texts)))
    return RunPlan(Graph([listing], [COUNT_STAGE]), settings, partial(Result, schemas=TABLES))


def _print_total(store: Store) -> None:
    entries = store.manifest.get_all(COUNT_WORDS).values()
    print_line(f"Words: {sum(entry.summary.get('words', 0) for entry in entries)}")


SPEC = JobSpec(
    name="wordcount",
    settings_models=SETTINGS_MODELS,
    tables=TABLES,
    plan_run=_plan_run,
    plan_rebuild=lambda store, removed_source: [COUNT_STAGE],
    list_sources=lambda manifest: [source for (source,) in manifest.get_all(FINGERPRINTS)],
    list_unreadable_tables=lambda manifest: [],
    source_sections=[FINGERPRINTS],
    remove_source=lambda source, run: run.commit(FINGERPRINTS.assign(None, source)),
    print_result=lambda result: _print_total(result.store),
    print_status=_print_total,
)
