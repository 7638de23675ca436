"""Giving every picture of a run a text, from a model or from files."""

from collections.abc import Sequence
from dataclasses import dataclass

from seethink.config.schema import Experiment, ModelConfig, TextFileConfig, TextSource
from seethink.errors import UserError, announce
from seethink.items import Item, Picture
from seethink.models.protocol import Message, Reply, Request
from seethink.models.registry import backend_module
from seethink.models.thinking import after_thinking
from seethink.pipeline.artefacts import EVALUATED, SUPPORT, Artefact, PictureText
from seethink.pipeline.context import Context
from seethink.pipeline.text_files import read_text_files


@dataclass(frozen=True)
class Section:
    role: str
    source: TextSource
    benchmark: str
    files: dict[str, str]


def section_for(role: str, experiment: Experiment) -> Section | None:
    source = experiment.text_sources.get(role)
    if source is None:
        return None
    paths = source.path if isinstance(source, TextFileConfig) else []
    return Section(role, source, experiment.dataset.benchmark, experiment.file_digests(*paths))


def plugins(section: Section) -> list[str]:
    backend = [backend_module(section.source)] if isinstance(section.source, ModelConfig) else []
    return [f"{section.benchmark}.load", *backend]


def text_of(name: str, reply: Reply) -> PictureText:
    """A call that failed, refused or ran out before its answer is an error, never an empty text."""
    if reply.failed or reply.stop == "refusal":
        return PictureText(name, error=reply.error or "the model refused")
    text = after_thinking(reply.text)
    if text is None or (reply.stop == "length" and not text.strip()):
        return PictureText(name, error="the reply was cut off before it said anything; raise max_new_tokens")
    return PictureText(name, text.strip())


def _pictures(items: Sequence[Item]) -> list[Picture]:
    return list(dict.fromkeys(picture for item in items for picture in item.pictures))


def _from_files(section: Section, source: TextFileConfig, evaluated: list[Item], context: Context) -> dict[str, str]:
    texts = read_text_files(source, section.role, section.benchmark, context)
    uncovered = [item for item in evaluated if any(picture.name not in texts for picture in item.pictures)]
    if uncovered:
        name = next(picture.name for picture in uncovered[0].pictures if picture.name not in texts)
        rest = len(evaluated) - len(uncovered)
        fix = f"Set subset.covered=true to select only covered items ({rest:,} of these are), or add a file."
        raise UserError(
            f"{section.role}.path ({', '.join(source.path)}) does not cover {len(uncovered):,} of the "
            f"{len(evaluated):,} selected items, such as {uncovered[0].id} with its picture '{name}'. {fix}"
        )
    return texts


def describe(section: Section | None, context: Context, stage: str, artefact: Artefact[PictureText]) -> None:
    if section is None:
        artefact.write(context.work, calls=0)
        return
    evaluated = list(EVALUATED.read(context.work))
    support = [example.item for example in SUPPORT.read(context.work)]
    source = section.source
    if isinstance(source, TextFileConfig):
        texts = _from_files(section, source, evaluated, context)
        usable = [item for item in support if all(picture.name in texts for picture in item.pictures)]
    else:
        usable = [item for item in support if all(picture.sha256 for picture in item.pictures)]
    if left_out := len(support) - len(usable):
        announce(f"the {section.role} does not cover {left_out:,} of {len(support):,} support items; they are left out")
    pictures = _pictures(evaluated + usable)
    if isinstance(source, TextFileConfig):
        artefact.write(context.work, (PictureText(each.name, texts[each.name]) for each in pictures), calls=0)
        return
    instruction = (source.instruction,) if source.instruction else ()
    requests = [
        Request((Message("user", (context.picture_file(picture), *instruction)),), source.generation)
        for picture in pictures
    ]
    with context.calling(source, section.role, stage) as caller:
        replies = caller.ask(requests)
    if cut_off := sum(reply.stop == "length" for reply in replies):
        announce(f"{cut_off:,} of {len(replies):,} texts end at {section.role}.max_new_tokens")
    rows = (text_of(picture.name, reply) for picture, reply in zip(pictures, replies, strict=True))
    artefact.write(context.work, rows, calls=caller.calls)
