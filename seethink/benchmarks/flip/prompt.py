"""Asking about a flip. The left stack is always story 1."""

import dataclasses
import string

from seethink.benchmarks.flip import SIDES, STACK_SIZE
from seethink.benchmarks.protocol import Conversation, PromptContext
from seethink.benchmarks.templates import Parts, between, fill, fill_text
from seethink.core.errors import UserError
from seethink.core.items import Example, Item, Picture, Stack
from seethink.files.digests import digest


def _description(picture: Picture, context: PromptContext) -> str:
    """Return the text that stands for a picture: its caption, its OCR text or both."""
    wording, modality = context.wording, context.modality
    text = context.captions[picture.name] if modality.captions else wording["unseen_picture"]
    if modality.ocr and (ocr := context.ocr[picture.name]):
        text = fill_text(wording["caption_and_ocr" if modality.captions else "ocr_alone"], caption=text, ocr=ocr)
    elif modality.ocr and not modality.captions:
        text = wording["no_ocr"]
    # As in the paper, so that a caption can break neither its line nor its quotes.
    return text.replace("\n", "").replace('"', "'")


def _stacks(item: Item) -> tuple[tuple[Picture, ...], tuple[Picture, ...]]:
    return item.pictures[:STACK_SIZE], item.pictures[STACK_SIZE:]


def _story(stack: tuple[Picture, ...], context: PromptContext) -> Parts:
    wording = context.wording
    if context.modality.pictures == "stacked":
        return (Stack(stack),)
    separator, numbered = wording["story_line_separator"], zip("1234", stack, strict=True)
    if context.modality.pictures == "separate":
        return between(separator, (fill(wording["picture_line"], position=at, picture=(own,)) for at, own in numbered))
    lines = (fill_text(wording["story_line"], position=at, caption=_description(own, context)) for at, own in numbered)
    return (separator.join(lines),)


def stories(item: Item, context: PromptContext) -> Parts:
    left, right = (_story(stack, context) for stack in _stacks(item))
    return fill(context.wording["stories"], left=left, right=right)


def _reframed(item: Item, context: PromptContext) -> Parts:
    """Return the question with lettered captions. The letters follow a hash, so they do not reveal the right order."""
    left, right = ([_description(picture, context) for picture in stack] for stack in _stacks(item))
    captions = sorted({*left, *right}, key=lambda caption: digest([context.prompt.seed, item.id, caption]))
    letters = dict(zip(captions, string.ascii_uppercase, strict=False))
    return fill(
        context.wording["reframed_orders_prompt"],
        lettered_captions="\n".join(f"{letter}: {caption}" for caption, letter in letters.items()),
        left_letters=str([letters[caption] for caption in left]),
        right_letters=str([letters[caption] for caption in right]),
    )


def _exemplar(example: Example, context: PromptContext) -> Parts:
    true_answer = SIDES.index(str(example.label.answer)) + 1
    return fill(
        context.wording["history_correct" if example.label.details["answered_rightly"] else "history_wrong"],
        stories=stories(example.item, context),
        true_answer=str(true_answer),
        opposite_answer=str(3 - true_answer),
    )


def _history(item: Item, context: PromptContext) -> Parts:
    if len(context.support) != context.prompt.k:
        raise UserError(
            f"only {len(context.support)} of the {context.prompt.k} exemplars have texts for all their pictures. "
            "Choose other exemplars with prompt.seed."
        )
    shown = between(context.wording["history_separator"], (_exemplar(example, context) for example in context.support))
    return fill(context.wording["history_prompt"], exemplars=shown, stories=stories(item, context))


def _question(item: Item, context: PromptContext) -> Parts:
    prompt = context.prompt
    if prompt.style == "reframed":
        return _reframed(item, context)
    if prompt.style == "history":
        return _history(item, context)
    name = {"none": "story", "separate": "picture", "stacked": "stacked"}[context.modality.pictures]
    if prompt.style == "reframed_wording":
        name = prompt.style
    template = context.wording[f"{name}_cot_prompt" if prompt.reasoning else f"{name}_prompt"]
    return fill(template, stories=stories(item, context))


def _as_plain_text(stack: tuple[Picture, ...], context: PromptContext) -> str:
    line = context.wording["likelihood_line"]
    return "".join(
        fill_text(line, position=str(position), caption=_description(picture, context).strip())
        for position, picture in enumerate(stack, 1)
    )


def conversations(item: Item, context: PromptContext) -> list[Conversation]:
    """Return the one conversation that asks about this flip."""
    wording = context.wording
    if context.prompt.decide == "likelihood":
        orders = {side: _as_plain_text(stack, context) for side, stack in zip(SIDES, _stacks(item), strict=True)}
        return [Conversation((), lead=fill_text(wording["likelihood_lead"]), options=orders)]
    asked = Conversation((_question(item, context),), fill_text(wording["system"]))
    if context.prompt.decide == "choice":
        numbers = {side: f" {number}" for number, side in enumerate(SIDES, 1)}
        return [dataclasses.replace(asked, lead=fill_text(wording["choice_lead"]), options=numbers)]
    return [asked]
