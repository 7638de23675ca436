"""Score against training step, from the runs of a training's `checkpoint-N` folders. It reads run folders alone."""

import os
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path

from seethink.analysis.grid import Cell, item_sets, items_name, repeats, scored_cells
from seethink.analysis.settings import Settings, frozen, places
from seethink.runs.aggregates import Aggregate
from seethink.runs.folder import Run
from seethink.runs.summary import warning_lines

ROLES = ("reasoner", "captioner", "summariser")


@dataclass(frozen=True)
class Curve:
    """One training's checkpoints on one set of items. Each is compared with the best of this curve."""

    benchmark: str
    n: int
    label: str  # the training's name, and any setting that tells this curve from the others on the same items
    points: tuple[tuple[int, Cell], ...]  # by step
    maximum: float

    @property
    def runs(self) -> list[Run]:
        return [run for _, cell in self.points for run in cell.runs]

    @property
    def retrained_steps(self) -> list[int]:
        """The steps that have several scores, since a later training wrote into the same folder."""
        return [step for step, count in Counter(step for step, _ in self.points).items() if count > 1]

    @property
    def warnings(self) -> list[str]:
        lines = [line for step, cell in self.points for line in warning_lines(cell.warnings, f"step {step}")]
        if steps := ", ".join(map(str, self.retrained_steps)):
            lines.append(f"'{self.label}' was trained more than once (steps {steps}). Name the runs of one training.")
        return lines


def step_of(folder: Path) -> int | None:
    """Return the number in a folder's name `checkpoint-N`, or None if it has another name."""
    word, _, number = folder.name.partition("-")
    return int(number) if word == "checkpoint" and number.isascii() and number.isdigit() else None


def checkpoint_of(run: Run, role: str) -> Path | None:
    """Return the `checkpoint-N` folder that played a role in the run, if one did. It may no longer exist."""
    model = Path(str((run.config.get(role) or {}).get("model"))).expanduser()
    workspace = run.folder.parents[1 if run.folder.name == "current" else min(2, len(run.folder.parents) - 1)]
    return None if step_of(model) is None else Path(os.path.realpath((workspace / model).parent), model.name)


def _curves(runs: Sequence[Run], roles: Sequence[str]) -> list[Curve]:
    """Return the curves of runs on the same items."""
    found: dict[Hashable, list[tuple[int, list[Run]]]] = defaultdict(list)
    described: dict[Hashable, tuple[Settings, str]] = {}
    for settings, group in repeats(runs):
        role, folder = next((role, folder) for role in roles if (folder := checkpoint_of(group[0], role)))
        training = {f"{role}.model": str(folder.parent), f"{role}.label": folder.parent.name, f"{role}.revision": None}
        key = frozen(shared := {**settings, **training})
        found[key].append((step_of(folder) or 0, group))
        described[key] = shared, folder.parent.name
    others, names = zip(*described.values(), strict=True)
    labels = names if len(set(names)) == len(names) else [" / ".join(place) for place in places(others)]
    aggregate, curves = Aggregate(runs[0].results.values()), []
    for label, points in zip(labels, found.values(), strict=True):
        steps, groups = zip(*sorted(points, key=lambda point: point[0]), strict=True)
        scored = tuple(zip(steps, scored_cells(aggregate, groups), strict=True))
        curves.append(Curve(items_name(runs), len(runs[0].results), label, scored, aggregate.maximum))
    return curves


def build_curves(runs: Sequence[Run], roles: Sequence[str] = ROLES) -> list[Curve]:
    """Return a curve for each set of items, training and choice of other settings. Other runs are left out."""
    of_checkpoints = [run for run in runs if any(checkpoint_of(run, role) for role in roles)]
    curves = [curve for alike in item_sets(of_checkpoints).values() for curve in _curves(alike, roles)]
    return sorted(curves, key=lambda curve: (curve.benchmark, curve.n, curve.label))
