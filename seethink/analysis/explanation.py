"""What a grid of runs shows: which stage moves the score, each reasoner's ladder, and the doubtful items."""

import itertools
from dataclasses import dataclass
from typing import TYPE_CHECKING

from seethink.analysis import explanation_sentences as sentences
from seethink.analysis import explanation_tables as tables
from seethink.analysis.diagnosis_text import bullets
from seethink.analysis.explanation_tables import Table
from seethink.analysis.factors import factors_of
from seethink.analysis.grid import Grid
from seethink.analysis.grid_formats import aligned, notebook_html, printable
from seethink.analysis.ladder import Advice, Ladder, ladders
from seethink.analysis.stage_shares import Variance, stage_shares
from seethink.analysis.suspects import Suspects, solved_blind, suspect_labels
from seethink.core.errors import first_few, unknown

if TYPE_CHECKING:
    import pandas as pd

_FOR_CAUSES = "To find why one model fails, run `seethink diagnose` with that run's overrides."


@dataclass(frozen=True, repr=False)
class Explanation:
    """What `explain` finds. The sentences speak of the first ladder."""

    title: str
    n: int
    sentences: list[str]
    tables: list[Table]
    variance: Variance
    ladders: list[Ladder]
    solved_blind: Suspects
    suspect_labels: Suspects
    warnings: list[str]

    @property
    def table(self) -> "pd.DataFrame":
        """A row for each step of each reasoner's ladder."""
        import pandas as pd

        return pd.DataFrame([{"reasoner": own.reasoner, **vars(step)} for own in self.ladders for step in own.climbed])

    def _missing_steps(self) -> list[str]:
        lines = []
        for step in (step for ladder in self.ladders[:1] for step in ladder.steps if step.command):
            lines += [f"To add `{step.name}`{f', {step.note}' if step.note else ''}:", f"  {step.command}"]
        return lines

    def _item_lists(self, every_item: bool) -> list[str]:
        lists = {"solved blind": self.solved_blind.ids, "suspect labels": self.suspect_labels.ids}
        rows = [[name, first_few(ids, len(ids) if every_item else 3)] for name, ids in lists.items() if ids]
        return ["Items" if every_item else "Items (--items lists all)", *aligned(rows)] if rows else []

    def as_text(self, every_item: bool = False) -> str:
        blocks = [
            [self.title, *bullets(self.sentences)],
            *([table.title, *aligned(table.rows)] for table in self.tables),
            self._item_lists(every_item),
            self._missing_steps(),
        ]
        return "\n\n".join("\n".join(map(printable, block)) for block in blocks if block)

    def __str__(self) -> str:
        return self.as_text()

    def __repr__(self) -> str:
        return "\n".join([self.as_text(), *self.warnings])

    def _repr_html_(self) -> str:
        import pandas as pd

        frames = ((table.title, pd.DataFrame(table.rows[1:], columns=table.rows[0])) for table in self.tables)
        warnings = (f"Warning: {line}" for line in self.warnings)
        return notebook_html(self.title, *self.sentences, *warnings, *itertools.chain(*frames))


def _first(found: list[Ladder], reasoner: str | None) -> list[Ladder]:
    if reasoner is not None and reasoner not in (names := [ladder.reasoner for ladder in found]):
        raise unknown("reasoner", reasoner, names)
    return sorted(found, key=lambda ladder: ladder.reasoner != reasoner)


def explain_grid(grid: Grid, reasoner: str | None = None, advice: Advice | None = None) -> Explanation:
    """Explain a grid that has scores. `advice` gives the commands for the first ladder's missing steps."""
    factors = factors_of(grid)
    variance, blind, suspect = stage_shares(factors), solved_blind(factors), suspect_labels(factors)
    found = _first(ladders(factors), reasoner)
    if found and advice:
        found[0] = found[0].with_advice(advice, factors)
    on_stages, on_ladder = [*sentences.on_stages(variance)], [*sentences.on_ladder(found[0])] if found else []
    said = [
        *(on_stages + on_ladder if variance.is_more_than_noise else on_ladder + on_stages),
        *sentences.on_items(blind, suspect),
        _FOR_CAUSES,
    ]
    shown = [tables.of_stages(variance), tables.of_ladder(found[0]) if found else None]
    warnings = list(grid.warnings)
    if variance.unlinked:
        runs = first_few(variance.unlinked)
        warnings.append(f"left out of the variance, since they share no captioner or reasoner with the rest: {runs}")
    if unnamed := [run.name for pairing in factors.pairings if pairing.kind == "unknown" for run in pairing.runs]:
        warnings.append(
            f"what these imports were given is not known; import with captioner.label=: {first_few(unnamed)}"
        )
    return Explanation(
        title=grid.title,
        n=grid.n,
        sentences=said,
        tables=[table for table in shown if table],
        variance=variance,
        ladders=found,
        solved_blind=blind,
        suspect_labels=suspect,
        warnings=warnings,
    )
