"""`checkpoints`: scoring every checkpoint of a training run."""

import contextlib
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from safetensors import SafetensorError, safe_open

from seethink.analysis.curves import ROLES, Curve, build_curves, checkpoint_of, step_of
from seethink.analysis.grid_formats import TIE_TEST, aligned, csv_text, notebook_html, printable
from seethink.api import running
from seethink.api.arguments import Folder, Override, command_line
from seethink.config.overrides import override_key
from seethink.core.errors import UserError, announce, first_few, unknown
from seethink.core.workspace import Workspace
from seethink.files.json_yaml import read_mapping
from seethink.files.writing import write_bytes
from seethink.models.local.identity import WEIGHTS
from seethink.reports import FIGURE_SUFFIXES
from seethink.runs.folder import Run, all_runs

if TYPE_CHECKING:
    from seethink.reports.figures.sheet import PaperFigure

_TRAINER_STATE = "trainer_state.json"
_FIGURES = ("score", "ci_low", "ci_high", "is_best", "ties_best")
_LEGEND = f"*: the best step. =: cannot be told from it ({TIE_TEST})."


@dataclass(frozen=True, repr=False)
class Checkpoints:
    """Score against training step, for each benchmark."""

    curves: list[Curve]

    @property
    def table(self) -> pd.DataFrame:
        """A row for each benchmark and step. `ties_best` marks the steps that cannot be told from the best."""
        rows = [
            [
                curve.benchmark,
                curve.n,
                curve.label,
                step,
                *(getattr(cell, name) for name in _FIGURES),
                cell.runs[0].name,
            ]
            for curve in self.curves
            for step, cell in curve.points
        ]
        return pd.DataFrame(rows, columns=["benchmark", "n", "training", "step", *_FIGURES, "run"])

    def figure(self, width: float | None = None) -> "PaperFigure":
        """Return a matplotlib figure with a panel for each benchmark. `width` is in inches."""
        from seethink.reports.figures.curves import curves_figure

        return curves_figure(self.curves, width)

    def save(self, path: Folder) -> None:
        """Write the table to a .csv file, or the figure to a .pdf, .svg or .png file."""
        if (suffix := output_suffix(Path(path))) == ".csv":
            write_bytes(Path(path), csv_text([self.table.columns, *self.table.to_numpy().tolist()]).encode())
        else:
            write_bytes(Path(path), self.figure().as_bytes(suffix[1:]))

    def __repr__(self) -> str:
        lines = []
        for curve in self.curves:
            table = [["step", "score", "95% interval"]]
            for step, cell in curve.points:
                mark = "*" if cell.is_best else "=" if cell.ties_best else ""
                if cell.score is None:
                    table.append([str(step), "-", "no public answers"])
                else:
                    table.append([str(step), f"{cell.score:.1f}{mark}", f"{cell.ci_low:.1f} to {cell.ci_high:.1f}"])
            title = printable(f"{curve.label} on {curve.benchmark}, n = {curve.n:,}")
            lines += [title, *aligned(table), *(f"! {printable(line)}" for line in curve.warnings), ""]
        return "\n".join([*lines, _LEGEND])

    def _repr_html_(self) -> str:
        return notebook_html(self.table, *(f"Warning: {line}" for curve in self.curves for line in curve.warnings))


def output_suffix(path: Path) -> str:
    """Return the suffix of a file that `Checkpoints.save` can write, and raise UserError for any other."""
    if path.suffix.lower() not in (".csv", *FIGURE_SUFFIXES) or path.is_dir():
        raise UserError(f"{path}: cannot tell what to write. Give a file that ends in .csv, .pdf, .svg or .png.")
    return path.suffix.lower()


def _is_whole(weights: Path) -> bool:
    if weights.suffix == ".bin":
        return zipfile.is_zipfile(weights)
    with safe_open(weights, "np"):  # it compares the file's size with its header
        return True


def _is_written(folder: Path, needs_state: bool) -> bool:
    """Return whether a checkpoint's config and all of its weights are there, and if need be the Trainer's state."""
    weights = [path for pattern in (*WEIGHTS, "adapter_model.*") for path in folder.glob(pattern)]
    configs = [path for name in ("config.json", "adapter_config.json") for path in folder.glob(name)]
    try:
        for path in [*configs, *([folder / _TRAINER_STATE] if needs_state else [])]:
            read_mapping(path)
        shards = [path.stem.rpartition("-of-")[2] for path in weights if "-of-" in path.stem]
        has_all_shards = not shards or (len(shards) == int(shards[0]) and any(folder.glob("*.index.json")))
        return bool(weights and configs) and has_all_shards and all(map(_is_whole, weights))
    except (UserError, OSError, ValueError, SafetensorError):
        return False


def written_checkpoints(training: Path) -> list[Path]:
    """Return the folders `checkpoint-N` in step order, without those that are still being written."""
    found = [path for path in training.glob("checkpoint-*") if path.is_dir() and step_of(path) is not None]
    if not found:
        raise UserError(f"{training} has no folder checkpoint-N. Give the folder that the training writes them into.")
    found.sort(key=lambda path: step_of(path) or 0)
    # A Trainer saves its state last, long after the weights if the optimiser is large.
    is_trainers = any((path / name).exists() for path in found for name in (_TRAINER_STATE, "training_args.bin"))
    written = [path for path in found if _is_written(path, is_trainers and path == found[-1])]
    if unfinished := [path.name for path in found if path not in written]:
        announce(f"passed over {', '.join(unfinished)}: still being written, or incomplete")
    if not written:
        raise UserError(f"no checkpoint in {training} is complete yet. Run this again when one is.")
    return written


def _runs_of_deleted(runs: list[Run], training: Path, role: str, workspace: Workspace) -> list[Run]:
    """Return the earlier runs that belong on these runs' curves, of checkpoints that the training has since deleted."""
    earlier = {}
    for run in map(Run, all_runs(workspace)):
        with contextlib.suppress(UserError):  # a folder that cannot be read has no place on a curve
            if run not in runs and (folder := checkpoint_of(run, role)) and folder.parent == training and run.results:
                earlier[run] = folder
    # A step with two sets of weights shows that the earlier runs are those of another training.
    curves = [curve for curve in build_curves([*runs, *earlier], [role]) if not curve.retrained_steps]
    joined = [run for curve in curves if set(curve.runs) & set(runs) for run in curve.runs]
    deleted = [run for run in joined if run in earlier and not earlier[run].exists()]
    if names := list(dict.fromkeys(earlier[run].name for run in deleted)):
        announce(f"no longer in {training}, and shown from earlier runs: {first_few(names)}")
    return deleted


def score_checkpoints(
    folder: Folder, overrides: Sequence[str], role: str, workspace: Workspace
) -> tuple[Checkpoints, running.Outcome]:
    """Return the curves of the cells that finished, and the sweep's outcome, which holds any failures."""
    if role not in ROLES:
        raise unknown("role", role, ROLES)
    keys = set(map(override_key, overrides))
    if f"{role}.model" in keys:
        raise UserError(f"{role}.model is each checkpoint in turn. Leave it out, or choose another role for them.")
    given = Path(folder).expanduser()
    training = (given if given.is_dir() else workspace.root / given).resolve()
    root = workspace.root.resolve()
    paths = [
        str(path.relative_to(root) if path.is_relative_to(root) else path) for path in written_checkpoints(training)
    ]
    preset = [] if role in keys else [f"{role}=transformers"]
    arguments, _ = command_line(preset, {f"{role}.model": paths}, workspace, sweeps=True)
    outcome = running.execute(running.prepare([*arguments, *overrides], True, workspace))
    deleted = _runs_of_deleted(outcome.runs, training, role, workspace)
    return Checkpoints(build_curves([*outcome.runs, *deleted], [role])), outcome


def checkpoints(
    folder: Folder,
    *overrides: Override,
    role: str = "reasoner",
    strict: bool = False,
    workspace: Folder | None = None,
    **choices: Any,
) -> Checkpoints:
    """Score each `checkpoint-N` folder in `folder`, as `seethink checkpoints` does. Only new ones are loaded.

    The overrides are those of `sweep`, so a list of datasets or a suite gives a curve for each benchmark.
    """
    arguments, space = command_line(overrides, choices, workspace, sweeps=True)
    result, outcome = score_checkpoints(folder, arguments, role, space)
    outcome.check(strict)
    return result
