"""Asking about a flip. The left stack is always story 1."""

from seethink.benchmarks.flip import STACK_SIZE
from seethink.benchmarks.protocol import Conversation, PromptContext
from seethink.benchmarks.templates import Parts, between, fill, fill_text
from seethink.items import Item, Picture


def _on_one_line(caption: str) -> str:
    """As in the paper, so that a caption can break neither its line nor its quotes."""
    return caption.replace("\n", "").replace('"', "'")


def _line(position: int, picture: Picture, context: PromptContext) -> Parts:
    wording = context.wording
    if context.modality.pictures != "none":
        return fill(wording["picture_line"], position=str(position), picture=(picture,))
    caption = context.captions[picture.name] if context.modality.captions else wording["unseen_picture"]
    return fill(wording["story_line"], position=str(position), caption=_on_one_line(caption))


def stories(item: Item, context: PromptContext) -> Parts:
    left, right = (
        between(
            context.wording["story_line_separator"],
            (_line(position, picture, context) for position, picture in enumerate(stack, 1)),
        )
        for stack in (item.pictures[:STACK_SIZE], item.pictures[STACK_SIZE:])
    )
    return fill(context.wording["stories"], left=left, right=right)


def conversations(item: Item, context: PromptContext) -> list[Conversation]:
    shown = "picture" if context.modality.pictures != "none" else "story"
    template = context.wording[f"{shown}_cot_prompt" if context.prompt.reasoning else f"{shown}_prompt"]
    question = fill(template, stories=stories(item, context))
    return [Conversation((question,), fill_text(context.wording["system"]))]
