"""The exemplars of a history prompt: items that an earlier run answered rightly or wrongly."""

import dataclasses
from dataclasses import dataclass

from seethink.core.errors import UserError
from seethink.core.items import Example
from seethink.core.schema import Experiment
from seethink.files.digests import digest
from seethink.runs.folder import Run
from seethink.runs.integrity import history_digest
from seethink.stages.shared.context import Context


@dataclass(frozen=True)
class History:
    predictions: str
    k: int
    seed: int


def history_of(experiment: Experiment) -> History | None:
    path, prompt = experiment.history_file, experiment.prompt
    return History(path, prompt.k, prompt.seed) if path and prompt.k else None


def exemplars(history: History, candidates: list[Example], context: Context) -> list[Example]:
    """Return one seeded sample of exemplars for the whole run. An odd k has one more right than wrong."""
    run = Run(context.outside_file(history.predictions, "prompt.run", history_digest).parent)
    answers = {row["id"]: row["answer"] for row in run.predictions() if row["status"] == "ok"}
    ranked = sorted(
        (example for example in candidates if example.item.id in answers),
        key=lambda example: digest([history.seed, example.item.id]),
    )
    chosen = []
    for rightly, count in ((True, history.k - history.k // 2), (False, history.k // 2)):
        pool = [example for example in ranked if (answers[example.item.id] == example.label.answer) == rightly]
        if len(pool) < count:
            raise UserError(
                f"prompt.k={history.k} needs {count} items that {run.name} answered "
                f"{'rightly' if rightly else 'wrongly'}, and it has {len(pool)} that are in this dataset, have "
                "captions or pictures, and are not evaluated here. Lower prompt.k, or name a run on other items."
            )
        for example in pool[:count]:
            details = example.label.details | {"answered_rightly": rightly}
            chosen.append(Example(example.item, dataclasses.replace(example.label, details=details)))
    return sorted(chosen, key=lambda example: digest([history.seed, "order", example.item.id]))
