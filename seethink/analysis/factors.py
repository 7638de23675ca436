"""A grid as two factors: what the reasoner was given, and who reasoned and how."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from seethink.analysis.grid import Grid, is_control
from seethink.analysis.settings import Settings, frozen, places, settings_of, with_given_name
from seethink.benchmarks.protocol import REFERENCE
from seethink.runs.aggregates import Aggregate
from seethink.runs.folder import Run
from seethink.runs.results import Result
from seethink.stats.paired import Floats

Kind = Literal["blind", "captions", "reference", "pictures", "unknown"]
STEPS: tuple[Kind, ...] = ("blind", "captions", "reference", "pictures")

# A grid shows another prompt as another row. Here it makes another reasoner, or the captioner would get its credit.
_THINKING_KEYS = ("reasoner.", "prompt.", "wording", "judge.", "origin.", "support.", "dataset.answer_position")
_FILE_KEYS = ("origin.name", "origin.file", "origin.sha256", "origin.run")


@dataclass(frozen=True, eq=False)
class Pairing:
    """One reasoner on one kind of input, with its repeats."""

    given: str
    reasoner: str
    kind: Kind
    runs: tuple[Run, ...]
    earned: Floats  # the aggregate's points by item, as the mean of the repeats

    @property
    def is_predictor(self) -> bool:
        """Whether the reasoner is asked nothing, as a coin or a trained model is, and so has no ladder."""
        return "predictor" in self.runs[0].config["reasoner"]

    @property
    def reads_captions(self) -> bool:
        return self.kind in ("captions", "reference")


@dataclass(frozen=True)
class Factors:
    """The pairings of a grid, on its items that carry points."""

    pairings: list[Pairing]  # the highest score first
    ids: list[str]
    aggregate: Aggregate

    def results(self, run: Run) -> list[Result]:
        by_id = run.results
        return [by_id[item_id] for item_id in self.ids]


def _kind(run: Run) -> Kind:
    """Return what the reasoner was given. An import has no modality, so its captioner's label has to say."""
    modality, captioner = run.config["modality"], run.config.get("captioner") or {}
    if (run.config.get("perturb") or {}).get("effect") == "absent":
        return "blind"
    if modality.get("pictures", "none") != "none":
        return "pictures"
    if captioner.get("key") == REFERENCE or captioner.get("label") == REFERENCE:
        return "reference"
    if modality["choice"] == "recorded":
        label = captioner.get("label")
        return next((step for step in STEPS if step == label), "captions" if label else "unknown")
    return "captions" if any(map(run.config.get, ("captioner", "summariser", "ocr"))) else "blind"


def _grouped(runs: Sequence[Run]) -> list[tuple[Settings, list[Run]]]:
    """Group the runs that repeat one setting. Imports of the same models from several files are repeats too."""
    groups: dict[Hashable, tuple[Settings, list[Run]]] = {}
    for run in runs:
        named = with_given_name(settings_of(run)[0], run)
        settings = {key: value for key, value in named.items() if key not in _FILE_KEYS}
        if _kind(run) in ("blind", "pictures"):  # what sets such an import apart is its input, not its reasoner
            settings = {key.replace("origin.", "modality.", 1): value for key, value in settings.items()}
        groups.setdefault(frozen(settings), (settings, []))[1].append(run)
    return list(groups.values())


def _is_ordinary(run: Run) -> bool:
    """Return whether the run is no ensemble and no control. One that only leaves the pictures out is a blind run."""
    is_blind = _kind(run) == "blind" and not run.config.get("condition")
    return (is_blind or not is_control(run)) and run.config["reasoner"].get("choice") != "ensemble"


def factors_of(grid: Grid) -> Factors:
    """Return the grid's factors, without ensembles, which only repeat their members, and without controls."""
    counted = {item_id: result for item_id, result in grid.runs[0].results.items() if result.total}
    groups = _grouped([*filter(_is_ordinary, grid.runs)])
    aggregate, pairings = Aggregate(counted.values()), []
    for (given, reasoner), (_, runs) in zip(places([pair[0] for pair in groups], _THINKING_KEYS), groups, strict=True):
        points = [aggregate.points(run.results[item_id] for item_id in counted) for run in runs]
        pairings.append(Pairing(given, reasoner, _kind(runs[0]), tuple(runs), np.mean(points, axis=0)))
    return Factors(sorted(pairings, key=lambda pairing: -pairing.earned.sum()), list(counted), aggregate)
