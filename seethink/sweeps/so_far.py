"""The score of the replies that are stored up to now, while the run that makes them goes on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from seethink.core.errors import UserError, holding_notices
from seethink.core.messages import Reply, Request
from seethink.core.schema import ModelConfig
from seethink.core.workspace import Workspace
from seethink.models.caller import Caller
from seethink.runs.folder import Run
from seethink.runs.writing import scratch_folder
from seethink.stages import STAGES
from seethink.stages.runner import execute
from seethink.stages.score import read_outcomes
from seethink.stages.shared.context import Context
from seethink.stages.shared.grading import write_run
from seethink.sweeps.cells import Cell

_NOT_YET = Reply(stop="unavailable", error="this call is not made yet")
_EXAMPLES = 4


@dataclass
class SoFar:
    """A look at an unfinished run. It is no run: nothing is written, and the judge is not asked."""

    name: str
    items: int  # in the whole run
    calls: dict[str, tuple[int, int]]  # by role: how many are stored, of those that can be known yet
    metrics: dict[str, Any] | None = None  # of the items that have their reply, or None if none has
    examples: list[dict[str, Any]] = field(default_factory=list)  # rows as in predictions.jsonl

    @property
    def answered(self) -> int:
        return int(self.metrics["n"]) if self.metrics else 0


def _examples(rows: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return a few rows, with one of each kind of outcome first, since a bad prompt shows in the failures."""
    kinds = {(row["status"] == "ok", row["status"], bool(row["score"])): row for row in reversed(rows)}
    first = [kinds[kind] for kind in sorted(kinds)]
    return [*first, *(row for row in rows[:_EXAMPLES] if row not in first)][:_EXAMPLES]


def look_at(cell: Cell, workspace: Workspace) -> SoFar:
    """Score a cell's stored replies. No model is called, so no lock of a running job is needed."""
    experiment, calls = cell.experiment, dict[str, tuple[int, int]]()
    if not isinstance(experiment.reasoner, ModelConfig):
        raise UserError(f"--so-far scores stored replies, and reasoner={experiment.reasoner.choice} has none. Run it.")

    class StoreOnly(Caller):
        def ask(self, requests: Sequence[Request]) -> list[Reply]:
            distinct = list(dict.fromkeys(requests))
            replies = dict(zip(distinct, self.stored(distinct), strict=True))
            stored, known = calls.get(self._role, (0, 0))
            calls[self._role] = stored + sum(map(bool, replies.values())), known + len(replies)
            return [replies[request] or _NOT_YET for request in requests]

    with scratch_folder(workspace) as work:
        runtime = cell.runtime.model_copy(update={"shard": None})
        context = Context(experiment, runtime, workspace, work, work, StoreOnly)
        with holding_notices():  # the real run shows them
            for stage in STAGES[: STAGES.index("score")]:
                execute(stage, experiment, context)
        outcomes = list(read_outcomes(work))
        look = SoFar(str(experiment.name), len(outcomes), calls)
        if ready := [outcome for outcome in outcomes if str(_NOT_YET.error) not in (outcome.notes.get("error") or "")]:
            # The other orders of the options are asked last, so only the first one is scored.
            prompt = experiment.prompt.model_copy(update={"swap": False})
            plain = experiment.model_copy(update={"judge": None, "prompt": prompt})
            look.metrics = write_run(work / "look", plain, ready, texts={}, usage={})
            look.examples = _examples(list(Run(work / "look").predictions()))
    return look
