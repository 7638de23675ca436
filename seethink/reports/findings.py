"""What `seethink explain` finds in a grid, with its lists of items as filters."""

from dataclasses import dataclass, field

from seethink.analysis.explanation import explain_grid
from seethink.analysis.grid import Grid
from seethink.reports.item_set import ItemSet, Tag


@dataclass(frozen=True)
class Findings:
    sentences: list[str] = field(default_factory=list)
    item_lists: list[Tag] = field(default_factory=list)


def findings(grid: Grid, item_set: ItemSet) -> Findings:
    if len(item_set.entries) < 2 or not grid.runs[0].is_scored:
        return Findings()
    explanation = explain_grid(grid)
    lists = (
        ("blind", "solved blind: the best run without pictures gets it right", explanation.solved_blind.ids),
        (
            "suspect",
            "suspect labels: the strongest runs agree on another answer",
            explanation.suspect_labels.ids,
        ),
    )
    tags = [Tag(key, title, of_items={item_set.places[item] for item in ids}) for key, title, ids in lists if ids]
    return Findings(explanation.sentences, tags)
