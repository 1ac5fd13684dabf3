"""Rendering the Jinja templates. Every value is escaped."""

from functools import cache
from importlib import metadata
from typing import Any

import jinja2

from backnumber.engine.printing import format_count
from backnumber.site import addresses
from backnumber.site.branding import current_branding
from backnumber.site.highlighting import highlight_terms
from backnumber.site.layout.palette import get_era_colour, get_era_symbol
from backnumber.site.schemas import Files
from backnumber.text.words import UNSPACED

VERSION = metadata.version("backnumber")
_LANGUAGE_SAMPLE_LENGTH = 400


def render_page(template: str, path: str, **values: Any) -> Files:
    values |= {"root": "../" * path.count("/"), "section": path.partition("/")[0]}
    return {path: render_template(template, branding=current_branding.get(), **values)}


def render_template(template: str, **values: Any) -> bytes:
    return _build_environment().get_template(template).render(values).encode()


def detect_language(text: str) -> str:
    sample = text[:_LANGUAGE_SAMPLE_LENGTH]
    return "ja" if len(UNSPACED.findall(sample)) > len(sample) / 4 else "en"


@cache
def _build_environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("backnumber.site"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals |= {"urls": addresses, "version": VERSION}
    environment.filters |= {
        "number": "{:,}".format,
        "percent": "{:.0%}".format,
        "format_count": format_count,
        "era_colour": get_era_colour,
        "era_symbol": get_era_symbol,
        "highlight": highlight_terms,
        "language": detect_language,
    }
    return environment
