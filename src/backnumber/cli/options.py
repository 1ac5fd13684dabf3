"""Flags, made from a job's settings model."""

import argparse
from collections.abc import Collection
from typing import Any, Literal, get_args, get_origin

from backnumber.engine.settings import Settings, format_flag

_METAVARS = {
    "out": "STORE",
    "corrections": "FILE",
    "template": "FILE",
    "model": "NAME",
    "subject": "NAME",
    "searxng": "URL",
    "time_zone": "ZONE",
    "title": "NAME",
    "only_title": "NAME",
    "pattern": "PATTERN",
    "scheduler": "ADDRESS",
    "from_date": "DATE",
    "to_date": "DATE",
}


def add_flags(
    parser: argparse.ArgumentParser, model: type[Settings], only: Collection[str] | None = None
) -> None:
    """Flags that are not passed stay out of the namespace, so that a config file's values apply."""
    for name, field in model.model_fields.items():
        if only is not None and name not in only:
            continue
        options: dict[str, Any] = {"help": (field.description or "").replace("%", "%%")}
        options["default"] = argparse.SUPPRESS
        types = (field.annotation, *get_args(field.annotation))
        choices = [get_args(type_) for type_ in types if get_origin(type_) is Literal]
        if name in getattr(model, "positional_fields", ()):
            parser.add_argument(name, nargs="?", metavar=name.upper(), **options)
            continue
        if field.annotation is bool:
            options["action"] = "store_true"
        elif choices:
            options |= {"choices": choices[0], "type": str.lower}
        else:
            is_source = name in getattr(model, "source_fields", ())
            options["metavar"] = _METAVARS.get(name, "SRC" if is_source else "N")
            options["action"] = "append" if get_origin(field.annotation) is list else "store"
        parser.add_argument(format_flag(name), dest=name, **options)
