"""Asking a table's question: its pictures in their places, its options, and how to answer."""

from seethink.benchmarks.protocol import Conversation, PromptContext
from seethink.benchmarks.table import LETTERS, SHORT, SINGLE
from seethink.benchmarks.templates import Parts, fill, fill_text, joined
from seethink.core.errors import UserError
from seethink.core.items import PICTURE_SLOT, Item, Part, Stack


def _picture(item: Item, number: int, is_repeat: bool, context: PromptContext) -> Parts:
    modality, wording, picture = context.modality, context.wording, item.pictures[number - 1]
    if modality.pictures == "separate" and not is_repeat:
        return (picture,)
    if is_repeat or not (modality.captions or modality.ocr):
        is_seen = is_repeat or modality.pictures == "stacked"
        return fill(wording["picture_again" if is_seen else "unseen_picture"], number=str(number))
    ocr = context.ocr[picture.name] if modality.ocr else ""
    name = "caption" if not ocr else "caption_and_ocr" if modality.captions else "ocr"
    caption = context.captions[picture.name] if modality.captions else wording["no_ocr"]
    return fill(wording[name], number=str(number), caption=caption, ocr=ocr)


def _with_pictures(text: str, item: Item, context: PromptContext) -> Parts:
    parts: list[Part] = [Stack(item.pictures)] if context.modality.pictures == "stacked" and item.pictures else []
    shown = set()
    for index, piece in enumerate(PICTURE_SLOT.split(text)):
        if index % 2 == 0:
            parts.append(piece)
        else:
            parts += _picture(item, int(piece), int(piece) in shown, context)
            shown.add(int(piece))
    return joined(parts)


def _question(item: Item, context: PromptContext) -> tuple[Parts, str, dict[str, str]]:
    """Return the question as it is shown, the type that it is asked as, and its options by letter."""
    wording, kind = context.wording, item.groups["type"]
    options = {key: text for key, text in zip(LETTERS, item.details.get("options", ()), strict=False) if text}
    listed = {} if item.details.get("options_in") == "picture" else options
    text = item.text + "".join(fill_text(wording["option"], letter=key, text=option) for key, option in listed.items())
    # Options that were only inferred to be options serve to read the reply. The question is asked as it stands.
    if "as_written" in item.details and context.prompt.decide == "generate" and not context.prompt.swap:
        text, kind = item.details["as_written"], SHORT
    if kind == SHORT and "instruction" in item.details:
        text += "\n" + item.details["instruction"]
    return _with_pictures(text, item, context), kind, options


def _shots(context: PromptContext) -> Parts:
    """Return the few-shot examples with their answers. They are the same for every item, so a server can cache them."""
    if not (count := context.prompt.options.get("shots")):
        return ()
    if len(context.support) < count:
        raise UserError(
            f"prompt.shots={count}, but only {len(context.support)} of the examples have the captions or OCR text that "
            "they need. Add the texts of their pictures, or lower prompt.shots."
        )
    shots = (
        fill(context.wording["shot"], question=_question(example.item, context)[0], answer=str(example.label.answer))
        for example in context.support
    )
    return fill(context.wording["shots"], examples=joined(part for shot in shots for part in shot))


def conversations(item: Item, context: PromptContext) -> list[Conversation]:
    """Return the one conversation that asks the item's question."""
    question, kind, options = _question(item, context)
    ending = context.wording[f"ending_{kind.lower()}{'_cot' if context.prompt.reasoning else ''}"]
    turn = joined([*_shots(context), *question, fill_text(ending)])
    letters = {letter: letter for letter in options} if context.prompt.decide == "choice" and kind == SINGLE else {}
    return [Conversation((turn,), fill_text(context.wording["system"]), options=letters)]
