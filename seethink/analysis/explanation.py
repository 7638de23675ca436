"""Does it fail at seeing or at thinking? A grid's answer, in sentences, tables and figures."""

import textwrap
from dataclasses import dataclass

from seethink.analysis import explanation_sentences as sentences
from seethink.analysis import explanation_tables as tables
from seethink.analysis.causes import ItemList, RunCauses, Share, diagnose
from seethink.analysis.explanation_tables import Table
from seethink.analysis.factors import factors_of
from seethink.analysis.grid import Grid
from seethink.analysis.grid_formats import aligned, printable
from seethink.analysis.ladder import Advice, Ladder, ladders
from seethink.analysis.stage_shares import Variance, stage_shares
from seethink.core.errors import first_few, unknown

_LINE = 110


@dataclass(frozen=True)
class Explanation:
    """Figures are in percent. The first ladder and the first causes are those that the sentences speak of."""

    title: str
    n: int
    sentences: list[str]
    tables: list[Table]
    variance: Variance
    ladders: list[Ladder]
    causes: list[RunCauses]
    all_causes: dict[str, Share]  # over the wrong answers of every run that read captions
    solved_blind: ItemList
    suspect_labels: ItemList
    warnings: list[str]

    def _missing_steps(self) -> list[str]:
        lines = []
        for step in (step for ladder in self.ladders[:1] for step in ladder.steps if step.command):
            lines += [f"To add `{step.name}`{f', {step.note}' if step.note else ''}:", f"  {step.command}"]
        return lines

    def _item_lists(self, every_item: bool) -> list[str]:
        causes = self.causes[0].items if self.causes else {}
        lists = {cause: [key for key in causes if causes[key] == cause] for cause in self.all_causes}
        lists |= {"solved blind": self.solved_blind.ids, "suspect labels": self.suspect_labels.ids}
        rows = [[name, first_few(ids, len(ids) if every_item else 3)] for name, ids in lists.items() if ids]
        return ["Items" if every_item else "Items (--items lists all)", *aligned(rows)] if rows else []

    def as_text(self, every_item: bool = False) -> str:
        bullets = [
            line
            for sentence in self.sentences
            for line in textwrap.wrap(
                sentence, _LINE, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False
            )
        ]
        blocks = [
            [self.title, *bullets],
            *([table.title, *aligned(table.rows), *filter(None, [table.note])] for table in self.tables),
            self._item_lists(every_item),
            self._missing_steps(),
        ]
        return "\n\n".join("\n".join(map(printable, block)) for block in blocks if block)

    def __str__(self) -> str:
        return self.as_text()


def _first(found: list[Ladder], reasoner: str | None) -> list[Ladder]:
    if reasoner is not None and reasoner not in (names := [ladder.reasoner for ladder in found]):
        raise unknown("reasoner", reasoner, names)
    return sorted(found, key=lambda ladder: ladder.reasoner != reasoner)


def explain_grid(grid: Grid, reasoner: str | None = None, advice: Advice | None = None) -> Explanation:
    """The grid must have scores. `advice` gives the commands for the first ladder's missing steps."""
    factors = factors_of(grid)
    variance, diagnosis = stage_shares(factors), diagnose(factors)
    found = _first(ladders(factors), reasoner)
    if found and advice:
        found[0] = found[0].with_advice(advice, factors)
    captioned = [
        step.given for ladder in found[:1] for step in ladder.climbed if step.name in ("captions", "reference")
    ]
    focus = (captioned[0], found[0].reasoner) if captioned else None
    causes = sorted(diagnosis.by_run, key=lambda run: (run.given, run.reasoner) != focus)
    on_stages, on_ladder = [*sentences.on_stages(variance)], [*sentences.on_ladder(found[0])] if found else []
    said = [
        *(on_stages + on_ladder if variance.is_more_than_noise else on_ladder + on_stages),
        *(sentences.on_causes(causes[0]) if causes else ()),
        *sentences.on_items(diagnosis.solved_blind, diagnosis.suspect_labels),
    ]
    shown = [
        tables.of_stages(variance),
        tables.of_ladder(found[0]) if found else None,
        tables.of_causes(causes, diagnosis.overall) if causes else None,
    ]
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
        causes=causes,
        all_causes=diagnosis.overall,
        solved_blind=diagnosis.solved_blind,
        suspect_labels=diagnosis.suspect_labels,
        warnings=warnings,
    )
