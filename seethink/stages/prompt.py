"""The prompt stage: build what the reasoner will be asked about each item."""

from collections import ChainMap, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from seethink.benchmarks.protocol import Conversation, PromptContext, prompter, reorderer
from seethink.benchmarks.templates import joined
from seethink.core.items import Item
from seethink.core.schema import Experiment, ModalityConfig, PredictorConfig, PromptConfig
from seethink.stages.shared.artefacts import (
    CAPTIONS,
    EVALUATED,
    OCR,
    PROMPTS,
    SUMMARIES,
    SUPPORT,
    PictureText,
    PictureTexts,
    Prompted,
)
from seethink.stages.shared.context import Context


@dataclass(frozen=True)
class Section:
    benchmark: str
    prompt: PromptConfig
    modality: ModalityConfig
    wording: dict[str, str]
    summarised: bool
    effect: str | None  # of the control, if there is one


def configure(experiment: Experiment) -> Section | None:
    if isinstance(experiment.reasoner, PredictorConfig):
        return None
    summarised, effect = experiment.summariser is not None, experiment.perturb.effect if experiment.perturb else None
    benchmark = experiment.dataset.benchmark
    return Section(benchmark, experiment.prompt, experiment.modality, experiment.wording, summarised, effect)


def plugins(section: Section) -> list[str]:
    return [f"{section.benchmark}.prompt", f"{section.benchmark}.reorder"]


def _lacking_text(item: Item, needed: Sequence[PictureTexts]) -> str | None:
    """Return why the item cannot be asked, if one of its pictures lacks a caption or OCR text that the prompt needs."""
    for texts in needed:
        rows = texts.of(item)
        for picture in item.pictures:
            row = rows.get(picture.name) or PictureText(picture.name, error="it is not covered")
            if row.text is None:
                return f"the picture '{picture.name}' has no text: {row.error}"
    return None


def _usable(texts: PictureTexts, items: Sequence[Item]) -> dict[str, str]:
    return {name: row.text for item in items for name, row in texts.of(item).items() if row.text is not None}


def _without_pictures(conversation: Conversation) -> Conversation:
    turns = (joined(part for part in turn if isinstance(part, str)) for turn in conversation.turns)
    return replace(conversation, turns=tuple(turns))


def _with_blank_line(conversation: Conversation) -> Conversation:
    """Double the last line break of the prompt. One added at its very end would be trimmed by many chat templates."""
    if not conversation.turns:
        return replace(conversation, lead=f"\n{conversation.lead}")
    parts = list(conversation.turns[-1])
    last = max((at for at, part in enumerate(parts) if isinstance(part, str) and "\n" in part), default=None)
    if last is None:
        parts.append("\n")
    else:
        parts[last] = "\n\n".join(str(parts[last]).rsplit("\n", 1))
    return replace(conversation, turns=(*conversation.turns[:-1], joined(parts)))


_CONTROLS = {"absent": _without_pictures, "padded": _with_blank_line}


def run(section: Section | None, context: Context) -> None:
    if section is None:
        PROMPTS.write(context.work, (Prompted(item.id) for item in EVALUATED.read(context.work)))
        return
    modality = section.modality
    captions = PictureTexts((SUMMARIES if section.summarised else CAPTIONS).read(context.work))
    ocr = PictureTexts(OCR.read(context.work))
    is_absent = section.effect == "absent"
    read = () if is_absent else ((captions, modality.captions), (ocr, modality.ocr))
    needed = [texts for texts, is_read in read if is_read]
    support = [example for example in SUPPORT.read(context.work) if not _lacking_text(example.item, needed)]
    of_support = [_usable(texts, [example.item for example in support]) for texts in (captions, ocr)]
    conversations = prompter(section.benchmark).conversations

    def prompted(item: Item) -> Prompted:
        if error := _lacking_text(item, needed):
            return Prompted(item.id, error=error)
        own = [defaultdict(str) if is_absent else _usable(texts, [item]) for texts in (captions, ocr)]
        captions_in_reach, ocr_in_reach = map(ChainMap, own, of_support)
        given = PromptContext(section.prompt, modality, section.wording, captions_in_reach, ocr_in_reach, support)
        asked = conversations(item, given)
        for variant, shown in (reorderer(section.benchmark).variants(item) if section.prompt.swap else {}).items():
            asked += [replace(conversation, variant=variant) for conversation in conversations(shown, given)]
        control = _CONTROLS.get(section.effect or "")
        return Prompted(item.id, tuple(map(control, asked) if control else asked))

    PROMPTS.write(context.work, map(prompted, EVALUATED.read(context.work)))
