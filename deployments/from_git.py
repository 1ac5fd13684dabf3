"""Deploy prefect.yaml for workers that have no checkout: each run clones a git repository."""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import yaml  # type: ignore[import-untyped]

from backnumber.errors import InputError

_PREFECT_FILE = Path(__file__).resolve().with_name("prefect.yaml")


def build_prefect_file(url: str, revision: str | None) -> dict[str, Any]:
    """Return the contents of prefect.yaml, with a pull step that clones `url` at `revision`."""
    # Only SSH may name a user. Over HTTP, a token is often passed as the user name.
    if re.search("[@?#]", re.sub(r"^(ssh://)?[\w.-]+@", "", url)):
        raise InputError(
            "The repository's URL has a password, a token or a query, which Prefect would store "
            "and log. Remove it, and give the workers an SSH key or a git credential helper."
        )
    arguments = {"repository": url, "clone_directory_name": "checkout"}
    if revision:
        arguments["commit_sha" if re.fullmatch("[0-9a-f]{40}", revision) else "branch"] = revision
    document: dict[str, Any] = yaml.safe_load(_PREFECT_FILE.read_bytes())
    document["pull"] = [{"prefect.deployments.steps.git_clone": arguments}]
    for deployment in document["deployments"]:
        # A run starts in the clone, so it imports the library from the same commit as the flows.
        deployment["work_pool"]["job_variables"] = {"env": {"PYTHONPATH": "src"}}
    return document


def main() -> int:
    parser = argparse.ArgumentParser("python -m deployments.from_git", description=__doc__)
    parser.add_argument("url", metavar="URL", help="The repository, without credentials.")
    parser.add_argument("--revision", help="A branch, a tag or a full commit hash. Default: HEAD.")
    options = parser.parse_args()
    try:
        document = build_prefect_file(options.url, options.revision)
    except InputError as error:
        print(f"backnumber: {error}", file=sys.stderr)
        return error.exit_status
    # Prefect's placeholders can set a step's arguments but cannot select the step.
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
        yaml.safe_dump(document, file)
        command = ["prefect", "--no-prompt", "deploy", "--all", "--prefect-file", file.name]
        return subprocess.call([sys.executable, "-m", *command], cwd=_PREFECT_FILE.parents[1])


if __name__ == "__main__":
    sys.exit(main())
