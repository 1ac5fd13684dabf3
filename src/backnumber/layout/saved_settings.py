"""The settings that a store saves between runs: each title's analysis, and each source's naming.

A title has the analysis options of the last run that named it. They are saved for each source, so
that removing a source restores the options from before it.
"""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import asdict, replace

from backnumber.layout.readers.catalogue import NamingOptions, get_title_key
from backnumber.layout.schemas import ANALYSIS_OPTIONS, NAMING, SavedAnalysisOptions
from backnumber.layout.settings import AnalysisOptions, LayoutSettings
from backnumber.store import Changes, Manifest, PartitionId, Store
from backnumber.store.run_records import list_recent_runs


def load_analysis_options(manifest: Manifest) -> Callable[[str], AnalysisOptions]:
    """Return a function from a title to its options."""
    options = defaultdict[str, AnalysisOptions](AnalysisOptions)
    for (_, key), saved in _get_latest(manifest).items():
        options[key] = AnalysisOptions(**saved["settings"])
    return lambda title: options[get_title_key(title)]


def save_analysis_options(
    manifest: Manifest,
    source: str,
    all_keys: Collection[str],
    named_keys: Collection[str],
    options: AnalysisOptions,
) -> Changes:
    """Save `options` for the title keys `named_keys`, and drop those of keys not in `all_keys`."""
    fields = options.model_dump(include=set(AnalysisOptions.model_fields))
    latest = _get_latest(manifest)
    values: dict[PartitionId, SavedAnalysisOptions | None] = {
        id: None
        for id in manifest.get_all(ANALYSIS_OPTIONS)
        if id[0] == source and id[1] not in all_keys
    }
    for key in named_keys:
        saved = latest.get((source, key))
        if not saved or saved["settings"] != fields:
            values[source, key] = {"settings": fields, "since": manifest.version}
    return {(ANALYSIS_OPTIONS, id): value for id, value in values.items()}


def transfer_analysis_options(
    manifest: Manifest, old_sources: Collection[str], source: str
) -> Changes:
    """Give `source` the options of `old_sources`, where they are the latest or it has none."""
    latest = _get_latest(manifest)
    values: dict[PartitionId, SavedAnalysisOptions | None] = {}
    for (old_source, key), saved in manifest.get_all(ANALYSIS_OPTIONS).items():
        if old_source in old_sources:
            values[old_source, key] = None
            if (old_source, key) in latest or not manifest.get(ANALYSIS_OPTIONS, source, key):
                values[source, key] = saved
    return {(ANALYSIS_OPTIONS, id): value for id, value in values.items()}


def _get_latest(manifest: Manifest) -> dict[PartitionId, SavedAnalysisOptions]:
    """Return only the most recently saved value of each title key."""
    values = manifest.get_all(ANALYSIS_OPTIONS)
    latest_ids = {id[1]: id for id in sorted(values, key=lambda id: values[id]["since"])}
    return {id: values[id] for id in latest_ids.values()}


def load_naming(store: Store, source: str, is_catalogued: bool) -> NamingOptions:
    """Return how `source` was last parsed. A new one gets the last date order as its default."""
    if saved := store.manifest.get(NAMING, source):
        return NamingOptions(**saved["naming"])
    # A source can be catalogued without this setting. Its run records have the same values.
    for record in reversed(list_recent_runs(store) if is_catalogued else ()):
        if record.settings.get("scans") == source and record.state == "done":
            return build_naming(LayoutSettings.parse(record.settings), NamingOptions())
    values = sorted(store.manifest.get_all(NAMING).values(), key=lambda value: -value["version"])
    orders = (value["naming"]["date_order"] for value in values)
    return NamingOptions(default_order=next(filter(None, orders), None))


def build_naming(settings: LayoutSettings, saved: NamingOptions) -> NamingOptions:
    """The title and the pattern come from `settings`. The date order persists until overridden."""
    return replace(
        saved,
        title=None if settings.only_title else settings.title,
        pattern=settings.pattern,
        date_order=settings.date_order or saved.date_order,
    )


def save_naming(manifest: Manifest, source: str, naming: NamingOptions) -> Changes:
    saved = manifest.get(NAMING, source)
    if saved and saved["naming"] == asdict(naming):
        return {}
    return NAMING.assign({"naming": asdict(naming), "version": manifest.version}, source)
