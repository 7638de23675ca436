"""The ocr stage: read the text that is printed in each picture."""

from dataclasses import replace

from seethink.benchmarks.protocol import find_benchmark
from seethink.benchmarks.templates import fill_text
from seethink.core.items import Picture
from seethink.core.schema import Experiment
from seethink.models.caller import Caller
from seethink.stages.shared.artefacts import OCR, PictureText
from seethink.stages.shared.context import Context
from seethink.stages.shared.picture_text import Section, ask_each, describe, plugins, section_for, showing

__all__ = ["configure", "plugins", "run"]


def configure(experiment: Experiment) -> Section | None:
    return section_for("ocr", experiment)


def run(section: Section | None, context: Context) -> None:
    def ask(caller: Caller, pictures: list[Picture]) -> list[PictureText]:
        assert section, "only a section names a model"
        separator = find_benchmark(section.benchmark).ocr_separator
        instruction = fill_text(caller.config.instruction or "")
        rows = ask_each(caller, [showing(picture, instruction, context) for picture in pictures])
        # An OCR engine puts each piece of text on a line of its own.
        return [replace(row, text=separator.join(row.text.split("\n"))) if row.text else row for row in rows]

    describe(section, context, "ocr", OCR, ask)
