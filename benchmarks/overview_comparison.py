"""The paper's comparison: python -m benchmarks.overview_comparison DATA_FOLDER --to FOLDER

Writes each system's excerpts as JSON Lines and, given references, prints their scores. Only the
oracle sees the references, and it fills only their sections. "no-template" has none to score.
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np

from backnumber import train_overviews, write_overviews
from backnumber.overview import checkpoints, retrieval
from backnumber.overview.algorithms import baseline, baseline_composition, scoring
from backnumber.overview.algorithms.baseline_features import describe
from backnumber.overview.algorithms.names import name_key
from backnumber.overview.algorithms.topics import section_texts
from backnumber.overview.readers.records import Example, ExampleSection
from backnumber.overview.readers.registry import read_examples
from backnumber.overview.schemas import TRAIN_RANKER
from backnumber.overview.stages import shards
from backnumber.text.sentences import split_sentences
from backnumber.text.words import count_words

COLUMNS = ("subject", "section", "source_id", "text")


class Baselines:
    """Each system gives a subject's (heading, source, text), under the paper's template."""

    def __init__(self, index, template, examples, budget):
        self.index, self.template, self.budget = index, template, budget
        self.headings = [topic.heading for topic in template]
        self.count = len(template)
        samples = [
            baseline_composition.lesson(template, example, hits)
            for example in examples
            if (hits := retrieval.find_by_topic(index, example.title, self.headings))
        ]
        self.disjoint_weights = baseline.train(samples, joint=False)
        self.single_weights = baseline.train(
            [sample for example in examples for sample in self._generate_single_samples(example)],
            False,
        )

    def search(self, subject):
        word_count = 0
        for source in self._retrieve_pages(subject):
            for start, end, *_ in split_sentences(source.text):
                heading = self.headings[min(word_count * self.count // self.budget, self.count - 1)]
                if (word_count := word_count + count_words(source.text[start:end])) > self.budget:
                    return
                yield heading, source, source.text[start:end]

    def no_template(self, subject):
        """The program, given one ranking k times, takes the k best that are not redundant."""
        pages, pool = self._build_pool(subject)
        if pool:
            weights = self.single_weights.repeat(self.count, axis=0)
            for passage in filter(None, baseline.choose(subject, [pool] * self.count, weights)[0]):
                yield "Article", pages[passage.source], passage.text

    def disjoint(self, subject):
        if hits := retrieval.find_by_topic(self.index, subject, self.headings):
            arguments = (subject, hits, self.count, self.disjoint_weights, self.budget)
            for topic, number, start, end in baseline_composition.draft(
                *arguments, joint=False
            ).excerpts:
                source = hits[number].source
                yield self.headings[topic], source, source.text[start:end]

    def oracle(self, subject, reference):
        hits = retrieval.find_by_topic(self.index, subject, self.headings)
        candidates = baseline_composition.topic_candidates(hits, self.count, self.budget)
        golds = section_texts(self.template, reference)[:-1]
        for heading, topic_candidates, gold in zip(self.headings, candidates, golds, strict=True):
            if topic_candidates and gold:
                _, cosines = describe(
                    subject, [gold, *(passage.text for passage in topic_candidates)]
                )
                best = topic_candidates[np.argmax(cosines[0, 1:])]
                yield heading, hits[best.source].source, best.text

    def _retrieve_pages(self, subject):
        return [hit.source for hit in retrieval.find_by_topic(self.index, subject, [subject])]

    def _build_pool(self, subject):
        pages = self._retrieve_pages(subject)
        return pages, baseline.passages(pages, [range(len(pages))], self.budget // self.count)[0]

    def _generate_single_samples(self, example):
        """Each of an example's sections is a training sample for one shared ranker."""
        _, pool = self._build_pool(example.title)
        golds = list(filter(None, section_texts(self.template, example)[:-1]))
        if pool and golds:
            encoded = baseline.encode(baseline.Lesson(example.title, [pool] * len(golds), golds))
            for index, topic_candidates in enumerate(encoded.candidates):
                yield encoded._replace(
                    candidates=[topic_candidates],
                    gold=encoded.gold[[index]],
                    right=encoded.right[[index]],
                )


def load_examples(file):
    with file.open("rb") as stream:
        return [
            record for record in read_examples(str(file), stream) if isinstance(record, Example)
        ]


def run_systems(examples, sources, subjects, references, out, budget):
    """The systems' rows, and the default's template, by which all are scored alike."""
    systems, templates = {}, {}
    for system, method in (("default", "default"), ("full", "paper")):
        trained = train_overviews(examples, sources, out, model=method, method=method)
        templates[method] = checkpoints.decode_template(trained.model["template"])
        result = write_overviews(subjects, sources, out, model=method, words=budget)
        rows = (row for row in result.excerpts.to_pylist() if row["model"] == method)
        systems[system] = [tuple(row[column] for column in COLUMNS) for row in rows]
    store, names = result.store, list(result.outcomes)
    references_by_name = {name_key(reference.title): reference for reference in references}
    references_by_name = {
        name: references_by_name[name_key(name)]
        for name in names
        if name_key(name) in references_by_name
    }
    model = store.manifest.get(TRAIN_RANKER, "paper")
    training_examples = checkpoints.get_examples(store.objects, [model.objects["examples"]])
    with retrieval.open_index(
        store.objects, shards.list_shards(store.manifest, [str(sources)])
    ) as index:
        baselines = Baselines(index, templates["paper"], training_examples, budget)
        writers = {
            "search": baselines.search,
            "no-template": baselines.no_template,
            "disjoint": baselines.disjoint,
        }
        if references_by_name:
            writers["oracle"] = lambda name: (
                baselines.oracle(name, references_by_name[name])
                if name in references_by_name
                else ()
            )
        for system, writer in writers.items():
            systems[system] = [
                (name, heading, source.id, text)
                for name in names
                for heading, source, text in writer(name)
            ]
    return (
        systems,
        templates["default"],
        [reference._replace(title=name) for name, reference in references_by_name.items()],
    )


def compute_scores(template, rows, references):
    sections = {}
    for subject, heading, _, text in rows:
        sections.setdefault(subject, []).append(ExampleSection(heading, text))
    articles = {
        name: Example(name, "", tuple(subject_sections))
        for name, subject_sections in sections.items()
    }
    return scoring.score(template, articles, references)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", metavar="DATA_FOLDER", type=Path)
    parser.add_argument("--to", metavar="FOLDER", type=Path, required=True)
    parser.add_argument("--words", type=int, default=800)
    reference_group = parser.add_mutually_exclusive_group()
    reference_group.add_argument(
        "--references", metavar="FILE", type=Path, help="In the examples' format."
    )
    reference_group.add_argument(
        "--held-out", action="store_true", help="Write every third example."
    )
    options = parser.parse_args()
    data = options.data.resolve()
    examples, subjects = data / "examples.jsonl", data / "subjects.txt"
    references = load_examples(options.references) if options.references else []
    with tempfile.TemporaryDirectory() as name:
        if options.held_out:
            lines, held_out_file = examples.read_bytes().splitlines(), Path(name, "held_out.jsonl")
            held_out_file.write_bytes(b"\n".join(lines[::3]))
            (examples := Path(name, "training.jsonl")).write_bytes(
                b"\n".join(lines[1::3] + lines[2::3])
            )
            references = load_examples(held_out_file)
            subjects = [reference.title for reference in references]
        systems, template, references = run_systems(
            examples, data / "sources.jsonl", subjects, references, f"{name}/store", options.words
        )
    options.to.mkdir(parents=True, exist_ok=True)
    for system, rows in systems.items():
        lines = (json.dumps(dict(zip(COLUMNS, row, strict=True))) + "\n" for row in rows)
        (options.to / f"{system}.jsonl").write_text("".join(lines))
        if references:
            print(system, json.dumps(compute_scores(template, rows, references)))


if __name__ == "__main__":
    main()
