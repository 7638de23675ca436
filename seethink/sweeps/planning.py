"""What a run would cost, found by running its stages against the store alone."""

import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from seethink.core.errors import UserError
from seethink.core.messages import Reply, Request
from seethink.core.schema import ModelConfig
from seethink.core.workspace import Workspace
from seethink.files.digests import digest
from seethink.models import estimates, registry
from seethink.models.caller import Caller
from seethink.runs.writing import scratch_folder
from seethink.stages import STAGES
from seethink.stages.runner import execute
from seethink.stages.score import as_text, preview_judge
from seethink.stages.shared.artefacts import PROMPTS
from seethink.stages.shared.context import Context
from seethink.sweeps.cells import Cell, Failure

if TYPE_CHECKING:
    import pandas as pd

# Stands for a reply that is not made yet, so that later stages can go on and be counted.
_TO_COME = re.compile(r"⟨text to come [0-9a-f]{12}, up to (\d+|inf) tokens⟩")


@dataclass
class StagePlan:
    """One model's calls in one stage. A call is counted once: one that an earlier cell will make is `shared`."""

    stage: str
    role: str
    config: ModelConfig
    stored: int = 0
    shared: int = 0
    pending: int = 0  # in a batch that a service has accepted, and so already paid for
    to_make: int = 0
    ceiling: float | None = None  # None without prices, and infinite without a token limit
    expected: float | None = None  # None without prices, or without stored replies to go by
    basis: int = 0  # how many stored replies `expected` rests on

    @property
    def lacks_prices(self) -> bool:
        return bool(self.to_make) and self.ceiling is None and estimates.may_cost_money(self.config)


@dataclass
class CellPlan:
    name: str
    items: int = 0
    stages: list[StagePlan] = field(default_factory=list)
    prompts: list[dict[str, Any]] = field(default_factory=list)


@dataclass
class Plan:
    """The calls that a command would make, and what they would cost."""

    cells: list[CellPlan] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)

    @property
    def stages(self) -> list[StagePlan]:
        """The stages that have calls to make."""
        return [stage for cell in self.cells for stage in cell.stages if stage.to_make]

    @property
    def calls(self) -> int:
        return sum(stage.to_make for stage in self.stages)

    @property
    def pending(self) -> int:
        """The calls in pending batches, which the run collects."""
        return sum(stage.pending for cell in self.cells for stage in cell.stages)

    @property
    def ceiling(self) -> float | None:
        """The most that the models with prices can cost."""
        priced = [stage.ceiling for stage in self.stages if stage.ceiling is not None]
        return sum(priced) if priced else None

    @property
    def expected(self) -> float | None:
        """The expected cost, or None unless every model that costs money has stored replies to go by."""
        costs = [stage.expected for stage in self.stages if stage.ceiling]
        return sum(filter(None, costs)) if costs and None not in costs else None

    @property
    def prompts(self) -> list[dict[str, Any]]:
        """The prompts that wait for no caption."""
        return [row for cell in self.cells for row in cell.prompts if not _TO_COME.search(row["prompt"])]

    @property
    def table(self) -> "pd.DataFrame":
        """A row for each model in each cell."""
        import pandas as pd

        counts = ("stored", "shared", "pending", "to_make", "ceiling", "expected")
        rows = [
            [cell.name, stage.stage, stage.config.label, *(getattr(stage, count) for count in counts)]
            for cell in self.cells
            for stage in cell.stages
        ]
        table = pd.DataFrame(rows, columns=["run", "stage", "model", *counts])
        return table.astype({"ceiling": float, "expected": float})

    def __repr__(self) -> str:
        cost = "" if self.ceiling is None else f", costing at most {self.ceiling:,.4f} where prices are set"
        return f"{self.calls:,} calls to make{cost}"

    def _repr_html_(self) -> str:
        return f"{self.table.to_html(index=False, na_rep='', float_format='{:.4f}'.format)}<p>{self!r}</p>"


class _Previewer(Caller):
    """A caller that only counts. `planned` holds the calls that earlier stages and cells will make, and gains these."""

    def __init__(self, stage: str, planned: set[str], *arguments: Any) -> None:
        super().__init__(*arguments)
        self._stage, self._planned = stage, planned
        self._found: dict[str, tuple[Request, Reply]] = {}
        self._to_make: dict[str, Request] = {}
        self._shared: set[str] = set()
        self._pending: set[str] = set()

    def ask(self, requests: Sequence[Request]) -> list[Reply]:
        model, replies = digest(registry.identity(self.config)), []
        keys = list(map(self.key, requests))
        by_key = dict(zip(keys, requests, strict=True))
        found, in_batches = self.lookup.find(by_key), self.lookup.in_batches(by_key)
        for own_key, request in zip(keys, requests, strict=True):
            key, reply = digest([model, own_key]), found.get(own_key)
            if reply:
                self._found[key] = request, reply
            elif own_key in in_batches:
                self._pending.add(key)
            elif key not in self._planned:
                self._planned.add(key)
                self._to_make[key] = request
            elif key not in self._to_make:
                self._shared.add(key)
            limit = estimates.most_reply_tokens(self.config, request)
            text, unweighed = f"⟨text to come {key[:12]}, up to {limit} tokens⟩", [None for _ in request.options]
            replies.append(reply or Reply(text, logprobs=[*unweighed] or None, vector=""))
        return replies

    def _ceiling(self) -> float:
        ceilings, requests = estimates.Ceilings(self.config), self._to_make.values()
        for asked, reply in self._found.values():
            ceilings.learn(asked, reply)
        prompts = sum(map(ceilings.prompt_tokens, requests))
        to_come = sum(float(limit) for request in requests for limit in _TO_COME.findall(request.text))
        replies = sum(estimates.most_reply_tokens(self.config, request) for request in requests)
        return ceilings.prices.most(prompts + to_come, replies)

    def _expected(self) -> tuple[float | None, int]:
        """Return the expected cost and the number of replies behind it: this stage's, or else all of the model's."""
        own = [reply for _, reply in self._found.values() if reply.prompt_tokens]
        sample = own or [reply for reply in self._store.everything().values() if reply.prompt_tokens]
        if not sample:
            return None, 0
        requests = self._to_make.values()
        prompts: float = sum(map(estimates.prompt_tokens, requests))
        if own:
            prompts = len(requests) * statistics.fmean(reply.prompt_tokens for reply in own)
        replies = len(requests) * statistics.fmean(reply.completion_tokens for reply in sample)
        return estimates.Prices.of(self.config).cost(prompts, replies), len(sample)

    def summary(self) -> StagePlan:
        stage = "guide" if (self._stage, self._role) == ("caption", "reasoner") else self._stage
        counts = (len(self._found), len(self._shared), len(self._pending), len(self._to_make))
        plan = StagePlan(stage, self._role, self.config, *counts)
        if self.config.price_input is not None and self._to_make:
            plan.ceiling, (expected, plan.basis) = self._ceiling(), self._expected()
            plan.expected = expected and min(expected, plan.ceiling)
        return plan


def _preview(cell: Cell, workspace: Workspace, planned: set[str]) -> CellPlan:
    # A predictor calls no model after embed, and could not be fitted on vectors that are still to come.
    last_stage = "embed" if cell.experiment.encoders else "reason"
    plan, stage = CellPlan(str(cell.experiment.name)), ""
    previewers: list[_Previewer] = []

    def previewer(*arguments: Any) -> Caller:
        previewers.append(_Previewer(stage, planned, *arguments))
        return previewers[-1]

    with scratch_folder(workspace) as work:
        context = Context(cell.experiment, cell.runtime, workspace, work, work, previewer)
        for stage in STAGES[: STAGES.index(last_stage) + 1]:
            execute(stage, cell.experiment, context)
        if last_stage == "reason" and cell.experiment.judge:
            stage = "judge"
            preview_judge(cell.experiment, context, _TO_COME.search)
        for row in PROMPTS.read(work):
            plan.items += 1
            plan.prompts += [
                {"run": plan.name, "id": row.id, "variant": conversation.variant, "prompt": as_text(conversation)}
                for conversation in row.conversations
            ]
    plan.stages = [previewer.summary() for previewer in previewers]
    return plan


def plan_cells(cells: Sequence[Cell], workspace: Workspace) -> Plan:
    """Return the plan of these cells, in which a call that several of them need is counted once."""
    plan, planned = Plan(), set[str]()
    for cell in cells:
        try:
            plan.cells.append(_preview(cell, workspace, with_this_cell := set(planned)))
            planned = with_this_cell
        except UserError as error:
            plan.failures.append(Failure(cell.title, str(error)))
    return plan
