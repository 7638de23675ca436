"""The embed stage: make a vector for each picture's captions, and one for the picture itself."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from seethink.core.errors import UserError, announce
from seethink.core.items import Picture
from seethink.core.messages import Message, Part, Request
from seethink.core.schema import Experiment, ModelConfig, PredictorConfig, TextFileConfig
from seethink.models.caller import Caller
from seethink.models.encoders import packed, unpacked
from seethink.models.predictors import Kind
from seethink.stages.shared.artefacts import (
    CAPTIONS,
    EVALUATED,
    SUMMARIES,
    SUPPORT,
    Vector,
)
from seethink.stages.shared.context import Context
from seethink.stages.shared.text_files import read_text_files
from seethink.stages.shared.usage import tally
from seethink.stages.shared.vectors import VECTORS


@dataclass(frozen=True)
class Section:
    benchmark: str
    encoders: dict[Kind, ModelConfig]
    summarised: bool
    more_captions: list[TextFileConfig]
    files: list[dict[str, str | None]]


def configure(experiment: Experiment) -> Section | None:
    if not isinstance(experiment.reasoner, PredictorConfig) or not experiment.encoders:
        return None
    more = experiment.reasoner.more_captions
    files = [experiment.text_digests(source) for source in more]
    return Section(experiment.dataset.benchmark, experiment.encoders, experiment.summariser is not None, more, files)


def plugins(section: Section) -> list[str]:
    return [f"{section.benchmark}.load"]


def _captions(section: Section, evaluated: set[str], context: Context) -> dict[str, list[Part]]:
    """Return the run's own caption of each picture, followed by those of the further sets that cover it."""
    rows = (SUMMARIES if section.summarised else CAPTIONS).read(context.work)
    texts = {row.name: [row.text] for row in rows if row.text is not None}
    for source in section.more_captions:
        further = read_text_files(source, "reasoner.more_captions", section.benchmark, context)
        if texts.keys().isdisjoint(further):
            raise UserError(f"reasoner.more_captions: {source.label} covers none of this run's pictures. Remove it.")
        if lacking := len(evaluated - further.keys()):
            announce(f"{source.label} lacks {lacking:,} of the {len(evaluated):,} evaluated pictures")
        for name in texts.keys() & further.keys():
            texts[name].append(further[name])
    return {name: [" ".join(text.split()) for text in own if text.strip()] or [""] for name, own in texts.items()}


def _mean_direction(vectors: Sequence[Any]) -> Any:
    import numpy as np

    return np.mean([vector / np.linalg.norm(vector) for vector in vectors], axis=0)


def _embedded(caller: Caller, inputs: Mapping[str, Sequence[Part]]) -> Iterator[Vector]:
    replies = caller.ask([Request((Message("user", (part,)),)) for parts in inputs.values() for part in parts])
    if cut := sum(reply.stop == "length" for reply in replies):
        announce(f"{cut:,} of {len(replies):,} texts are longer than the encoder's context; it read their start")
    remaining = iter(replies)
    for name, parts in inputs.items():
        own = [next(remaining).vector for _ in parts]
        if vectors := [unpacked(vector) for vector in own if vector]:  # `seethink plan` makes none
            yield Vector(name, packed(vectors[0] if len(vectors) == 1 else _mean_direction(vectors)))


def _pictures(evaluated: Sequence[Picture], context: Context) -> dict[str, list[Part]]:
    support = [example.item for example in SUPPORT.read(context.work)]
    usable = [item for item in support if all(picture.sha256 for picture in item.pictures)]
    if left_out := len(support) - len(usable):
        announce(f"{left_out:,} of {len(support):,} support items lack pictures, and teach nothing about pictures")
    pictures = [*evaluated, *(picture for item in usable for picture in item.pictures)]
    return {picture.name: [context.picture_file(picture)] for picture in pictures}


def run(section: Section | None, context: Context) -> None:
    for kind, artefact in VECTORS.items():
        if section is None or kind not in section.encoders:
            artefact.write(context.work, **tally())
            continue
        evaluated = [picture for item in EVALUATED.read(context.work) for picture in item.pictures]
        names = {picture.name for picture in evaluated}
        inputs = _captions(section, names, context) if kind == "captions" else _pictures(evaluated, context)
        encoder = section.encoders[kind]
        with context.calling(encoder, encoder.choice, f"embed_{kind}") as caller:
            rows = list(_embedded(caller, inputs))
        artefact.write(context.work, rows, **tally(caller))
