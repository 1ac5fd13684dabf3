"""Terminal summaries of a run and of a store."""

from backnumber.engine.ingest.inputs import count_unreadable
from backnumber.engine.printing import (
    MAX_EXAMPLES,
    format_count,
    print_line,
    print_pending_work,
    print_unused_inputs,
)
from backnumber.overview.algorithms.ranker import MIN_TRAINING_EXAMPLES
from backnumber.overview.locations import INVENTORY
from backnumber.overview.result import OverviewResult
from backnumber.overview.schemas import (
    MODEL_SOURCES,
    STORE_SOURCES,
    SUBJECT_LISTS,
    TRAIN_RANKER,
    WRITE_ARTICLES,
)
from backnumber.overview.stages import documents, template_files
from backnumber.store import Store


def print_result(result: OverviewResult) -> None:
    if result.store.dry_run:
        _print_dry_run(result)
        return
    if result.scope.is_training:
        _print_model(result)
    else:
        _print_articles(result)
    print_unused_inputs(result.unreadable, result.unreadable_examples, result.store.root)


def print_status(store: Store) -> None:
    manifest = store.manifest
    for kind, source in sorted(INVENTORY.list_source_refs(manifest)):
        count, examples = count_unreadable(documents.list_batches(manifest, (kind, source)))
        print_line(f"Source {source}\n  {kind}; {count:,} files or rows could not be used")
        for example in examples[:MAX_EXAMPLES]:
            print_line(f"  Unreadable: {example}")
    for (model, location), subject_list in manifest.get_all(SUBJECT_LISTS).items():
        subjects = format_count(len(subject_list["subjects"]), "subject")
        print_line(f"Source {location}\n  {subjects} of {model}")
    articles, models = manifest.get_grouped(WRITE_ARTICLES), manifest.get_grouped(TRAIN_RANKER)
    for model in sorted({*articles, *models}):
        word_counts = [entry.summary["words"] for entry in articles.get(model, {}).values()]
        example_count = models[model][model].summary["examples"] if model in models else 0
        print_line(
            f"Model {model}: {format_count(example_count, 'example')}; "
            f"{format_count(sum(map(bool, word_counts)), 'article')} for "
            f"{format_count(len(word_counts), 'subject')}.\n"
        )


def _print_model(result: OverviewResult) -> None:
    model, name = result.model, result.scope.model
    print_line(
        f"Model '{name}', from {format_count(model['examples'], 'example')}; "
        f"{model['with sources']:,} had sources to learn from."
    )
    if (omitted := result.omitted_examples).get("example_count"):
        print_line(
            f"Training uses at most {model['examples']:,} examples, so model '{name}' left out "
            f"{omitted['example_count']:,} from {format_count(omitted['file_count'], 'file')}. "
            "The table `inputs` lists every file."
        )
        for path, omitted_count, total_count in omitted["largest"]:
            print_line(f"  {path}: {omitted_count:,} of {total_count:,}")
    if model["method"] == "default" and model["with sources"] < MIN_TRAINING_EXAMPLES:
        print_line(
            f"With fewer than {MIN_TRAINING_EXAMPLES}, "
            "passages are ranked by topic and common words."
        )
        print_line("To learn a ranker, give --sources on the examples' own subjects.")
    print_line("Sections: " + ", ".join(heading for heading, *_ in model["template"]))
    if template_files.is_edited(result.store, name):
        learned = template_files.get_location(result.store, name, is_learned=True)
        print_line(f"Your edited {result.template_file} stays in use. The new template: {learned}")
    else:
        print_line(f"Template, yours to edit: {result.template_file}")


def _print_articles(result: OverviewResult) -> None:
    word_counts = [row["words"] for row in result.outcomes.values() if row["words"]]
    print_line(
        f"Articles: {len(word_counts):,} for {format_count(len(result.outcomes), 'subject')}, "
        f"of {sum(word_counts) // max(1, len(word_counts)):,} words on average. "
        f"This run drafted {format_count(result.computed.get(WRITE_ARTICLES.name, 0), 'subject')}."
    )
    skipped = [(name, row["reason"]) for name, row in result.outcomes.items() if row["reason"]]
    for name, reason in skipped[:MAX_EXAMPLES]:
        print_line(f"No article on {name}: {reason}.")
    if len(skipped) > MAX_EXAMPLES:
        print_line(
            f"The table `subjects` gives the reasons for {len(skipped) - MAX_EXAMPLES:,} more."
        )
    sources = result.store.manifest.get_grouped(MODEL_SOURCES).get(result.scope.model, {})
    if len(sources) > 1:
        print_line(f"They draw on all of: {', '.join(sources)}. `backnumber forget` removes one.")
    print_line(f"Site: {result.site}")


def _print_dry_run(result: OverviewResult) -> None:
    manifest = result.store.manifest
    for kind, source in sorted(result.scope.source_refs):
        if months := manifest.get_grouped(STORE_SOURCES).get(source):
            amount = format_count(len(months), "month")
        else:
            amount = format_count(INVENTORY.count_files(manifest, (kind, source)), "file")
        print_line(f"Found {amount} of {kind} in {source}.")
    if result.outcomes:
        print_line(f"Found {format_count(len(result.outcomes), 'subject')}.")
    print_pending_work(result.computed)
