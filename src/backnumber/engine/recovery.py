"""Executing a run to its end, through corrupt objects, overlapping runs and interruptions."""

import logging
from contextlib import suppress
from threading import Thread

from backnumber.engine.backfill import require_all_slices
from backnumber.engine.graph import Graph, GraphPass, PassRunner, execute_in_order
from backnumber.engine.run import Run
from backnumber.engine.stage import DriverStep
from backnumber.errors import BacknumberError, CorruptObjectError, StorageError
from backnumber.store import Setting, StageRef
from backnumber.store.inspection import find_missing_objects
from backnumber.store.publication import publish_files

logger = logging.getLogger(__name__)

PUBLISH_FILES = StageRef[None]("store.publish_files")
_LAST_COMPLETED_RUN = Setting[str]("store.last_completed_run")
# An interrupted run ends promptly, also during an outage.
_SAVE_TIMEOUT_SECONDS = 1.2


def execute_graph(graph: Graph, run: Run, run_pass: PassRunner = execute_in_order) -> None:
    """Execute `graph`, publish the tables and the site, and save the run's record."""
    logger.info("Run %s of %s started on %s", run.record.id, run.record.job, run.store.root)
    if not run.store.dry_run:
        graph = Graph(graph.ingest, [*graph.derive, DriverStep(PUBLISH_FILES, _publish_files)])
    try:
        run.require_visible_sources()
        _execute_with_repairs(graph, run, run_pass)
        require_all_slices(run)
    except Exception as error:
        # During an outage the record stays "unfinished", which avoids a second retry timeout.
        if not isinstance(error, StorageError) or isinstance(error, CorruptObjectError):
            with suppress(StorageError):
                run.finish_record("failed")
        if run.cluster.is_in_use and not isinstance(error, BacknumberError):
            run.cluster.require_alive()  # its loss may be the cause
        raise
    except BaseException:
        run.stop_event.set()
        saving_thread = Thread(target=_save_interrupted_run, args=[run], daemon=True)
        saving_thread.start()
        saving_thread.join(_SAVE_TIMEOUT_SECONDS)
        raise
    else:
        run.finish_record("done")
    finally:
        run.cluster.close()


def _execute_with_repairs(graph: Graph, run: Run, run_pass: PassRunner) -> None:
    """Start again after each corrupt object. One that keeps its size shows only when it is read."""
    seen_references: set[str] = set()
    while True:
        try:
            return _execute_passes(graph, run, run_pass)
        except CorruptObjectError as error:
            if error.reference in seen_references or run.store.dry_run:
                raise
            logger.info("Recomputing the corrupt object %s", error.reference)
            seen_references.add(error.reference)
            run.corrupt_objects.add(error.reference)
            # Another run may have replaced the object, and `gc` may have deleted it.
            run.store.refresh()
            run.view = run.store.manifest


def _execute_passes(graph: Graph, run: Run, run_pass: PassRunner) -> None:
    while True:
        if not run.store.dry_run:
            run.corrupt_objects |= find_missing_objects(run.store.objects, run.store.manifest)
        run_pass(graph_pass := GraphPass(graph, run))
        if skipped := graph_pass.steps.keys() - graph_pass.completed:
            raise RuntimeError(f"The pass did not execute {skipped.pop().name}")
        if _commit_completion_marker(run):
            return
        logger.info("Another run ended during this pass; starting another pass")
        graph = Graph([], graph.derive)


def _commit_completion_marker(run: Run) -> bool:
    """Return False if another run ended during this pass, which may have undone that run's results.

    So the last of several overlapping runs makes a whole pass alone, and none waits for another.
    """
    run.commit(_LAST_COMPLETED_RUN.assign(run.record.id), if_unchanged=run.view)
    return run.store.manifest.get(_LAST_COMPLETED_RUN) == run.record.id


def _publish_files(run: Run) -> None:
    publish_files(run.store.objects, run.view, run.corrupt_objects)


def _save_interrupted_run(run: Run) -> None:
    with suppress(StorageError):
        run.commit_partitions()
        run.finish_record("interrupted")
