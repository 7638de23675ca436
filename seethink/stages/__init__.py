"""The stages of dvc.yaml, a module each. DVC, sweeps and Python all run these."""

import importlib
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, cast

from seethink.core.schema import Experiment
from seethink.stages.shared.context import Context

RESOLVED = Path("outputs/resolved.yaml")  # what compose writes, and the other stages read
STAGES = ("download", "select", "caption", "summarise", "ocr", "prompt", "embed", "fit", "reason", "score", "report")

Section = TypeVar("Section")


class Stage(Protocol[Section]):
    def configure(self, experiment: Experiment) -> Section | None:
        """Return a dataclass of all that the stage depends on, or None if the experiment does not need it."""
        ...

    def plugins(self, section: Section) -> list[str]:
        """Return the modules that the stage imports by name."""
        ...

    def run(self, section: Section, context: Context) -> None: ...


if TYPE_CHECKING:
    # For mypy alone. At run time a stage is imported by name, so that an edit to one reruns no other.
    from seethink.stages import caption, download, embed, fit, ocr, prompt, reason, report, score, select, summarise

    _CHECKED: list[Stage[Any]] = [download, select, caption, summarise, ocr, prompt, embed, fit, reason, score, report]


def stage_module(name: str) -> str:
    return f"{__name__}.{name}"


def load_stage(name: str) -> Stage[Any]:
    return cast(Stage[Any], importlib.import_module(stage_module(name)))
