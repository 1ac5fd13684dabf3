"""LEARN_TEMPLATE, EXTRACT_SAMPLES and TRAIN_RANKER: the stages that train a model."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from backnumber.engine.stage import Partition, PartitionResult, Stage
from backnumber.errors import InputError
from backnumber.overview import checkpoints, retrieval, schemas
from backnumber.overview.algorithms import baseline, baseline_composition, ranker
from backnumber.overview.algorithms.candidates import candidates
from backnumber.overview.algorithms.composition import with_lead
from backnumber.overview.algorithms.disambiguation import one_sense
from backnumber.overview.algorithms.headings import induce_template
from backnumber.overview.algorithms.names import Names
from backnumber.overview.algorithms.topics import learn_topics
from backnumber.overview.readers.records import Example, Subject
from backnumber.overview.scope import Scope
from backnumber.overview.settings import Method
from backnumber.overview.stages.documents import Batch, list_batches, list_blocks
from backnumber.overview.stages.shards import list_shards
from backnumber.store import Manifest, ManifestEntry, ObjectStore, compute_digest

# More examples cost time and memory, and improve neither the template nor the ranker.
MAX_TRAINING_EXAMPLES = 3000
_EXAMPLES_PER_PARTITION = 40

type _Entry = ManifestEntry[schemas.ModelSummary]
type _Result = PartitionResult[schemas.ModelSummary]


def build_stages(scope: Scope) -> list[Stage[schemas.ModelSummary]]:
    settings = (schemas.TRAININGS, schemas.STORE_SOURCES)
    inputs = (schemas.LIST_FILES, schemas.BUILD_INDEX, schemas.LEARN_TEMPLATE)
    return [
        Stage(
            schemas.LEARN_TEMPLATE,
            partial(_plan_templates, scope),
            (schemas.LIST_FILES, schemas.READ_DOCUMENTS),
            "templates",
            (schemas.TRAININGS,),
        ),
        Stage(schemas.EXTRACT_SAMPLES, partial(_plan_samples, scope), inputs, "examples", settings),
        Stage(
            schemas.TRAIN_RANKER,
            partial(_plan_rankers, scope),
            (*inputs, schemas.EXTRACT_SAMPLES),
            "models",
            settings,
        ),
    ]


def _plan_templates(scope: Scope, manifest: Manifest) -> Iterator[Partition[schemas.ModelSummary]]:
    for (model,), training in manifest.get_all(schemas.TRAININGS).items():
        batches = list_batches(manifest, ("examples", training["examples"]))
        compute = partial(_learn_template, batches, training["method"], training["sections"])
        hints = {"location": training["examples"]}  # only for the error message
        yield Partition((model,), compute, hints, in_scope=scope.is_training_model(model))


def _learn_template(
    batches: list[Batch],
    method: Method,
    section_count: int | None,
    objects: ObjectStore,
    location: str,
) -> _Result:
    examples: list[Example] = []
    for block in (block for batch in batches for block in list_blocks(batch)):
        unique_examples = {*examples, *checkpoints.get_examples(objects, [block.reference])}
        examples = sorted(unique_examples, key=lambda item: (compute_digest(item.title), item))
        del examples[MAX_TRAINING_EXAMPLES:]
    template = induce_template(examples, method, section_count)
    if not template:
        raise InputError(f"No article in {location} has sections. Give some that do.")
    written = {"examples": checkpoints.put_examples(objects, examples)}
    if method != "paper":
        template = template if section_count else with_lead(template, examples)
        written["topics"] = checkpoints.put_topics(objects, learn_topics(template, examples))
    encoded = checkpoints.encode_template(template)
    return PartitionResult(
        written, {"template": encoded, "method": method, "examples": len(examples)}
    )


def _list_training_inputs(manifest: Manifest) -> Iterator[tuple[str, _Entry, list[str]]]:
    """Yield each model's name, its entry of LEARN_TEMPLATE, and the shards that it trains on."""
    for (model,), learned in manifest.get_all(schemas.LEARN_TEMPLATE).items():
        training = manifest.get(schemas.TRAININGS, model)
        sources = training["sources"] if training else None
        yield model, learned, list_shards(manifest, [sources] if sources else [])


def _plan_samples(scope: Scope, manifest: Manifest) -> Iterator[Partition[schemas.ModelSummary]]:
    for model, learned, shards in _list_training_inputs(manifest):
        example_count = learned.summary["examples"] if "topics" in learned.objects else 0
        for start in range(0, example_count, _EXAMPLES_PER_PARTITION):
            yield Partition(
                (model, f"{start:05}"),
                partial(_extract_samples, learned, shards, start),
                weight=min(_EXAMPLES_PER_PARTITION, example_count - start),
                in_scope=scope.is_training_model(model),
            )


def _extract_samples(
    learned: _Entry, shards: list[str], start: int, objects: ObjectStore
) -> _Result:
    template = checkpoints.decode_template(learned.summary["template"])
    topics = checkpoints.get_topics(objects, learned.objects["topics"])
    examples = checkpoints.get_examples(objects, [learned.objects["examples"]])
    samples = []
    with retrieval.open_index(objects, shards) as index:
        for example in examples[start : start + _EXAMPLES_PER_PARTITION]:
            names = Names(subject := Subject(example.title))
            sources = one_sense(names, retrieval.find_sources(index, subject), template, topics)
            if passages := candidates(names, sources, topics.kind_nouns):
                samples.append(ranker.lesson(topics, template, example, passages, sources))
    if not samples:
        return PartitionResult({}, {"with sources": 0})
    features, gains, weights = (np.concatenate(part) for part in zip(*samples, strict=True))
    columns = [*features.T, gains, weights]
    table = pa.table(columns, names=list(map(str, range(len(columns)))))
    return PartitionResult({"lessons": objects.put_table(table)}, {"with sources": len(samples)})


def _plan_rankers(scope: Scope, manifest: Manifest) -> Iterator[Partition[schemas.ModelSummary]]:
    samples = manifest.get_grouped(schemas.EXTRACT_SAMPLES)
    for model, learned, shards in _list_training_inputs(manifest):
        if learned.summary.get("method") == "paper":
            compute = partial(_train_perceptron, learned, shards)
        else:
            compute = partial(_train_network, learned, list(samples.get(model, {}).values()))
        yield Partition((model,), compute, in_scope=scope.is_training_model(model))


def _train_network(learned: _Entry, samples: list[_Entry], objects: ObjectStore) -> _Result:
    example_count = sum(entry.summary["with sources"] for entry in samples)
    network: ranker.Network = []
    if example_count >= ranker.MIN_TRAINING_EXAMPLES:
        tables = [objects.get_table(entry.objects["lessons"]) for entry in samples if entry.objects]
        *features, gains, weights = (
            column.to_numpy() for column in pa.concat_tables(tables).columns
        )
        network = ranker.learn_ranker(
            ranker.TrainingSamples(np.column_stack(features), gains, weights)
        )
    written = learned.objects | {"ranker": checkpoints.put_network(objects, network)}
    return PartitionResult(written, {**learned.summary, "with sources": example_count})


def _train_perceptron(learned: _Entry, shards: list[str], objects: ObjectStore) -> _Result:
    template = checkpoints.decode_template(learned.summary["template"])
    headings = [topic.heading for topic in template]
    with retrieval.open_index(objects, shards) as index:
        samples = [
            baseline_composition.lesson(template, example, sources)
            for example in checkpoints.get_examples(objects, [learned.objects["examples"]])
            if (sources := retrieval.find_by_topic(index, example.title, headings))
        ]
    written = learned.objects | {
        "ranker": checkpoints.put_weights(objects, baseline.train(samples))
    }
    return PartitionResult(written, {**learned.summary, "with sources": len(samples)})
