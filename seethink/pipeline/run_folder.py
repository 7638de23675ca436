"""Grading responses and writing the run folder: the same for a pipeline run, an import and an ensemble."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

from seethink.analysis.scores import estimate
from seethink.benchmarks.protocol import MAIN, Graded, Response, Status, scorer
from seethink.config.schema import Experiment, RecordedConfig
from seethink.errors import UserError, naming_full_disk
from seethink.files.partials import scratch
from seethink.files.reading import read_mapping
from seethink.files.writing import write_json, write_json_lines, write_yaml
from seethink.items import Item, Label
from seethink.pipeline import swapping
from seethink.workspace import Workspace

# For each kind of text (caption, summary, ocr): the texts by picture name.
PictureTexts = Mapping[str, Mapping[str, str | None]]


@dataclass(frozen=True, slots=True)
class Outcome:
    item: Item
    label: Label
    response: Response
    notes: Mapping[str, Any] = field(default_factory=dict)  # further keys for its row of predictions.jsonl
    other_orders: Mapping[str, Response] = field(default_factory=dict)  # of the swap control, by variant


def _prediction_row(outcome: Outcome, graded: Graded) -> dict[str, Any]:
    verdict, response = graded.verdict, outcome.response
    optional = {
        "cut_off": response.cut_off,
        "probabilities": response.probabilities,
        "label_details": outcome.label.details,
        **outcome.notes,
    }
    return {
        "id": outcome.item.id,
        "prompt": response.prompt,
        "response": response.text,
        "answer": verdict.answer,
        "label": outcome.label.answer,
        "status": verdict.status,
        "score": verdict.score,
        "total": verdict.total,
        "groups": graded.groups,
        "cluster": outcome.item.cluster,
        **verdict.details,
        **{key: value for key, value in optional.items() if value},
    }


def _item_row(item: Item, texts: PictureTexts) -> dict[str, Any]:
    pictures = [
        {"name": picture.name, "sha256": picture.sha256}
        | {kind: by_name[picture.name] for kind, by_name in texts.items() if picture.name in by_name}
        for picture in item.pictures
    ]
    return {"id": item.id, "text": item.text, "pictures": pictures, "groups": item.groups, "details": item.details}


def run_metrics(graded: Sequence[Graded], benchmark: str) -> dict[str, Any]:
    counts = Counter(row.verdict.status for row in graded)
    status = {name: counts[name] for name in get_args(Status)}
    further = getattr(scorer(benchmark), "metrics", None)
    return estimate(graded) | {"status": status} | (further(graded) if further else {})


def grade(outcome: Outcome, experiment: Experiment) -> Graded:
    verdict = scorer(experiment.dataset.benchmark).grade(outcome.item, outcome.label, outcome.response, experiment)
    return Graded(outcome.item, outcome.label, verdict)


def write_run(
    out: Path, experiment: Experiment, outcomes: Iterable[Outcome], texts: PictureTexts, usage: Mapping[str, Any]
) -> dict[str, Any]:
    """Returns the metrics."""
    graded: list[Graded] = []
    swaps: list[swapping.Swapped] = []

    def prediction_rows() -> Iterator[dict[str, Any]]:
        for outcome in outcomes:
            graded.append(grade(outcome, experiment))
            row = _prediction_row(outcome, graded[-1])
            if experiment.prompt.swap and not isinstance(experiment.reasoner, RecordedConfig):
                responses = {MAIN: outcome.response, **outcome.other_orders}
                swaps.append(swapping.swapped(graded[-1], responses, experiment))
                row |= swapping.prediction_keys(swaps[-1], responses)
            yield row

    write_json_lines(out / "predictions.jsonl", prediction_rows())
    write_json_lines(out / "items.jsonl", (_item_row(row.item, texts) for row in graded))
    write_yaml(out / "config.yaml", experiment.model_dump())
    write_json(out / "usage.json", usage)
    metrics = run_metrics(graded, experiment.dataset.benchmark)
    if getattr(experiment.reasoner, "supervised", False):
        metrics["supervised"] = True
    if swaps:
        metrics["swap"] = swapping.swap_metrics(swaps)
    write_json(out / "metrics.json", metrics)  # last, so that a folder with metrics is a whole one
    return metrics


@contextmanager
def scratch_folder(workspace: Workspace) -> Iterator[Path]:
    with naming_full_disk(workspace.runs), scratch(workspace.runs) as folder:
        yield folder


def check_name_is_free(experiment: Experiment, workspace: Workspace) -> None:
    folder = workspace.runs / str(experiment.name)
    if folder.exists() and any(folder.iterdir()):
        config = folder / "config.yaml"
        if not config.is_file() or read_mapping(config).get("experiment_id") != experiment.experiment_id:
            raise UserError(f"{folder} holds a different experiment. Choose another name=, or delete that folder.")


@contextmanager
def new_run(experiment: Experiment, workspace: Workspace) -> Iterator[Path]:
    """A folder to write the run in. It takes the run's name only when it is whole."""
    assert experiment.name, "an experiment is named before it runs"
    folder = workspace.runs / experiment.name
    check_name_is_free(experiment, workspace)
    with scratch_folder(workspace) as partial:
        yield partial / "run"
        check_name_is_free(experiment, workspace)
        if not folder.exists():
            with suppress(OSError):  # a twin of this run got there first
                (partial / "run").rename(folder)
                return
        # File by file, so that whatever else the user keeps in the folder stays.
        for path in sorted((partial / "run").iterdir(), key=lambda path: path.name == "metrics.json"):
            path.replace(folder / path.name)
