"""Asking a MULTI question: an instruction part, then the question, its knowledge and an ending."""

import itertools
import re
import string

from seethink.benchmarks.protocol import Conversation, PromptContext
from seethink.benchmarks.templates import Parts, fill_text, joined
from seethink.core.items import PICTURE_SLOT, Item, Part, Stack, slot
from seethink.files.unicode_forms import normalised

_OPTION = re.compile(r"(?<!\S)\(?([A-Z])[.、:)]")


def _letters(item: Item) -> str:
    """Return the letters of the options that the text lists, or ABCD if the options are in a picture."""
    listed = set(_OPTION.findall(normalised("NFKC", item.text)))
    letters = "".join(itertools.takewhile(listed.__contains__, string.ascii_uppercase))
    return letters if len(letters) > 1 else "ABCD"


def _kind(item: Item) -> str:
    return {"other": "op"}.get(item.groups["type"], item.groups["type"].lower())


def _takes_turns(item: Item, context: PromptContext) -> bool:
    return context.prompt.in_turn and len(item.pictures) > 1


def _guide(item: Item, context: PromptContext) -> str:
    """Return the name of the sentence that tells the model what it gets of the pictures."""
    modality = context.modality
    if modality.pictures != "none" and item.pictures:
        return "image_in_turn" if _takes_turns(item, context) else "image"
    # A question whose only pictures are in its knowledge entry can be answered, so it must not invite a refusal.
    if item.groups["pictures"] == "NI":
        return "pure_text_with_blank_image" if context.prompt.blank_picture else "pure_text"
    return "caption" if modality.captions or modality.ocr else "no_image"


def _instruction(item: Item, context: PromptContext) -> str:
    prompt, kind, topic = context.prompt, _kind(item), item.details["topic"]
    names = []
    if prompt.background:
        names.append("role" if topic else "role_without_topic")
    names.append(f"format_{kind}_cot" if prompt.reasoning and kind != "op" else f"format_{kind}")
    names.append(f"guide_{_guide(item, context)}")
    if prompt.example and kind != "op":
        names += [f"example_{kind}", "example_end"]
    type_name = context.wording[f"type_{kind}"]
    return "".join(fill_text(context.wording[name], topic=topic, type=type_name) for name in names)


def _description(name: str, context: PromptContext) -> str:
    modality = context.modality
    if modality.captions and modality.ocr and context.ocr[name]:
        return fill_text(context.wording["caption_and_ocr"], caption=context.captions[name], ocr=context.ocr[name])
    return (context.captions if modality.captions else context.ocr)[name]


def _with_pictures(text: str, item: Item, context: PromptContext, shown: set[int]) -> list[Part]:
    """Return the text with each picture or its description once: at its first tag, or in a list after the text."""
    modality = context.modality
    parts: list[Part] = []
    appended = []
    for index, piece in enumerate(PICTURE_SLOT.split(text)):
        if index % 2 == 0:
            parts.append(piece)
            continue
        number = int(piece)
        picture, is_new = item.pictures[number - 1], number not in shown
        shown.add(number)
        if is_new and modality.pictures != "none":
            parts += [slot(number), picture]
        elif not (is_new and (modality.captions or modality.ocr)):
            parts.append(slot(number))
        elif context.prompt.captions == "inline":
            parts.append(f"[IMAGE_{number}:{_description(picture.name, context)}]")
        else:
            parts.append(slot(number))
            appended.append(f"{slot(number)}: {_description(picture.name, context)}\n")
    return [*parts, "\n", *appended] if appended else parts


def _one_picture_a_turn(parts: Parts) -> list[Parts]:
    """Split a question into turns. `parts` alternate between a text that ends in a tag and that tag's picture."""
    turns: list[Parts] = []
    for text, picture in zip(parts[0::2], parts[1::2], strict=False):
        before, bracket, tag = str(text).rpartition("[")
        turns.append((before.strip() + bracket + tag, picture))
    remainder = str(parts[-1]).strip() if len(parts) % 2 else ""
    return [*turns[:-1], (*turns[-1], "\n" + remainder)]


def conversations(item: Item, context: PromptContext) -> list[Conversation]:
    """Return the one conversation that asks this question."""
    prompt, wording = context.prompt, context.wording
    instruction = "" if prompt.system == "none" else _instruction(item, context)
    shown: set[int] = set()
    parts = [instruction if prompt.system == "merged" else "", *_with_pictures(item.text, item, context, shown)]
    if "knowledge" in item.details:
        parts += [
            fill_text(wording["knowledge_intro"]),
            *_with_pictures(item.details["knowledge"], item, context, shown),
        ]
    parts.append(fill_text(wording["ending_cot" if prompt.reasoning and _kind(item) != "op" else "ending_direct"]))
    turns = [joined([Stack(()), *parts] if prompt.blank_picture and not item.pictures else parts)]
    if _takes_turns(item, context):
        turns = _one_picture_a_turn(turns[0])
        if prompt.reasoning:
            turns.append((fill_text(wording["ending_confirm"]),))
    options = {letter: letter for letter in _letters(item)} if prompt.decide == "choice" and _kind(item) == "sa" else {}
    return [Conversation(tuple(turns), instruction if prompt.system == "separate" else "", options=options)]
