"""What a grid of runs shows: which stage moves the score, each reasoner's ladder, and the doubtful items."""

from dataclasses import dataclass
from typing import Any

from seethink.analysis.display import Block, Shown, Table, text_of
from seethink.analysis.explanation_text import ladder_table, on_items, on_ladder, on_stages, stages_table
from seethink.analysis.factors import factors_of
from seethink.analysis.grid import Grid
from seethink.analysis.ladder import Ladder, ladders
from seethink.analysis.stage_shares import Variance, stage_shares
from seethink.analysis.suspects import Suspects, solved_blind, suspect_labels
from seethink.core.errors import first_few, unknown

_FOR_CAUSES = "To find why one model fails, run `seethink diagnose` with that run's overrides."


@dataclass(frozen=True, repr=False)
class Explanation(Shown):
    """What `explain` finds. The sentences speak of the first ladder, and `table` has a row for each step of all."""

    title: str
    n: int
    sentences: list[str]
    tables: list[Table]
    variance: Variance
    ladders: list[Ladder]
    solved_blind: Suspects
    suspect_labels: Suspects
    warnings: list[str]

    def _records(self) -> list[dict[str, Any]]:
        return [{"reasoner": own.reasoner, **vars(step)} for own in self.ladders for step in own.measured]

    def _blocks(self, every_item: bool = False) -> list[Block]:
        lists = {"solved blind": self.solved_blind.ids, "suspect labels": self.suspect_labels.ids}
        items = [[name, first_few(ids, len(ids) if every_item else 3)] for name, ids in lists.items() if ids]
        commands = []
        for step in (step for ladder in self.ladders for step in ladder.steps if step.command):
            commands += [f"To add `{step.name}`{f', {step.note}' if step.note else ''}:", f"  {step.command}"]
        return [
            [self.title, *(f"- {sentence}" for sentence in self.sentences)],
            *([table] for table in self.tables),
            [Table("Items" if every_item else "Items (--items lists all)", items, has_heading=False)] if items else [],
            commands,
        ]

    def as_text(self, every_item: bool = False) -> str:
        """Return what `seethink explain` prints."""
        return text_of(self._blocks(every_item))


def explain_grid(grid: Grid, reasoner: str | None = None) -> Explanation:
    """Explain a grid that has scores. `reasoner` is the one whose ladder comes first."""
    factors = factors_of(grid)
    variance, blind, suspect = stage_shares(factors), solved_blind(factors), suspect_labels(factors)
    found = sorted(ladders(factors), key=lambda ladder: ladder.reasoner != reasoner)
    if reasoner is not None and reasoner not in (names := [ladder.reasoner for ladder in found]):
        raise unknown("reasoner", reasoner, names)
    stages, steps = [*on_stages(variance)], [*on_ladder(found[0])] if found else []
    said = [
        *(stages + steps if variance.is_more_than_noise else steps + stages),
        *on_items(blind, suspect),
        _FOR_CAUSES,
    ]
    tables = [*filter(None, [stages_table(variance)]), *map(ladder_table, found[:1])]
    warnings = list(grid.warnings)
    if variance.unlinked:
        runs = first_few(variance.unlinked)
        warnings.append(f"left out of the variance, since they share no captioner or reasoner with the rest: {runs}")
    if unnamed := [run.name for pairing in factors.pairings if pairing.kind == "unknown" for run in pairing.runs]:
        runs = first_few(unnamed)
        warnings.append(f"what these imports were given is not known; import them with captioner.label=NAME: {runs}")
    return Explanation(grid.title, grid.n, said, tables, variance, found, blind, suspect, warnings)
