"""The config file: one TOML file of locations and settings, for every job and schedule."""

import difflib
import tomllib
from collections.abc import Mapping
from typing import Any

from backnumber import registry
from backnumber.engine.settings import JobSettings, format_flag
from backnumber.errors import InputError
from backnumber.io.filesystem.locations import get_parent, join_location, make_absolute
from backnumber.io.filesystem.user_files import read_user_file

# The flows read [schedule] themselves.
_TABLE_NAMES = (*registry.JOB_NAMES, "schedule")


def read_settings[Settings: JobSettings](
    model: type[Settings], config: str | None, overrides: Mapping[str, Any] = {}
) -> Settings:
    """`overrides` take precedence over the job's table, and that over the file's top level."""
    file_values = read_job_values(config, model) if config else {}
    values = {**file_values, **overrides}
    for name, field in model.model_fields.items():
        if field.is_required() and name not in values:
            label = name.upper() if name in model.positional_fields else format_flag(name)
            label = f"{config}: '{name}' in [{model.job}]" if config else label
            raise InputError(f"{label} is missing. {field.description}")
    origins = {name: f"{config}: {name}" for name in file_values.keys() - overrides}
    return model.parse(values, origins)


def read_job_values(config: str, model: type[JobSettings]) -> dict[str, Any]:
    """Return the file's values for `model`, not validated. Paths are relative to the file."""
    document, job = read_config(config), model.job
    tables = {name: document.pop(name, {}) for name in _TABLE_NAMES}
    fields, values = _index_fields(model), {}
    # The top level may hold any job's settings, and a job's commands share its table.
    for table, job_names in ((document, registry.JOB_NAMES), (tables[job], [job])):
        allowed_keys = _index_fields(*registry.list_settings_models(*job_names))
        for key, value in table.items():
            normalized_key = format_flag(key.lower()).removeprefix("--")
            if normalized_key not in allowed_keys:
                matches = difflib.get_close_matches(normalized_key, [*allowed_keys, *tables], 1)
                hint = (
                    f"Did you mean '{matches[0]}'?"
                    if matches
                    else f"See `backnumber {job} --help`."
                )
                raise InputError(f"{config}: '{key}' is no setting of {job}. {hint}")
            if name := fields.get(normalized_key):
                is_location = name in model.list_location_fields() and isinstance(value, str)
                values[name] = _resolve_location(config, value) if is_location else value
    return values


def read_config(config: str) -> dict[str, Any]:
    """Parse the file `config`, which may be an s3:// URL."""
    data = read_user_file(config, "Give --config a TOML file")
    try:
        document = tomllib.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{config} is not TOML in UTF-8: {error}. Correct it there.") from error
    for name in _TABLE_NAMES:
        if not isinstance(document.get(name, {}), dict):
            raise InputError(f"{config}: write [{name}] as a table, with its settings below it.")
    return document


def _index_fields(*models: type[JobSettings]) -> dict[str, str]:
    """Return the names of the models' fields, by their flags without the dashes in front."""
    return {format_flag(name)[2:]: name for model in models for name in model.model_fields}


def _resolve_location(config: str, location: str) -> str:
    """An empty `location` is left to fail validation, as it would mean the file's directory."""
    if location.removeprefix("file://")[:1] in ("", "~", "/"):
        return location
    return join_location(get_parent(make_absolute(config)), location)
