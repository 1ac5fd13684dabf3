"""The commands and their arguments."""

import argparse
from importlib import metadata
from typing import Any

from backnumber import registry
from backnumber.cli.log_setup import DEFAULT_LOG_LEVEL, LOG_LEVELS
from backnumber.cli.options import add_flags
from backnumber.engine.settings import BackfillOptions, DateRange, JobSettings, RunSettings
from backnumber.site.search.settings import SearchSettings

_EXIT_STATUS = (
    "Exit status: 0 done; 1 failed; 2 wrong usage or unusable input; "
    "3 done, but a needed file or row could not be read; 130 interrupted."
)
_CLUSTER_FIELDS = ("workers", "scheduler")


def build_parser() -> argparse.ArgumentParser:
    """The namespace's `command` names the module of `backnumber.cli` that runs it."""
    parser = argparse.ArgumentParser(
        "backnumber", description="Turn a news archive into answers.", epilog=_EXIT_STATUS
    )
    parser.add_argument("--version", action="version", version=metadata.version("backnumber"))
    _add_log_level(parser, DEFAULT_LOG_LEVEL)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    summary = "Run the jobs on generated newspapers, newscasts and sources."
    demo = _add_command(commands, "demo", summary)
    demo.add_argument("--out", metavar="STORE", help="Default: backnumber-demo.")
    add_flags(demo, RunSettings, only=["workers"])
    job_actions = _add_job_commands(commands)
    _add_evaluation_commands(commands, job_actions["overview"])
    _add_store_commands(commands)
    return parser


def _add_job_commands(commands: Any) -> dict[str, Any]:
    """Add each job's commands and its backfill. Return the subparsers of jobs that have actions."""
    job_actions = {}
    for model in registry.list_settings_models():
        if model.action and model.job not in job_actions:
            summary = registry.list_settings_models(model.job)[-1].__doc__ or ""
            group = _add_command(commands, model.job, summary)
            job_actions[model.job] = group.add_subparsers(required=True, metavar="ACTION")
        _add_job_command(job_actions.get(model.job, commands), model.action or model.job, model)
    backfill = _add_command(commands, "backfill", "Run a job over a long range, in slices.")
    jobs = backfill.add_subparsers(required=True, metavar="JOB")
    for name in registry.JOB_NAMES:
        model = registry.list_settings_models(name)[-1]
        command = _add_job_command(jobs, name, model)
        command.set_defaults(is_backfill=True)
        add_flags(
            command, BackfillOptions, None if issubclass(model, DateRange) else ["concurrency"]
        )
    return job_actions


def _add_job_command(commands: Any, name: str, model: type[JobSettings]) -> argparse.ArgumentParser:
    command = _add_command(commands, name, model.__doc__ or "")
    command.set_defaults(command="job", settings_model=model)
    add_flags(command, model)
    command.add_argument("--config", metavar="FILE", help="TOML file of settings; flags win.")
    return command


def _add_evaluation_commands(commands: Any, overview_actions: Any) -> None:
    evaluate = _add_store_command(
        commands, "align-evaluate", "Measure a store's linking against true links."
    )
    fit = _add_store_command(commands, "align-fit", "Fit a store's linking to true links.")
    for command, count in ((evaluate, None), (fit, "?")):
        command.add_argument(
            "links", metavar="LINKS", nargs=count, help="Table: story_id, article_id."
        )
        command.add_argument(
            "--only-listed",
            action="store_true",
            help="Leave unlisted stories out. Default: on the days listed, they have no article.",
        )
    fit.add_argument("--from-scratch", action="store_true", help="Ignore the model that ships.")
    fit.add_argument("--to", metavar="FILE", help="Also write the model there, as JSON.")
    fit.add_argument("--reset", action="store_true", help="Go back to the model that ships.")
    add_flags(fit, RunSettings, only=_CLUSTER_FIELDS)

    summary = "Score a store's articles against references."
    score = _add_store_command(overview_actions, "score", summary)
    score.set_defaults(command="overview_score")
    score.add_argument("references", metavar="REFERENCES", help="Articles, in any examples' form.")
    score.add_argument("--model", metavar="NAME", default="default", help="Default: default.")


def _add_store_commands(commands: Any) -> None:
    verify = _add_store_command(
        commands, "verify", "Check every object of a store against its manifest."
    )
    verify.add_argument("--heal", action="store_true", help="Recompute what is corrupt.")
    add_flags(verify, RunSettings, only=_CLUSTER_FIELDS)
    gc = _add_store_command(commands, "gc", "Delete superseded objects. It is safe while jobs run.")
    add_flags(gc, RunSettings, only=[*_CLUSTER_FIELDS, "dry_run"])

    _add_store_command(commands, "status", "Show what a store holds, and its last runs.")

    forget = _add_store_command(commands, "forget", "Remove a source from a store.")
    forget.add_argument("source", metavar="SOURCE", help="A directory or file that was read.")
    add_flags(forget, RunSettings, only=_CLUSTER_FIELDS)

    export = _add_store_command(commands, "export", "Write one of a store's tables.")
    export.add_argument("table", metavar="TABLE", help="Such as eras, pages or links.")
    export.add_argument(
        "--format",
        type=str.lower,
        choices=["csv", "jsonl", "parquet"],
        help="Default: by the extension of --to, else csv.",
    )
    export.add_argument("--to", metavar="FILE", help="Default: standard output.")

    site = _add_store_command(commands, "site", "Write a store's site, STORE/site/index.html.")
    site.add_argument("--name", metavar="TEXT", help="Heads every page. The store remembers it.")
    site.add_argument("--notice", metavar="TEXT", help="Ends every page: rights, or a contact.")
    add_flags(site, RunSettings, only=_CLUSTER_FIELDS)

    search = _add_store_command(
        commands, "search", "Find stories, articles and overviews, as the site does."
    )
    search.add_argument(
        "words",
        metavar="WORDS",
        nargs="+",
        help="All must occur. Quote a phrase: '\"heavy rain\"'.",
    )
    add_flags(search, SearchSettings)
    search.add_argument(
        "--format", type=str.lower, choices=["csv", "jsonl"], help="Default: text to read."
    )


def _add_command(commands: Any, name: str, summary: str) -> argparse.ArgumentParser:
    command: argparse.ArgumentParser = commands.add_parser(
        name, help=summary, description=summary, allow_abbrev=False
    )
    command.set_defaults(command=name.replace("-", "_"))
    _add_log_level(command, argparse.SUPPRESS)  # a default would override the parent's value
    return command


def _add_store_command(commands: Any, name: str, summary: str) -> argparse.ArgumentParser:
    command = _add_command(commands, name, summary)
    command.add_argument("store", metavar="STORE", help="The location given to --out.")
    return command


def _add_log_level(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--log-level",
        metavar="LEVEL",
        type=str.lower,
        choices=LOG_LEVELS,
        default=default,
        help=f"Log to standard error: {', '.join(LOG_LEVELS)}. Default: {DEFAULT_LOG_LEVEL}.",
    )
