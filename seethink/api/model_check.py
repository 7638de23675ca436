"""Trying each model of an experiment on a few made-up requests and its longest prompts, with no stored replies."""

import dataclasses
import gc
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from seethink.api.longest_prompts import longest_prompts
from seethink.config.catalogue import Catalogue
from seethink.config.experiment import compose_unpinned
from seethink.config.overrides import read_overrides
from seethink.core.errors import UserError, announce
from seethink.core.messages import Generation, Message, PictureFile, Reply, Request
from seethink.core.schema import PICTURE_READERS, Experiment, ModelConfig, RuntimeConfig
from seethink.core.thinking import after_thinking
from seethink.core.workspace import Workspace
from seethink.files import secrets
from seethink.files.digests import file_digest
from seethink.models import registry
from seethink.models.encoders import unpacked
from seethink.models.local import TransformersBackend
from seethink.models.protocol import Backend
from seethink.models.thinking_guard import how_to_give_room, is_cut_off_thinking

_NEW_TOKENS = 32
_SHOWN_OF_A_THOUGHT = 200  # characters
_LONG_TEXT = 4000  # characters; a shorter prompt fits any server's context
_COLOURS = ("red", "blue", "green", "yellow")
_MOST_PICTURES = {"none": 0, "stacked": 1, "separate": 4}
_QUESTIONS = {
    0: "What is the capital of France?",
    1: "What colour is the circle?",
    4: "Name the colours of the four circles, in order.",
}


@dataclasses.dataclass
class ModelCheck:
    """How one model did."""

    role: str
    label: str
    replies: list[str] = dataclasses.field(default_factory=list)  # a line for each made-up request
    fault: str | None = None  # why a run with this model would fail


def _said(reply: Reply) -> str:
    if reply.failed:
        return reply.error or "no reason given"
    if reply.vector or reply.logprobs:
        return f"{len(unpacked(reply.vector))} numbers" if reply.vector else "the options' probabilities"
    return after_thinking(reply.text) or reply.text[:_SHOWN_OF_A_THOUGHT]


def _draw(colour: str, folder: Path) -> PictureFile:
    """Write a picture with a circle for a captioner to see, and a word for OCR to read."""
    image = Image.new("RGB", (224, 224), "white")
    pen = ImageDraw.Draw(image)
    pen.circle((112, 84), 68, fill=colour)
    pen.text((112, 190), colour.upper(), fill="black", font=ImageFont.load_default(36), anchor="mm")
    path = folder / f"{colour}.png"
    image.save(path)
    return PictureFile(file_digest(path), path, path.name)


def _brief(generation: Generation) -> Generation:
    return dataclasses.replace(generation, max_new_tokens=min(generation.max_new_tokens or _NEW_TOKENS, _NEW_TOKENS))


def _requests(role: str, config: ModelConfig, experiment: Experiment, folder: Path) -> Iterator[Request]:
    """Yield made-up requests of the kinds that the experiment will send: with pictures only if it shows some."""
    if role in PICTURE_READERS:
        questions = {1: config.instruction or ""}
    else:
        shown = experiment.modality.pictures if role == "reasoner" else "none"
        questions = {count: question for count, question in _QUESTIONS.items() if count <= _MOST_PICTURES[shown]}
    pictures = [_draw(colour, folder) for colour in _COLOURS[: max(questions)]]
    for count, question in questions.items():
        yield Request((Message("user", (*pictures[:count], *filter(None, [question]))),), _brief(config.generation))


def _ask(backend: Backend, request: Request) -> Reply:
    match list(backend.generate([request])):
        case [(asked, Reply(text=str()) as reply)] if asked == request:
            return secrets.redacted_fields(reply, secrets.known())
    raise UserError("its `generate` must yield each request once, with a Reply of text")


def _context_fault(backend: Backend, prompts: Sequence[Request]) -> str | None:
    """Return why the model cannot take the longest prompts. A local model measures them, and any other is sent one."""
    if isinstance(backend, TransformersBackend):
        reasons = list(backend.objections(prompts).values())
        return f"it cannot take {len(reasons)} of the {len(prompts)} longest prompts: {reasons[0]}" if reasons else None
    if prompts and (len(prompts[0].pictures) > len(_COLOURS) or len(prompts[0].text) > _LONG_TEXT):
        reply = _ask(backend, dataclasses.replace(prompts[0], generation=_brief(prompts[0].generation)))
        return f"on the longest prompt, {_said(reply)}" if reply.failed else None
    return None


def _try_model(check: ModelCheck, config: ModelConfig, experiment: Experiment, backend: Backend, folder: Path) -> None:
    """Ask the made-up requests, and note each reply in `check`. Raise UserError at the first fault."""
    options = ("A", "B") if check.role == "reasoner" and experiment.prompt.decide != "generate" else ()
    for request in _requests(check.role, config, experiment, folder):
        started, count = time.monotonic(), len(request.pictures)
        reply = _ask(backend, request)
        as_in_the_run = dataclasses.replace(request, generation=config.generation, options=options)
        if is_cut_off_thinking(reply) and as_in_the_run != request:  # there a thought has more room
            reply = _ask(backend, as_in_the_run)
        shown, seconds = f"{count} picture{'' if count == 1 else 's'}", time.monotonic() - started
        tokens = f"{reply.prompt_tokens:,} + {reply.completion_tokens:,} tokens"
        check.replies.append(f"{shown}: {_said(reply)!r} ({reply.stop}, {tokens}, {seconds:.1f} s)")
        if is_cut_off_thinking(reply):
            fix = how_to_give_room(config, check.role)
            raise UserError(f"its reply was cut off while it was thinking, before any answer. {fix}")
        if reply.failed:
            raise UserError(f"on {shown}, {_said(reply)}")


def _check(
    role: str, experiment: Experiment, runtime: RuntimeConfig, prompts: Sequence[Request], folder: Path
) -> ModelCheck:
    config, backend = experiment.models[role], None
    check = ModelCheck(role, config.label)
    try:
        config = registry.pinned(config, role, needs_pictures=experiment.shows_pictures_to(role))
        if config.settings.get("retries"):  # a check must not wait through all of them
            config = config.model_copy(update={"retries": 1})
        with secrets.redacting(config.settings):
            backend = registry.build(config, runtime)
            _try_model(check, config, experiment, backend, folder)
            check.fault = _context_fault(backend, prompts)
    except Exception as error:  # a user's back end can raise anything
        message = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
        check.fault = " ".join(message.split()).rstrip(".")
    finally:
        getattr(backend, "close", lambda: None)()
    return check


def check_models(overrides: Sequence[str] = (), workspace: Workspace | None = None) -> Iterator[ModelCheck]:
    """Yield each model's result when it is known. One model's failure does not keep the others from being tried."""
    workspace = workspace or Workspace.current()
    # Pinning all of it would reach for the dataset.
    experiment, runtime = compose_unpinned(workspace, Catalogue(workspace), read_overrides(workspace, overrides))
    if runtime.device == "all":  # one copy tells as much as several
        runtime = runtime.model_copy(update={"device": "auto"})
    with tempfile.TemporaryDirectory() as folder:
        try:
            prompts = longest_prompts(experiment, runtime, workspace, Path(folder))
        except UserError as error:
            prompts = {}
            announce(f"the experiment's own prompts are not tried: {error}")
        for role in experiment.models:
            yield _check(role, experiment, runtime, prompts.get(role, []), Path(folder))
            gc.collect()  # the next model may need this one's memory
