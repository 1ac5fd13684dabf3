"""Reading the package's data files and writing generated files."""

import tomllib
import uuid
from collections.abc import Callable
from importlib import resources
from pathlib import Path
from typing import Any


def load_toml_resource(name: str) -> dict[str, Any]:
    return tomllib.loads(resources.files("backnumber.synthetic").joinpath(name).read_text("utf-8"))


def write_if_absent(path: Path, render: Callable[[], bytes]) -> None:
    """Create `path` unless it exists: it may be the user's, and a rerun must find no change."""
    if path.exists(follow_symlinks=False):
        return
    if not path.parent.is_dir():
        path.parent.mkdir(parents=True, exist_ok=True)
    # Write a hidden file and rename it, so that a kill cannot leave a truncated `path`.
    temporary_path = path.with_name(f".{path.stem}.{uuid.uuid4().hex}.partial")
    try:
        temporary_path.write_bytes(render())
        temporary_path.replace(path)
    except BaseException:
        temporary_path.unlink(missing_ok=True)
        raise
