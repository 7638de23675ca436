"""caption: one text for each distinct picture."""

from seethink.config.schema import Experiment
from seethink.pipeline.artefacts import CAPTIONS
from seethink.pipeline.context import Context
from seethink.pipeline.describing import Section, describe, plugins, section_for

__all__ = ["configure", "plugins", "run"]


def configure(experiment: Experiment) -> Section | None:
    return section_for("captioner", experiment)


def run(section: Section | None, context: Context) -> None:
    describe(section, context, "caption", CAPTIONS)
