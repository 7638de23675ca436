"""The fit stage: train a predictor on the support items. It cannot reach the evaluated items' labels."""

import dataclasses
import random
from dataclasses import dataclass

from seethink.core.errors import UserError, announce, first_few
from seethink.core.items import Example
from seethink.core.schema import Experiment, ModelConfig, PredictorConfig
from seethink.files.writing import write_bytes
from seethink.models import registry
from seethink.models.predictors import Kind, build_predictor, predictor_module
from seethink.stages.shared.artefacts import EVALUATED, SUPPORT
from seethink.stages.shared.context import Context
from seethink.stages.shared.vectors import read_vectors
from seethink.store.trained import FILE_NAME, Record, load_trained, save_trained


@dataclass(frozen=True)
class Section:
    reasoner: PredictorConfig
    encoders: dict[Kind, ModelConfig]
    captioners: list[str]
    files: dict[str, str]


def configure(experiment: Experiment) -> Section | None:
    reasoner = experiment.reasoner
    if not isinstance(reasoner, PredictorConfig) or not reasoner.supervised:
        return None
    captioners = [source.label for source in (*experiment.text_sources.values(), *reasoner.more_captions)]
    return Section(reasoner, experiment.encoders, captioners, experiment.file_digests(reasoner.trained))


def plugins(section: Section) -> list[str]:
    return [predictor_module(section.reasoner)]


def _record(section: Section, trained_on: list[str]) -> Record:
    reasoner = section.reasoner
    encoders: dict[str, dict[str, object]] = {
        kind: registry.identity(encoder) for kind, encoder in section.encoders.items()
    }
    version = build_predictor(reasoner).version
    return Record(reasoner.predictor, version, reasoner.settings, encoders, section.captioners, trained_on)


def _with_shuffled_labels(examples: list[Example], seed: int) -> list[Example]:
    labels = random.Random(seed).sample([example.label for example in examples], len(examples))
    return [
        Example(example.item, dataclasses.replace(label, id=example.item.id))
        for example, label in zip(examples, labels, strict=True)
    ]


def _take_saved(section: Section, name: str, context: Context) -> None:
    weights, saved = load_trained(context.outside_file(name, "reasoner.trained"))
    wanted = _record(section, [])
    if (saved.predictor, saved.version) != (wanted.predictor, wanted.version):
        raise UserError(f"{name} holds a {saved.predictor}, version {saved.version}. Choose the reasoner that made it.")
    if saved.encoders != wanted.encoders:
        inputs = "; ".join(f"{kind} by {encoder['settings']}" for kind, encoder in saved.encoders.items())
        raise UserError(f"{name} was trained on other inputs ({inputs}). Set the modality and the encoders to match.")
    if seen := sorted({item.id for item in EVALUATED.read(context.work)}.intersection(saved.trained_on)):
        raise UserError(
            f"{name} was trained on {len(seen):,} of the evaluated items ({first_few(seen)}), so its score would "
            "mean nothing. Choose another subset."
        )
    if saved.captioners != wanted.captioners:
        announce(f"{name} was trained on the captions of {', '.join(saved.captioners)}")
    save_trained(context.work / FILE_NAME, weights, saved)


def run(section: Section | None, context: Context) -> None:
    if section is None:
        write_bytes(context.work / FILE_NAME, b"none\n")  # DVC warns of an empty file
        return
    reasoner = section.reasoner
    if reasoner.trained:
        _take_saved(section, reasoner.trained, context)
        return
    vectors = read_vectors(context.work, list(section.encoders))
    support = [example for example in SUPPORT.read(context.work) if example.label.answer is not None]
    usable = {
        kind: {
            example.item.id for example in support if all(picture.name in by_name for picture in example.item.pictures)
        }
        for kind, by_name in vectors.items()
    }
    for kind, ids in usable.items():
        if not ids:
            raise UserError(f"none of the {len(support):,} support items has {kind}. Add them, or change `support`.")
    examples = [example for example in support if not usable or any(example.item.id in ids for ids in usable.values())]
    counts = " and ".join(f"{len(ids):,} with {kind}" for kind, ids in usable.items())
    learns = f"{reasoner.label} is supervised: it learns from {len(examples):,} items"
    announce(f"{learns}, {counts}" if counts else learns)
    if reasoner.shuffle_labels:
        examples = _with_shuffled_labels(examples, reasoner.seed)
    weights = build_predictor(reasoner).fit(examples, vectors)
    save_trained(context.work / FILE_NAME, weights, _record(section, [example.item.id for example in examples]))
