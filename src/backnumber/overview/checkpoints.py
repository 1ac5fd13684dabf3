"""Serialization of the job's records and models, as Parquet or JSON objects."""

import json
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa

from backnumber.overview.algorithms.baseline import Weights
from backnumber.overview.algorithms.baseline_features import WIDTH
from backnumber.overview.algorithms.candidates import Found
from backnumber.overview.algorithms.ranker import Network
from backnumber.overview.algorithms.relevance import Evidence
from backnumber.overview.algorithms.template import Template, Topic
from backnumber.overview.algorithms.topics import Topics
from backnumber.overview.readers.records import Example, ExampleSection, Source
from backnumber.overview.schemas import SOURCES, EncodedTemplate
from backnumber.store import ObjectStore

_SEARCH_RESULTS = pa.schema(
    [
        *SOURCES,
        ("evidence", pa.int8()),
        ("boilerplate", pa.list_(pa.int64())),
        ("ranks", pa.list_(pa.int64())),
    ]
)


def encode_template(template: Template) -> EncodedTemplate:
    return [
        [heading, list(also), list(keywords), words] for heading, also, keywords, words in template
    ]


def decode_template(encoded: Iterable[Sequence[Any]]) -> Template:
    return tuple(
        Topic(heading, tuple(also), tuple(keywords), words)
        for heading, also, keywords, words in encoded
    )


def put_examples(objects: ObjectStore, examples: Sequence[Example]) -> str:
    rows = [
        {"title": title, "lead": lead, "sections": [section._asdict() for section in sections]}
        for title, lead, sections, _ in examples
    ]
    return objects.put_table(pa.Table.from_pylist(rows))


def get_examples(objects: ObjectStore, references: Iterable[str]) -> list[Example]:
    return [
        Example(row["title"], row["lead"], tuple(ExampleSection(**s) for s in row["sections"]))
        for reference in references
        for row in objects.get_table(reference).to_pylist()
    ]


def put_search_results(objects: ObjectStore, results: Sequence[Found]) -> str:
    rows = [
        result._asdict() | result.source._asdict() | {"boilerplate": sorted(result.boilerplate)}
        for result in results
    ]
    return objects.put_table(pa.Table.from_pylist(rows, _SEARCH_RESULTS))


def get_search_results(objects: ObjectStore, reference: str) -> list[Found]:
    return [
        Found(
            Source(*map(row.get, Source._fields)),
            row["path"],
            Evidence(row["evidence"]),
            frozenset(row["boilerplate"]),
            tuple(row["ranks"]),
        )
        for row in objects.get_table(reference).to_pylist()
    ]


def put_topics(objects: ObjectStore, topics: Topics) -> str:
    columns = {"term": pa.array(topics.terms, pa.string()), "rarity": topics.rarity}
    for name, matrix in (("weight", topics.weights), ("uses", topics.uses)):
        columns |= {f"{name} {index}": column for index, column in enumerate(matrix.T)}
    metadata = [topics.bias.tolist(), topics.sections.tolist(), topics.kind_nouns]
    return objects.put_table(pa.table(columns, metadata={"topics": json.dumps(metadata)}))


@lru_cache(maxsize=2)
def get_topics(objects: ObjectStore, reference: str) -> Topics:
    table = objects.get_table(reference)
    bias, sections, kind_nouns = json.loads(table.schema.metadata[b"topics"])
    weights, uses = (
        np.column_stack([table[f"{name} {index}"].to_numpy() for index in range(len(bias))])
        for name in ("weight", "uses")
    )
    terms, idf = table["term"].to_pylist(), table["rarity"].to_numpy()
    return Topics(terms, idf, weights, np.array(bias), uses, np.array(sections), kind_nouns)


def put_network(objects: ObjectStore, network: Network) -> str:
    layers = [[part.round(8).tolist() for part in layer] for layer in network]
    return objects.put(json.dumps(layers).encode(), "json")


@lru_cache(maxsize=2)
def get_network(objects: ObjectStore, reference: str) -> Network:
    return [
        (np.array(weights), np.array(bias)) for weights, bias in json.loads(objects.get(reference))
    ]


def put_weights(objects: ObjectStore, weights: Weights) -> str:
    topic, feature = np.nonzero(weights)
    columns = {"topic": topic, "feature": feature, "weight": weights[topic, feature]}
    return objects.put_table(pa.table(columns))


@lru_cache(maxsize=2)
def get_weights(objects: ObjectStore, reference: str, topic_indices: tuple[int, ...]) -> Weights:
    """Return a row for each of `topic_indices`. An untrained index gives a row of zeros."""
    topic, feature, weight = (column.to_numpy() for column in objects.get_table(reference).columns)
    weights = np.zeros((len(topic_indices), WIDTH), np.float32)
    for row, index in enumerate(topic_indices):
        weights[row, feature[topic == index]] = weight[topic == index]
    return weights
