"""prompt: what the reasoner will be asked about each item."""

from collections import ChainMap
from collections.abc import Sequence
from dataclasses import dataclass, replace

from seethink.benchmarks.protocol import PromptContext, prompter, reorderer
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


def configure(experiment: Experiment) -> Section | None:
    if isinstance(experiment.reasoner, PredictorConfig):
        return None
    summarised = experiment.summariser is not None
    return Section(experiment.dataset.benchmark, experiment.prompt, experiment.modality, experiment.wording, summarised)


def plugins(section: Section) -> list[str]:
    return [f"{section.benchmark}.prompt", f"{section.benchmark}.reorder"]


def _lacking_text(item: Item, needed: Sequence[PictureTexts]) -> str | None:
    for texts in needed:
        rows = texts.of(item)
        for picture in item.pictures:
            row = rows.get(picture.name, PictureText(picture.name, error="it is not covered"))
            if row.text is None:
                return f"the picture '{picture.name}' has no text: {row.error}"
    return None


def _usable(texts: PictureTexts, items: Sequence[Item]) -> dict[str, str]:
    return {name: row.text for item in items for name, row in texts.of(item).items() if row.text is not None}


def run(section: Section | None, context: Context) -> None:
    if section is None:
        PROMPTS.write(context.work, (Prompted(item.id) for item in EVALUATED.read(context.work)))
        return
    modality = section.modality
    captions = PictureTexts((SUMMARIES if section.summarised else CAPTIONS).read(context.work))
    ocr = PictureTexts(OCR.read(context.work))
    needed = [texts for texts, is_read in ((captions, modality.captions), (ocr, modality.ocr)) if is_read]
    support = [example for example in SUPPORT.read(context.work) if not _lacking_text(example.item, needed)]
    of_support = [_usable(texts, [example.item for example in support]) for texts in (captions, ocr)]
    conversations = prompter(section.benchmark).conversations

    def prompted(item: Item) -> Prompted:
        if error := _lacking_text(item, needed):
            return Prompted(item.id, error=error)
        own = [_usable(texts, [item]) for texts in (captions, ocr)]
        captions_in_reach, ocr_in_reach = map(ChainMap, own, of_support)
        given = PromptContext(section.prompt, modality, section.wording, captions_in_reach, ocr_in_reach, support)
        asked = conversations(item, given)
        for variant, shown in (reorderer(section.benchmark).variants(item) if section.prompt.swap else {}).items():
            asked += [replace(conversation, variant=variant) for conversation in conversations(shown, given)]
        return Prompted(item.id, tuple(asked))

    PROMPTS.write(context.work, map(prompted, EVALUATED.read(context.work)))
