"""LEARN_TOPICS: train a section classifier for each template that differs from the learned one."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from backnumber.engine.stage import EmptySummary, Partition, PartitionResult, Stage
from backnumber.overview import checkpoints
from backnumber.overview.algorithms.topics import learn_topics
from backnumber.overview.requests import REQUEST_SETTINGS, REQUEST_STAGES, list_article_requests
from backnumber.overview.schemas import LEARN_TOPICS, TRAIN_RANKER
from backnumber.store import Manifest, ObjectStore, compute_digest


def hash_headings(template: Iterable[list[Any]]) -> str:
    """Ignore keywords and word counts, on which the classifier does not depend."""
    return compute_digest([topic[:2] for topic in template])


def _plan(manifest: Manifest) -> Iterator[Partition[EmptySummary]]:
    # A list's requests share a template, so hash it once.
    by_list = {
        (request.model, request.list_location): request.template
        for request in list_article_requests(manifest)
    }
    by_id = {(model, hash_headings(template)): template for (model, _), template in by_list.items()}
    for (model, digest), template in by_id.items():
        entry = manifest.get(TRAIN_RANKER, model)
        if not entry or "topics" not in entry.objects:
            continue
        if digest != hash_headings(entry.summary["template"]):
            # The id identifies all of `template` that the classifier depends on.
            compute = partial(_learn_topics, entry.objects["examples"])
            yield Partition((model, digest), compute, {"template": template})


def _learn_topics(
    examples_reference: str, objects: ObjectStore, template: Iterable[list[Any]]
) -> PartitionResult[EmptySummary]:
    examples = checkpoints.get_examples(objects, [examples_reference])
    topics = learn_topics(checkpoints.decode_template(template), examples)
    return PartitionResult({"topics": checkpoints.put_topics(objects, topics)}, {})


STAGE = Stage(LEARN_TOPICS, _plan, REQUEST_STAGES, "templates", REQUEST_SETTINGS)
