"""Time the overview's programs beside scipy's milp: python -m benchmarks.real_programs DATA_FOLDER

The directory holds examples.jsonl, sources.jsonl and subjects.txt.
"""

import argparse
import json
import tempfile
from pathlib import Path

from backnumber import train_overviews, write_overviews
from backnumber.overview import checkpoints
from backnumber.overview.algorithms import baseline, baseline_composition, composition, ranker
from backnumber.overview.algorithms.candidates import candidates
from backnumber.overview.algorithms.disambiguation import one_sense
from backnumber.overview.algorithms.names import Names
from backnumber.overview.requests import list_article_requests
from backnumber.overview.schemas import TRAIN_RANKER
from backnumber.overview.stages import search
from backnumber.store import Store
from benchmarks import programs


def read_search_results(store, model):
    """Yield each article request of `model`, with its retrieved sources."""
    results = search.get_retrieved_sources(store.manifest)
    for request in list_article_requests(store.manifest):
        if request.model == model and (result := results[model, request.subject.name]):
            yield request, checkpoints.get_search_results(store.objects, result)


def build_default_problems(store):
    model = store.manifest.get(TRAIN_RANKER, "default")
    topics = checkpoints.get_topics(store.objects, model.objects["topics"])
    network = checkpoints.get_network(store.objects, model.objects["ranker"])
    for request, hits in read_search_results(store, "default"):
        names, template = Names(request.subject), checkpoints.decode_template(request.template)
        hits = one_sense(names, hits, template, topics)
        if subject_candidates := candidates(names, hits, topics.kind_nouns):
            pool = ranker.Pool.of(topics, template, names.main, subject_candidates)
            gains = ranker.gains(network, topics, pool, subject_candidates, hits)
            yield composition.problem(
                template, subject_candidates, hits, pool, gains, request.words
            )


def build_paper_rankings(store):
    model = store.manifest.get(TRAIN_RANKER, "paper")
    count = len(model.summary["template"])
    weights = checkpoints.get_weights(store.objects, model.objects["ranker"], tuple(range(count)))
    for request, hits in read_search_results(store, "paper"):
        subject_candidates = baseline_composition.topic_candidates(hits, count, request.words)
        sample = baseline.Lesson(request.subject.name, subject_candidates, [None] * count)
        yield baseline.rank(baseline.encode(sample), weights)


def compare_programs(data, out):
    settings = {"sources": data / "sources.jsonl", "out": out}
    for model in ("default", "paper"):
        train_overviews(data / "examples.jsonl", **settings, model=model, method=model)
        write_overviews(data / "subjects.txt", **settings, model=model)
    store = Store(str(out))
    print(
        "\ndefault", json.dumps(programs.compare_default(build_default_problems(store))), flush=True
    )
    print("paper", json.dumps(programs.compare_paper(build_paper_rankings(store))))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", metavar="DATA_FOLDER", type=Path)
    with tempfile.TemporaryDirectory() as directory:
        compare_programs(parser.parse_args().data.resolve(), Path(directory, "store"))
