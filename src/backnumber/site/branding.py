"""The site's name, and the notice in the footer of each page."""

from contextvars import ContextVar
from typing import NamedTuple

from backnumber.engine.run import Run
from backnumber.engine.stage import DriverStep
from backnumber.site.schemas import BRANDING, SAVE_BRANDING
from backnumber.store import Manifest


class Branding(NamedTuple):
    name: str = "Backnumber"
    notice: str = ""


# Set while a partition renders its pages. Each thread has its own value.
current_branding: ContextVar[Branding] = ContextVar("branding")


def load_branding(manifest: Manifest) -> Branding:
    return Branding(**manifest.get(BRANDING) or {})


def build_branding_step(name: str | None, notice: str | None) -> DriverStep:
    """None keeps the saved value, and "" restores the default."""
    arguments = {"name": name, "notice": notice}
    overrides = {field: text.strip() for field, text in arguments.items() if text is not None}

    def save_branding(run: Run) -> None:
        if overrides:
            values = load_branding(run.store.manifest)._asdict() | overrides
            run.commit(BRANDING.assign({field: text for field, text in values.items() if text}))

    return DriverStep(SAVE_BRANDING, save_branding)
