"""Backnumber turns a news archive into answers. docs/python.md describes these calls."""

import logging
from importlib import import_module
from typing import TYPE_CHECKING, Any

from backnumber.errors import BacknumberError, InputError, InternalError, StorageError

if TYPE_CHECKING:
    from backnumber.api import run_align, run_layout, train_overviews, write_overviews
    from backnumber.evaluation import evaluate_links, fit_links, score_overviews
    from backnumber.maintenance.garbage_collection import collect_garbage
    from backnumber.maintenance.rebuild import build_site, forget
    from backnumber.maintenance.verify import verify
    from backnumber.site.search.query import search

logging.getLogger(__name__).addHandler(logging.NullHandler())

__all__ = [
    "BacknumberError",
    "InputError",
    "InternalError",
    "StorageError",
    "build_site",
    "collect_garbage",
    "evaluate_links",
    "fit_links",
    "forget",
    "run_align",
    "run_layout",
    "score_overviews",
    "search",
    "train_overviews",
    "verify",
    "write_overviews",
]
_MODULES = {
    "collect_garbage": "maintenance.garbage_collection",
    "verify": "maintenance.verify",
    "evaluate_links": "evaluation",
    "fit_links": "evaluation",
    "score_overviews": "evaluation",
    "build_site": "maintenance.rebuild",
    "forget": "maintenance.rebuild",
    "search": "site.search.query",
}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `backnumber --help` does not wait for Arrow and OpenCV.
    if name in __all__:
        return getattr(import_module(f"backnumber.{_MODULES.get(name, 'api')}"), name)
    raise AttributeError(f"module 'backnumber' has no attribute '{name}'")
