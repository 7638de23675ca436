"""caption: one text for each distinct picture."""

from collections.abc import Iterator

from seethink.config.schema import Experiment
from seethink.items import Picture
from seethink.models.caller import Caller
from seethink.pipeline.artefacts import CAPTIONS, PictureText
from seethink.pipeline.context import Context
from seethink.pipeline.describing import Section, ask_each, describe, plugins, section_for, showing

__all__ = ["configure", "plugins", "run"]


def configure(experiment: Experiment) -> Section | None:
    return section_for("captioner", experiment)


def _as_pairs(questions: list[str], answers: list[list[PictureText]]) -> Iterator[PictureText]:
    for rows in zip(*answers, strict=True):
        failed = next((row for row in rows if row.text is None), None)
        pairs = (f"Question: {question}\nAnswer: {row.text}" for question, row in zip(questions, rows, strict=True))
        yield failed or PictureText(rows[0].name, "\n".join(pairs))


def run(section: Section | None, context: Context) -> None:
    def ask(caller: Caller, pictures: list[Picture]) -> list[PictureText]:
        questions = caller.config.questions
        answers = [
            ask_each(caller, "captioner", showing(pictures, question, context))
            for question in questions or [caller.config.instruction or ""]
        ]
        return list(_as_pairs(questions, answers)) if questions else answers[0]

    describe(section, context, "caption", CAPTIONS, ask)
