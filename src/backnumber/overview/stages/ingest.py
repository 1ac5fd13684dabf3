"""The driver steps that validate a run's input, list its sources and save its requests."""

from typing import Any

from backnumber.engine.ingest.nesting import find_nested_sources
from backnumber.engine.ingest.removals import refuse_large_removal
from backnumber.engine.run import Run
from backnumber.errors import InputError
from backnumber.io.filesystem.locations import make_absolute
from backnumber.io.filesystem.user_files import read_user_file
from backnumber.overview import checkpoints, locations, moves
from backnumber.overview.locations import INVENTORY
from backnumber.overview.readers.records import Subject
from backnumber.overview.readers.subjects import parse_subject, read_subjects
from backnumber.overview.requests import INLINE_LIST_PREFIX
from backnumber.overview.schemas import (
    LIST_FILES,
    MODEL_SOURCES,
    SELF_SOURCE,
    SUBJECT_LISTS,
    TEMPLATES,
    TRAIN_RANKER,
    TRAININGS,
    SubjectList,
    Training,
)
from backnumber.overview.scope import Scope
from backnumber.overview.searxng import parse_searxng_url
from backnumber.overview.settings import OverviewSettings, WriteSettings
from backnumber.overview.stages import documents, store_sources, template_files
from backnumber.overview.template_file import read_template
from backnumber.store import Changes, Manifest, ManifestEntry, PartitionId, Section, Store

# In a store with trained models, any other untrained name is rejected as a typo.
_DOSSIER_MODEL = "dossiers"
_UNREADABLE_HINT = "Name a file that can be read"


def list_files(settings: OverviewSettings, scope: Scope, run: Run) -> None:
    if isinstance(settings, WriteSettings):
        # Validate before anything is written.
        _build_article_settings(settings, scope, run.store, run.store.manifest)
    store_refs = {
        (kind, source)
        for kind, source in scope.source_refs
        if kind == "sources" and store_sources.is_store(source)
    }
    file_refs = scope.source_refs - store_refs
    changes = {
        key: value
        for _, location in store_refs
        for key, value in store_sources.list_months(run, location).items()
    }
    # Predict the manifest, to find the subdirectories that models will use.
    planned = run.store.manifest.copy()
    planned.apply(changes)
    for kind, source in file_refs:
        nested_sources = find_nested_sources(source, INVENTORY.list_sources(planned, kind))
        changes |= locations.relocate_requests(planned, kind, nested_sources)
        planned.apply(changes)
        planned.apply(LIST_FILES.assign(ManifestEntry("", {}, {"files": 0}), kind, source, ""))
        for nested_source in nested_sources:
            planned.apply(locations.remove_listing(planned, (kind, nested_source)))
    planned.apply(_build_source_settings(settings, scope, planned))
    subdirectories = locations.list_requested_refs(planned)
    INVENTORY.reconcile(run, file_refs, {}, settings.allow_removals, changes, subdirectories)
    if ("sources", run.store.root) in store_refs:
        list_own_news(run)


def list_own_news(run: Run) -> None:
    """If the store is its own source, list its news again, also after the store has moved."""
    root, manifest = run.store.root, run.store.manifest
    if saved_roots := manifest.get_grouped(SELF_SOURCE):
        changes = dict(store_sources.list_months(run, root, may_be_empty=True))
        for model, location in manifest.get_all(MODEL_SOURCES):
            if location in saved_roots:
                changes |= MODEL_SOURCES.assign(True, model, root)
        for old_root in saved_roots.keys() - {root}:
            changes |= locations.remove_location(old_root, manifest)
        run.commit(changes)


def record_requests(settings: OverviewSettings, scope: Scope, run: Run) -> None:
    """Save the run's settings, once its sources have been read and have usable records."""
    for ref in sorted(scope.source_refs):
        INVENTORY.require_records(run, ref)
    for ref in () if run.store.dry_run else sorted(scope.requested_refs):
        if not any(batch.summary["records"] for batch in documents.list_batches(run.view, ref)):
            raise InputError(f"Nothing in {ref[1]} can be used as {ref[0]}.")
    has_moved = [moves.replace_moved_sources(run, ref) for ref in sorted(scope.source_refs)]
    if any(has_moved):
        list_files(settings, scope, run)  # another model may now use a subdirectory
    run.commit(_build_source_settings(settings, scope, run.view))
    if isinstance(settings, WriteSettings):
        run.commit(_build_article_settings(settings, scope, run.store, run.view))
        if settings.subjects:
            location = make_absolute(settings.subjects)
            run.commit(moves.remove_moved_lists(run.view, scope.model, location))


def _build_source_settings(settings: OverviewSettings, scope: Scope, manifest: Manifest) -> Changes:
    requested = dict(scope.requested_refs)
    if isinstance(settings, WriteSettings):
        return locations.add_model_sources(manifest, scope.model, requested.values())
    training = Training(
        examples=requested["examples"],
        sources=requested.get("sources"),
        method=settings.method,
        sections=settings.sections,
    )
    return TRAININGS.assign(training, scope.model)


def _build_article_settings(
    settings: WriteSettings, scope: Scope, store: Store, manifest: Manifest
) -> Changes:
    """Validate `settings`, and return the changes to TEMPLATES and SUBJECT_LISTS."""
    model, template = settings.model, None
    changes: dict[tuple[Section[Any], PartitionId], object] = {}
    if settings.searxng:
        parse_searxng_url(settings.searxng)
    elif not scope.requested_refs and model not in manifest.get_grouped(MODEL_SOURCES):
        raise InputError("--sources is missing. Give a file or directory of sources, or --searxng.")
    trained = manifest.get(TRAIN_RANKER, model)
    if trained and settings.method not in (None, trained.summary["method"]):
        raise InputError(
            f"The model '{model}' was trained with --method {trained.summary['method']}. Leave out "
            f"--method, or train one with --method {settings.method} --model {settings.method}."
        )
    if settings.template:
        location = make_absolute(settings.template)
        data = read_user_file(location, _UNREADABLE_HINT)
        template = checkpoints.encode_template(read_template(location, data))
    elif saved_template := template_files.load_template(store, model):
        changes |= TEMPLATES.assign(saved_template, model)
    elif not trained and model != _DOSSIER_MODEL and (models := manifest.get_grouped(TRAIN_RANKER)):
        raise InputError(
            f"{store.root} has no model '{model}' (only {', '.join(models)}). Train it, list "
            f"the sections in --template FILE, or write dossiers with --model {_DOSSIER_MODEL}."
        )
    saved_lists = manifest.get_grouped(SUBJECT_LISTS).get(model, {})
    lists = _read_subject_lists(settings)
    last_turn = max((saved_lists[key]["turn"] for key in saved_lists.keys() - lists), default=0)
    for location, subjects in lists.items():
        if location in saved_lists and not settings.allow_removals:
            saved_names = {name for name, *_ in saved_lists[location]["subjects"]}
            removed_names = saved_names - {subject.name for subject in subjects}
            refuse_large_removal(location, removed_names, len(saved_names), "subjects")
        changes[SUBJECT_LISTS, (model, location)] = SubjectList(
            subjects=[[subject.name, *subject.other_names] for subject in subjects],
            words=settings.words,
            method=settings.method,
            searxng=settings.searxng,
            template=template,
            turn=last_turn + 1,
        )
    return changes


def _read_subject_lists(settings: WriteSettings) -> dict[str, list[Subject]]:
    subjects = map(parse_subject, settings.subject)
    lists = {INLINE_LIST_PREFIX + subject.name: [subject] for subject in subjects}
    if settings.subjects:
        location = make_absolute(settings.subjects)
        lists[location] = read_subjects(location, read_user_file(location, _UNREADABLE_HINT))
    return lists
