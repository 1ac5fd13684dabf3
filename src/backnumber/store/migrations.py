"""The migration of a manifest from format 1 to format 2.

Format 2 prefixes each stage's name with its job, and keeps settings apart from stages' entries.
Every name and formula here is literal, as it must not follow later changes to the jobs.
"""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from backnumber.store.manifest import (
    Changes,
    Manifest,
    ManifestEntry,
    PartitionId,
    Section,
    Setting,
    StageRef,
)
from backnumber.store.object_store import compute_digest

_STAGE_NAMES = {
    "catalogue": "layout.build_catalogue",
    "mets": "layout.read_mets",
    "scans": "layout.decode_scans",
    "means": "layout.compute_means",
    "pages": "layout.gather_pages",
    "eigenpages": "layout.fit_eigenpages",
    "eras": "layout.detect_eras",
    "era-means": "layout.compute_era_means",
    "unusual": "layout.detect_outliers",
    "inventory": "align.list_files",
    "read": "align.read_files",
    "days": "align.gather_days",
    "dating": "align.date_corrections",
    "links": "align.link_stories",
    "overview-inventory": "overview.list_files",
    "documents": "overview.read_documents",
    "index": "overview.build_index",
    "structure": "overview.learn_template",
    "lessons": "overview.extract_samples",
    "models": "overview.train_ranker",
    "omitted-examples": "overview.list_omissions",
    "example-inputs": "overview.report_examples",
    "topics": "overview.learn_topics",
    "web": "overview.search_web",
    "search": "overview.retrieve_sources",
    "articles": "overview.write_articles",
    "article-tables": "overview.gather_articles",
    "figures": "site.render_titles",
    "comparison": "site.render_comparison",
    "day-pages": "site.render_days",
    "year-pages": "site.render_years",
    "article-pages": "site.render_articles",
    "article-texts": "site.extract_article_texts",
    "site-search": "site.build_search_index",
    "site-unreadable": "site.list_unreadable",
    "site-pages": "site.render_sections",
    "site-pages-home": "site.render_home",
}
# The entry's summary becomes the value.
_SETTING_NAMES = {
    "naming": "layout.naming",
    "analysis": "layout.analysis_options",
    "trainings": "overview.trainings",
    "templates": "overview.templates",
    "subject-lists": "overview.subject_lists",
    "archive": "overview.store_sources",
}
# Only the id of the entry matters, and the value is True.
_FLAG_NAMES = {
    "offered-templates": "overview.written_templates",
    "draws-on": "overview.model_sources",
    "archive-own": "overview.self_source",
}
# By the entry's id. These settings have one value, whose id is ().
_SINGLETON_NAMES = {
    "settings": "align.link_options",
    "dates": "align.date_options",
    "pending": "align.pending_sources",
    "own": "site.branding",
}
# Caches, which the next run rebuilds.
_DROPPED = ("surveyed", "inventory-compared", "overview-inventory-compared", "runs")
_MIXED = ("align", "site-naming", "store")


def build_migration(manifest: Manifest) -> Changes:
    """Return the changes that replace all entries of format 1. There are none in format 2."""
    changes: dict[tuple[Section[Any], PartitionId], Any] = {}
    for name in (*_STAGE_NAMES, *_SETTING_NAMES, *_FLAG_NAMES, *_DROPPED, *_MIXED):
        for id, entry in manifest.get_all(StageRef[Any](name)).items():
            changes[StageRef(name), id] = None
            changes |= {} if name in _DROPPED else _convert_entry(name, id, entry)
    return {**changes, **_convert_keys(manifest)}


def _convert_entry(name: str, id: PartitionId, entry: ManifestEntry) -> Changes:
    if name in _STAGE_NAMES:
        return {(StageRef(_STAGE_NAMES[name]), id): entry}
    if name in _SETTING_NAMES:
        return {(Setting(_SETTING_NAMES[name]), id): entry.summary}
    if name in _FLAG_NAMES:
        return {(Setting(_FLAG_NAMES[name]), id): True}
    match id:
        case ("model",):
            return {(StageRef("align.adopt_model"), ()): entry}
        case ("correction order",):
            return {(Setting("align.correction_order"), ()): entry.summary | {"key": entry.key}}
        case ("ctime cutoff",):
            return {(Setting("store.ctime_cutoff"), ()): int(entry.key)}
    return {(Setting(_SINGLETON_NAMES[id[0]]), ()): entry.summary}


def _convert_keys(manifest: Manifest) -> Changes:
    """Keep the months of scans and the gathered days up to date under format 2's keys.

    A stale month would be rewritten, and a stale day reported as waiting. The other stages
    recompute once, from the store or from saved OCR.
    """
    changes: dict[tuple[Section[Any], PartitionId], ManifestEntry] = {}

    def convert(name: str, version: int, id: PartitionId, old: object, new: object) -> None:
        entry = manifest.get(StageRef[Any](name), *id)
        if entry and entry.key == compute_digest(name, version, id, old):
            key = compute_digest(_STAGE_NAMES[name], version, id, [new, {}])
            changes[StageRef(_STAGE_NAMES[name]), id] = replace(entry, key=key)

    for id, entry in manifest.get_all(StageRef[Any]("scans")).items():
        inputs = [entry.summary[name] for name in ("listed", "all_editions", "decoder")]
        convert("scans", 2, id, inputs, [*id, *inputs])
    day_parts = defaultdict(list)
    for (kind, source, _), entry in manifest.get_all(StageRef[Any]("read")).items():
        for day in entry.summary["days"]:
            day_parts[kind, day].append((source, entry.objects[f"day {day}"]))
    for id, parts in day_parts.items():
        convert("days", 1, id, parts, [*id, parts])
    return changes
