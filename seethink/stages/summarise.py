"""The summarise stage: have a text model cut each picture's caption to one sentence."""

import re
from dataclasses import replace

from seethink.benchmarks.templates import fill_text
from seethink.core.items import Picture
from seethink.core.schema import Experiment
from seethink.models.caller import Caller
from seethink.stages.shared.artefacts import CAPTIONS, SUMMARIES, PictureText
from seethink.stages.shared.context import Context
from seethink.stages.shared.picture_text import Section, ask_each, describe, plugins, section_for

__all__ = ["configure", "plugins", "run"]

_MARKER = re.compile(r"Summary\*{0,2}[:：]\*{0,2}")


def configure(experiment: Experiment) -> Section | None:
    return section_for("summariser", experiment)


def _after_marker(row: PictureText) -> PictureText:
    """Return what follows the last "Summary:" in the reply, or the whole reply if it has none."""
    if row.text is None:
        return row
    summary = _MARKER.split(row.text)[-1].strip()
    return replace(row, text=summary) if summary else replace(row, text=None, error="the summariser's reply is empty")


def run(section: Section | None, context: Context) -> None:
    captions = list(CAPTIONS.read(context.work))
    captioned = {row.name for row in captions}

    def ask(caller: Caller, pictures: list[Picture]) -> list[PictureText]:
        wanted = {picture.name for picture in pictures}
        rows = [replace(row, is_cut_off=False) for row in captions if row.name in wanted]
        template = caller.config.instruction or ""
        messages = [(row.name, (fill_text(template, qa_pairs=row.text),)) for row in rows if row.text is not None]
        summaries = map(_after_marker, ask_each(caller, messages))
        return [row if row.text is None else replace(next(summaries), item=row.item) for row in rows]

    describe(section, context, "summarise", SUMMARIES, ask, lambda picture: picture.name in captioned)
