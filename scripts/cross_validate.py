"""Cross-validates a supervised reasoner inside its support items, in five folds that keep each author whole.

It takes the overrides of `seethink run -m`, and never reads an evaluated item's label.

    python scripts/cross_validate.py dataset=flip subset=validation captioner=paper_blip2_flan_t5_xxl \
        reasoner=order_model reasoner.captions.penalty=0.5,1,2
"""

import math
import statistics
import sys
import zlib
from collections.abc import Iterator

from seethink.core.errors import UserError, exit_on_fault
from seethink.core.items import Example
from seethink.core.schema import PredictorConfig
from seethink.core.workspace import Workspace
from seethink.models.predictors import Predictor, Vectors, build_predictor
from seethink.runs.writing import scratch_folder
from seethink.stages import STAGES, load_stage
from seethink.stages.runner import execute
from seethink.stages.shared.artefacts import SUPPORT
from seethink.stages.shared.context import Context
from seethink.stages.shared.vectors import read_vectors
from seethink.sweeps.cells import expand

_FOLDS = 5
_BEFORE_FIT = STAGES[: STAGES.index("fit")]


def _fold(example: Example) -> int:
    return zlib.crc32((example.item.cluster or example.item.id).encode()) % _FOLDS


def _chances_of_truth(predictor: Predictor, support: list[Example], vectors: Vectors) -> Iterator[float]:
    """For each item that has every kind of input, from the fit that did not see its fold."""
    whole = [
        example
        for example in support
        if all(p.name in known for p in example.item.pictures for known in vectors.values())
    ]
    learning = support if len(vectors) > 1 else whole
    for fold in range(_FOLDS):
        weights = predictor.fit([example for example in learning if _fold(example) != fold], vectors)
        held_out = [example for example in whole if _fold(example) == fold]
        answers = predictor.predict([example.item for example in held_out], vectors, weights)
        yield from (answer[str(example.label.answer)] for example, answer in zip(held_out, answers, strict=True))


def main() -> None:
    workspace = Workspace.current()
    sweep = expand([*sys.argv[1:], "subset.limit=1"], workspace, multirun=True)
    if sweep.failures:
        raise UserError(sweep.failures[0][1])
    prepared = None
    for cell in sweep.cells:
        experiment = cell.experiment
        if not isinstance(experiment.reasoner, PredictorConfig) or not experiment.reasoner.supervised:
            raise UserError(f"reasoner={experiment.reasoner.choice} learns nothing. Choose a supervised reasoner.")
        if prepared != (prepared := [load_stage(name).configure(experiment) for name in _BEFORE_FIT]):
            with scratch_folder(workspace) as work:
                for name in _BEFORE_FIT:
                    execute(name, experiment, Context(experiment, cell.runtime, workspace, work, work))
                support, vectors = list(SUPPORT.read(work)), read_vectors(work, list(experiment.encoders))
        chances = list(_chances_of_truth(build_predictor(experiment.reasoner), support, vectors))
        accuracy = 100 * statistics.fmean(chance > 0.5 for chance in chances)
        loss = statistics.fmean(-math.log(max(chance, 1e-12)) for chance in chances)
        print(f"{accuracy:.1f}%, log loss {loss:.4f}, on {len(chances):,} items: {cell.title}", flush=True)


if __name__ == "__main__":
    with exit_on_fault():
        main()
