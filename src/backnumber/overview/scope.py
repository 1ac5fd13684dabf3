"""The model, sources and lists of subjects that one run names."""

from dataclasses import dataclass

from backnumber.engine.ingest.inventory import SourceRef
from backnumber.engine.ingest.nesting import ResolvedSource, resolve_source
from backnumber.engine.settings import DECODE_SECONDS
from backnumber.io.filesystem.locations import is_within, make_absolute
from backnumber.overview.locations import INVENTORY
from backnumber.overview.readers.subjects import parse_subject
from backnumber.overview.requests import INLINE_LIST_PREFIX, ArticleRequest
from backnumber.overview.schemas import MODEL_SOURCES
from backnumber.overview.settings import OverviewSettings, TrainSettings, WriteSettings
from backnumber.store import Manifest


@dataclass(frozen=True)
class Scope:
    """Limits reading, training and web searches. Every run updates all stale articles."""

    model: str = ""
    # The sources to read, and the locations within them that the model uses.
    source_refs: frozenset[SourceRef] = frozenset()
    requested_refs: frozenset[SourceRef] = frozenset()
    decode_seconds: float = DECODE_SECONDS
    is_training: bool = False
    list_locations: frozenset[str] = frozenset()

    def is_training_model(self, model: str) -> bool:
        """Only training changes a model, or one changed source would rewrite every article."""
        return self.is_training and model == self.model

    def includes_request(self, request: ArticleRequest) -> bool:
        return request.model == self.model and request.list_location in self.list_locations


def resolve_scope(settings: OverviewSettings, manifest: Manifest) -> Scope:
    resolved: dict[str, ResolvedSource] = {}
    for kind in INVENTORY.extensions:
        if location := getattr(settings, kind, None):
            resolved[kind] = resolve_source(location, INVENTORY.list_sources(manifest, kind))
    list_locations: set[str] = set()
    if isinstance(settings, WriteSettings):
        # A location inside one that the model already uses resolves to the outer one.
        for outer in manifest.get_grouped(MODEL_SOURCES).get(settings.model, ()):
            named = resolved.get("sources")
            if named and is_within(named.location, outer) and is_within(outer, named.source):
                resolved["sources"] = named._replace(location=outer)
        list_locations = {
            INLINE_LIST_PREFIX + parse_subject(line).name for line in settings.subject
        }
        if settings.subjects:
            list_locations.add(make_absolute(settings.subjects))
    return Scope(
        settings.model,
        frozenset((kind, source) for kind, (source, _) in resolved.items()),
        frozenset((kind, location) for kind, (_, location) in resolved.items()),
        settings.decode_seconds,
        isinstance(settings, TrainSettings),
        frozenset(list_locations),
    )
