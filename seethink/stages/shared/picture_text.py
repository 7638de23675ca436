"""Giving every picture of a run a text, from a model or from files."""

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
    text = after_thinking(reply.text)
    if text is None or (reply.stop == "length" and not text.strip()):
        return PictureText(name, error="the reply was cut off before it said anything; raise max_new_tokens")
    return PictureText(name, text.strip())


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
    section: Section, evaluated: list[Item], context: Context, is_usable: Callable[[Picture], bool]
) -> list[Picture]:
    """Return the distinct pictures of the evaluated items, and of the support items that can be described."""
    support = [example.item for example in SUPPORT.read(context.work)]
    usable = [item for item in support if all(map(is_usable, item.pictures))]
    if left_out := len(support) - len(usable):
        announce(f"the {section.role} does not cover {left_out:,} of {len(support):,} support items; they are left out")
    return list(dict.fromkeys(picture for item in evaluated + usable for picture in item.pictures))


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
    evaluated, source = list(EVALUATED.read(context.work)), section.source
    if isinstance(source, TextFileConfig):
        texts = _from_files(section, source, evaluated, context)
        pictures = _with_support(section, evaluated, context, lambda picture: picture.name in texts)
        rows = [PictureText(picture.name, texts[picture.name]) for picture in pictures]
        artefact.write(context.work, rows, **tally())
        return
    with context.calling(source, section.role, stage) as caller:
        rows = list(ask(caller, _with_support(section, evaluated, context, is_usable)))
    artefact.write(context.work, rows, **tally(caller))


def ask_each(caller: Caller, role: str, messages: Sequence[Asked]) -> list[PictureText]:
    """Send each message to the model, and return the texts in the same order."""
    generation = caller.config.generation
    drawn = zip(messages, assign_draws(generation, messages), strict=True)
    replies = caller.ask([Request((Message("user", parts),), generation, draw=draw) for (_, parts), draw in drawn])
    if cut_off := sum(reply.stop == "length" for reply in replies):
        doubt(
            "cut_summaries" if role == "summariser" else "cut_captions",
            role,
            f"{cut_off:,} of {len(replies):,} texts were cut off at the token limit, so the reasoner reads only their "
            f"start; raise {role}.max_new_tokens, which asks again only for those.",
        )
    return [_text_of(name, reply) for (name, _), reply in zip(messages, replies, strict=True)]


def showing(picture: Picture, instruction: str | None, context: Context) -> Asked:
    """Return the message that shows a picture, followed by the instruction if there is one."""
    return picture.name, (context.picture_file(picture), *([instruction] if instruction else []))
