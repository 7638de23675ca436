"""Giving every picture of a run a text, from a model or from files."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from seethink.core.errors import UserError, announce
from seethink.core.guesses import doubt
from seethink.core.items import Item, Picture
from seethink.core.messages import Message, Part, Reply, Request
from seethink.core.schema import Experiment, ModelConfig, TextFileConfig, TextSource
from seethink.core.thinking import after_thinking
from seethink.models.caller import Caller
from seethink.models.draws import assign_draws
from seethink.models.registry import backend_module
from seethink.stages.shared.artefacts import EVALUATED, SUPPORT, Artefact, PictureText
from seethink.stages.shared.context import Context
from seethink.stages.shared.text_files import read_text_files
from seethink.stages.shared.usage import tally

Asked = tuple[str, tuple[Part, ...]]  # a picture's name, and a message about it
_PICTURES_AT_ONCE = 60_000  # their requests take about 150 MB


@dataclass(frozen=True)
class Section:
    role: str
    source: TextSource
    benchmark: str
    files: dict[str, str | None]


def section_for(role: str, experiment: Experiment) -> Section | None:
    source = experiment.text_sources.get(role)
    if source is None:
        return None
    return Section(role, source, experiment.dataset.benchmark, experiment.text_digests(source))


def plugins(section: Section) -> list[str]:
    backend = [backend_module(section.source)] if isinstance(section.source, ModelConfig) else []
    return [f"{section.benchmark}.load", *backend]


def _text_of(name: str, reply: Reply) -> PictureText:
    """Return the reply without its thinking, or an error if it failed, refused or was cut off before any text."""
    if reply.failed or reply.stop == "refusal":
        return PictureText(name, error=reply.error or "the model refused")
    text, is_cut_off = after_thinking(reply.text), reply.stop == "length"
    if text is None or (is_cut_off and not text.strip()):
        error = "the reply was cut off before it said anything; raise max_new_tokens"
        return PictureText(name, error=error, is_cut_off=is_cut_off)
    return PictureText(name, text.strip(), is_cut_off=is_cut_off)


def never_empty(row: PictureText) -> PictureText:
    """Turn an empty text into an error. Only OCR may find nothing to say, so it does not use this."""
    is_empty = row.text is not None and not any(char.isprintable() and not char.isspace() for char in row.text)
    return PictureText(row.name, error="the model's reply is empty, or holds only thinking") if is_empty else row


def _from_files(section: Section, source: TextFileConfig, evaluated: list[Item], context: Context) -> dict[str, str]:
    """Return the files' texts by picture name, or raise if a picture of an evaluated item has none."""
    texts = read_text_files(source, section.role, section.benchmark, context)
    uncovered = [item for item in evaluated if any(picture.name not in texts for picture in item.pictures)]
    if uncovered:
        name = next(picture.name for picture in uncovered[0].pictures if picture.name not in texts)
        rest = len(evaluated) - len(uncovered)
        fix = f"Set subset.covered=true to select only covered items ({rest:,} of these are covered), or add a file."
        raise UserError(
            f"{section.role}={source.choice} ({', '.join(source.path) or source.label}) does not cover "
            f"{len(uncovered):,} of the {len(evaluated):,} selected items, such as {uncovered[0].id} with its "
            f"picture '{name}'. {fix}"
        )
    return texts


def _with_support(
    section: Section, evaluated: Iterable[Item], context: Context, is_usable: Callable[[Picture], bool]
) -> list[Picture]:
    """Return the distinct pictures of the evaluated items, and of the support items that can be described."""
    support = [example.item for example in SUPPORT.read(context.work)]
    usable = [item for item in support if all(map(is_usable, item.pictures))]
    if left_out := len(support) - len(usable):
        announce(f"the {section.role} does not cover {left_out:,} of {len(support):,} support items; they are left out")
    return list(dict.fromkeys(picture for item in itertools.chain(evaluated, usable) for picture in item.pictures))


def describe(
    section: Section | None,
    context: Context,
    stage: str,
    artefact: Artefact[PictureText],
    ask: Callable[[Caller, list[Picture]], Iterable[PictureText]],
    is_usable: Callable[[Picture], bool] = lambda picture: picture.sha256 is not None,
) -> None:
    """Write a role's texts: none if the run does not use the role, else from its files, else by calling `ask`."""
    if section is None:
        artefact.write(context.work, **tally())
        return
    if isinstance(source := section.source, TextFileConfig):
        evaluated = list(EVALUATED.read(context.work))
        texts = _from_files(section, source, evaluated, context)
        pictures = _with_support(section, evaluated, context, lambda picture: picture.name in texts)
        artefact.write(
            context.work, (PictureText(picture.name, texts[picture.name]) for picture in pictures), **tally()
        )
        return
    pictures = _with_support(section, EVALUATED.read(context.work), context, is_usable)
    # Sampled replies are looked up all together, and a service's batches should wait side by side.
    size = _PICTURES_AT_ONCE if source.generation.is_greedy and not source.settings.get("batch") else len(pictures) + 1
    with context.calling(source, section.role, stage) as caller:
        rows = [row for start in range(0, len(pictures), size) for row in ask(caller, pictures[start : start + size])]
    warn_if_cut_off(section.role, rows)
    artefact.write(context.work, rows, **tally(caller))


def ask_each(caller: Caller, messages: Sequence[Asked]) -> list[PictureText]:
    """Send each message to the model, and return the texts in the same order."""
    generation = caller.config.generation
    drawn = zip(messages, assign_draws(generation, messages), strict=True)
    replies = caller.ask([Request((Message("user", parts),), generation, draw=draw) for (_, parts), draw in drawn])
    return [_text_of(name, reply) for (name, _), reply in zip(messages, replies, strict=True)]


def warn_if_cut_off(role: str, rows: Sequence[PictureText]) -> None:
    """Give the run a warning if a model's texts ended at its token limit."""
    if cut_off := sum(row.is_cut_off for row in rows):
        doubt(
            "cut_summaries" if role == "summariser" else "cut_captions",
            role,
            f"{cut_off:,} of {len(rows):,} texts were cut off at the token limit, so the reasoner reads only their "
            f"start; raise {role}.max_new_tokens, which asks again only for those.",
        )


def showing(picture: Picture, instruction: str | None, context: Context) -> Asked:
    """Return the message that shows a picture, followed by the instruction if there is one."""
    return picture.name, (context.picture_file(picture), *([instruction] if instruction else []))
