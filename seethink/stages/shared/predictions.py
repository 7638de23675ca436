"""The reason stage of a predictor: its probabilities take the place of replies."""

from collections.abc import Iterator
from dataclasses import dataclass

from seethink.benchmarks.protocol import MAIN, reorderer
from seethink.core.items import Item
from seethink.core.messages import Reply
from seethink.core.schema import PredictorConfig
from seethink.models.predictors import Kind, build_predictor
from seethink.stages.shared.artefacts import EVALUATED, Answered
from seethink.stages.shared.context import Context
from seethink.stages.shared.vectors import read_vectors
from seethink.store.trained import FILE_NAME, Weights, load_trained


@dataclass(frozen=True)
class Predicting:
    benchmark: str
    reasoner: PredictorConfig
    kinds: list[Kind]
    swap: bool


def predictions(section: Predicting, context: Context) -> Iterator[Answered]:
    vectors, reasoner = read_vectors(context.work, section.kinds), section.reasoner
    shown: list[tuple[str, Item]] = []
    for item in EVALUATED.read(context.work):
        if lacking := [
            picture.name for picture in item.pictures if any(picture.name not in known for known in vectors.values())
        ]:
            yield Answered(item.id, MAIN, 0, Reply(stop="error", error=f"the picture '{lacking[0]}' has no caption"))
        else:
            shown += {MAIN: item, **(reorderer(section.benchmark).variants(item) if section.swap else {})}.items()
    weights: Weights = {}
    if reasoner.supervised:
        weights, record = load_trained(context.work / FILE_NAME)
        reasoner = reasoner.model_copy(update=record.settings)
    answers = build_predictor(reasoner).predict([item for _, item in shown], vectors, weights) if shown else []
    for (variant, item), probabilities in zip(shown, answers, strict=True):
        yield Answered(item.id, variant, 0, Reply(), probabilities)
