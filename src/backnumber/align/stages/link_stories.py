"""Link each broadcast day's stories to the articles in their candidate window."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial

import pyarrow as pa

from backnumber.align import schemas
from backnumber.align.algorithms.linking import Broadcast, Row, refers_to_article
from backnumber.align.algorithms.model import Model, shipped_model
from backnumber.align.algorithms.pairing import CandidateWindow
from backnumber.align.readers.story_ids import find_current_id
from backnumber.align.schemas import DaySummary, LinksSummary
from backnumber.align.settings import LinkOptions
from backnumber.align.stages.list_files import load_link_options
from backnumber.align.stages.order_corrections import load_order
from backnumber.engine.ingest.inputs import report_inputs
from backnumber.engine.run import Run
from backnumber.engine.stage import DriverStep, EmptySummary, Partition, PartitionResult, Stage
from backnumber.store import Manifest, ManifestEntry, ObjectStore, compute_digest
from backnumber.store.publication import get_table_path


@dataclass(frozen=True)
class DayInputs:
    """All that one broadcast day's links depend on. Tables are given by their references."""

    day: date
    stories: str
    papers: list[str]
    corrections: list[str]
    # The path and story id of each group of corrections, oldest first.
    correction_order: list[tuple[str, str]]
    options: LinkOptions
    # The reference of the adopted model or, if there is none, a digest of the shipped one.
    model_id: str
    is_model_adopted: bool

    def load_broadcast(self, objects: ObjectStore) -> Broadcast:
        stories, articles = _read_rows(objects, [self.stories]), _read_rows(objects, self.papers)
        return Broadcast(self.day, stories, articles, self.options)

    def load_model(self, objects: ObjectStore) -> Model:
        return json.loads(objects.get(self.model_id)) if self.is_model_adopted else shipped_model()

    def load_corrections(self, objects: ObjectStore, story_ids: set[str]) -> list[Row]:
        """Return them oldest first, each with its story's id among the current `story_ids`."""
        ranks = {key: rank for rank, key in enumerate(self.correction_order)}

        def get_sort_key(row: Row) -> tuple[int, str, int]:
            rank = ranks.get((row["source"], row["story_id"]), len(ranks))
            return rank, row["source"], row["row"] or 0

        return [
            row | {"story_id": find_current_id(row["story_id"], story_ids)}
            for row in sorted(_read_rows(objects, self.corrections), key=get_sort_key)
        ]


def build_adoption_step(model: Model | None) -> DriverStep:
    """Return the step that saves `model` in the store. None restores the shipped model."""

    def adopt_model(run: Run) -> None:
        entry = None
        if model:
            reference = run.store.objects.put(json.dumps(model).encode(), "json")
            entry = ManifestEntry("", {"model": reference}, EmptySummary())
        run.commit(schemas.ADOPT_MODEL.assign(entry))

    return DriverStep(schemas.ADOPT_MODEL, adopt_model)


def list_day_inputs(manifest: Manifest) -> Iterator[DayInputs]:
    options, gathered = load_link_options(manifest), manifest.get_grouped(schemas.GATHER_DAYS)
    window = CandidateWindow(options.days_before, options.days_after)
    papers, corrections = gathered.get("papers", {}), gathered.get("corrections", {})
    undated = manifest.get(schemas.DATE_CORRECTIONS, "corrections")
    adopted = manifest.get(schemas.ADOPT_MODEL)
    model_id = adopted.objects["model"] if adopted else compute_digest(shipped_model())
    ranked_groups = defaultdict(list)
    for rank, group in enumerate(load_order(manifest)):
        ranked_groups[group.day].append((rank, (group.path, group.story_id)))
    for day, stories in gathered.get("newscasts", {}).items():
        broadcast_date = date.fromisoformat(day)
        paper_days = {
            str(broadcast_date + timedelta(offset))
            for minutes in stories.summary.get("minutes", [None])
            for offset in window.days(minutes)
        }
        # A user may confirm an article from beyond the window.
        correction_tables, groups = [], ranked_groups[day]
        if day in corrections:
            correction_tables.append(_get_reference(corrections[day]))
            paper_days.update(corrections[day].summary.get("article_days", ()))
        if undated and day in undated.objects:
            correction_tables.append(undated.objects[day])
            paper_days.update(undated.summary["article_days"][day])
            groups = sorted(groups + ranked_groups[""])
        yield DayInputs(
            broadcast_date,
            _get_reference(stories),
            [_get_reference(papers[key]) for key in sorted(paper_days & papers.keys())],
            correction_tables,
            [key for _, key in groups],
            options,
            model_id,
            adopted is not None,
        )


def _get_reference(entry: ManifestEntry[DaySummary]) -> str:
    return entry.objects.get("rows") or entry.content_digest  # in a dry run


def _read_rows(objects: ObjectStore, references: Iterable[str]) -> list[Row]:
    return [row for reference in references for row in objects.get_table(reference).to_pylist()]


def _plan_partitions(manifest: Manifest) -> Iterator[Partition[LinksSummary]]:
    for inputs in list_day_inputs(manifest):
        yield Partition((str(inputs.day),), partial(_link_day, inputs))


def _link_day(inputs: DayInputs, objects: ObjectStore) -> PartitionResult[LinksSummary]:
    broadcast = inputs.load_broadcast(objects)
    story_ids = {story["id"] for story in broadcast.stories}
    corrections = inputs.load_corrections(objects, story_ids)
    links = broadcast.link_stories(inputs.load_model(objects), corrections)
    matches = [link for link in links if "article_id" in link]
    cited_keys = {
        (link.get(f"{role}_date"), link.get(f"{role}_id"))
        for link in links
        for role in ("article", "runner_up")
    }
    cited = [row for row in broadcast.articles if (row["date"], row["id"]) in cited_keys]
    input_rows = list(_reject_corrections(broadcast, story_ids, corrections))
    written, summary = report_inputs(f"links {inputs.day}", input_rows, objects)
    links_path = get_table_path("links", str(inputs.day))
    written[links_path] = objects.put_table(pa.Table.from_pylist(links, schemas.LINKS))
    written["cited"] = objects.put_table(pa.Table.from_pylist(cited, schemas.ARTICLES))
    return PartitionResult(
        written,
        {
            **summary,
            "rows": inputs.stories,
            "stories": len(links),
            "linked": len(matches),
            "articles": len(broadcast.articles),
            "article_days": sorted({str(link["article_date"]) for link in matches}),
        },
    )


def _reject_corrections(
    broadcast: Broadcast, story_ids: set[str], corrections: list[Row]
) -> Iterator[Row]:
    """Yield an `inputs` row for each correction that names an unknown story or article."""
    for row in corrections:
        story_id, article_id = row["story_id"], row["article_id"]
        if story_id not in story_ids:
            reason = f"{broadcast.day} has no story '{story_id}'; correct the id"
        elif article_id and not any(map(partial(refers_to_article, row), broadcast.articles)):
            reason = (
                f"no article '{article_id}' is within reach of {broadcast.day}; "
                "correct the id, or give its date and article_date"
            )
        else:
            continue
        yield {"path": row["source"], "row": row["row"], "status": "unreadable", "reason": reason}


STAGE = Stage(
    schemas.LINK_STORIES,
    _plan_partitions,
    (schemas.GATHER_DAYS, schemas.DATE_CORRECTIONS, schemas.ADOPT_MODEL),
    "days",
    settings=(schemas.LINK_OPTIONS, schemas.CORRECTION_ORDER),
    version=3,
    slice_by="date",
)
