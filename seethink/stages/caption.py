"""The caption stage: describe each picture once, or once for each item if the instruction holds the question."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from seethink.benchmarks.templates import fill_text, placeholders
from seethink.core.errors import UserError
from seethink.core.items import Item, Picture
from seethink.core.schema import Experiment, ModelConfig
from seethink.models.caller import Caller
from seethink.models.registry import backend_module
from seethink.stages.shared import picture_text
from seethink.stages.shared.artefacts import CAPTIONS, EVALUATED, SUPPORT, PictureText
from seethink.stages.shared.context import Context
from seethink.stages.shared.picture_text import ask_each, describe, never_empty, section_for, showing, warn_if_cut_off
from seethink.stages.shared.questions import question_values
from seethink.stages.shared.usage import tally

_GUIDE_TOKENS = 96


@dataclass(frozen=True)
class Section:
    captions: picture_text.Section
    guide: ModelConfig | None  # the reasoner, where it first says what to look for


def configure(experiment: Experiment) -> Section | None:
    captions, reasoner = section_for("captioner", experiment), experiment.reasoner
    if captions is None:
        return None
    if not getattr(captions.source, "guide", None) or not isinstance(reasoner, ModelConfig):
        return Section(captions, None)
    # The reasoner's own limit and stop are set for an answer, which is often one letter.
    limit = max(_GUIDE_TOKENS, reasoner.max_new_tokens or 0)
    return Section(captions, reasoner.model_copy(update={"max_new_tokens": limit, "stop_after": None}))


def plugins(section: Section) -> list[str]:
    return [*picture_text.plugins(section.captions), *([backend_module(section.guide)] if section.guide else [])]


def _templates(captioner: ModelConfig) -> list[str]:
    return captioner.questions or [captioner.instruction or ""]


def _as_pairs(questions: Sequence[str], rows: Sequence[PictureText]) -> PictureText:
    """Join the answers about a picture into one text. It is an error if a call failed, or if every answer is empty."""
    if not any(never_empty(row).text for row in rows):
        return never_empty(rows[0])
    failed = next((row for row in rows if row.text is None), None)
    pairs = (f"Question: {question}\nAnswer: {row.text}" for question, row in zip(questions, rows, strict=True))
    return failed or PictureText(rows[0].name, "\n".join(pairs), is_cut_off=any(row.is_cut_off for row in rows))


def _captions(
    caller: Caller, shown: Sequence[tuple[Picture, Mapping[str, str]]], context: Context
) -> list[PictureText]:
    """Return a caption for each picture, which comes with the values for the instruction's placeholders."""
    templates = _templates(caller.config)
    asked = [(picture, [fill_text(template, **values) for template in templates]) for picture, values in shown]
    # All the questions are asked together, so that the model can encode each picture once.
    messages = [showing(picture, question, context) for picture, questions in asked for question in questions]
    rows = ask_each(caller, messages)
    if not caller.config.questions:
        return list(map(never_empty, rows))
    count = len(templates)
    return [_as_pairs(questions, rows[at * count : (at + 1) * count]) for at, (_, questions) in enumerate(asked)]


def _items_with_pictures(context: Context) -> list[Item]:
    support = (example.item for example in SUPPORT.read(context.work))
    items = [*EVALUATED.read(context.work), *support]
    items = [item for item in items if item.pictures and all(picture.sha256 for picture in item.pictures)]
    if items and not any(any(question_values(item).values()) for item in items):
        raise UserError(
            "the captioner's instruction asks for the question, but these items have no text of their own. "
            "Remove the placeholders from captioner.instruction, and unset captioner.guided."
        )
    return items


def _caption_for_each_item(captioner: ModelConfig, guide: ModelConfig | None, context: Context) -> None:
    """Write a caption for each picture of each item, after asking the guide, if there is one, what to look for."""
    items = _items_with_pictures(context)
    advice: dict[str, PictureText] = {item.id: PictureText(item.id, "") for item in items}
    header: dict[str, Any] = {}
    if guide:
        with context.calling(guide, "reasoner", "guide") as caller:
            asked = [(item.id, (fill_text(str(captioner.guide), **question_values(item)),)) for item in items]
            advice = {row.name: never_empty(row) for row in ask_each(caller, asked)}
        warn_if_cut_off("reasoner", list(advice.values()))
        header["guide"] = tally(caller)
    pairs = [(item, picture) for item in items for picture in dict.fromkeys(item.pictures)]
    shown = [
        (picture, question_values(item, picture) | {"look_for": look_for})
        for item, picture in pairs
        if (look_for := advice[item.id].text) is not None
    ]
    with context.calling(captioner, "captioner", "caption") as caller:
        captions = iter(written := _captions(caller, shown, context))
    warn_if_cut_off("captioner", written)
    rows = (
        dataclasses.replace(next(captions), item=item.id)
        if advice[item.id].text is not None
        else PictureText(picture.name, error=f"the reasoner gave no guidance: {advice[item.id].error}", item=item.id)
        for item, picture in pairs
    )
    CAPTIONS.write(context.work, rows, **tally(caller), **header)


def run(section: Section | None, context: Context) -> None:
    def ask(caller: Caller, pictures: list[Picture]) -> list[PictureText]:
        return _captions(caller, [(picture, {}) for picture in pictures], context)

    captioner = section and section.captions.source
    if section and isinstance(captioner, ModelConfig) and any(map(placeholders, _templates(captioner))):
        _caption_for_each_item(captioner, section.guide, context)
    else:
        describe(section.captions if section else None, context, "caption", CAPTIONS, ask)
