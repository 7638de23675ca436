"""Grading responses and writing the run folder: the same for a pipeline run, an import and an ensemble."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

from seethink.benchmarks.judging import TIMED_OUT, by_rules
from seethink.benchmarks.protocol import MAIN, Graded, Response, Status, scorer
from seethink.benchmarks.scores import main_figures
from seethink.core.errors import first_few
from seethink.core.items import Item, Label
from seethink.core.schema import Experiment, RecordedConfig
from seethink.files.writing import write_json, write_json_lines, write_yaml
from seethink.runs.integrity import folder_digests
from seethink.runs.results import Result
from seethink.runs.warnings import run_warnings
from seethink.stages.shared import judge, position_bias
from seethink.stages.shared.artefacts import PictureTexts
from seethink.stages.shared.context import Context
from seethink.stages.shared.usage import collect_receipts, tally

TextsByKind = Mapping[str, PictureTexts]  # caption, summary, ocr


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
        "aggregate": outcome.item.details.get("aggregate"),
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


def _item_row(item: Item, texts: TextsByKind) -> dict[str, Any]:
    own = {kind: rows.of(item) for kind, rows in texts.items()}
    pictures = [
        {"name": picture.name, "sha256": picture.sha256}
        | {kind: by_name[picture.name].text for kind, by_name in own.items() if picture.name in by_name}
        for picture in item.pictures
    ]
    return {"id": item.id, "text": item.text, "pictures": pictures, "groups": item.groups, "details": item.details}


def run_metrics(graded: Sequence[Graded], benchmark: str) -> dict[str, Any]:
    counts = Counter(row.verdict.status for row in graded)
    status = {name: counts[name] for name in get_args(Status)}
    further = getattr(scorer(benchmark), "metrics", None)
    return main_figures(graded) | {"status": status} | (further(graded) if further else {})


def grade(outcome: Outcome, experiment: Experiment) -> Graded:
    verdict = scorer(experiment.dataset.benchmark).grade(outcome.item, outcome.label, outcome.response, experiment)
    return Graded(outcome.item, outcome.label, verdict)


def _scoring_warnings(graded: Sequence[Graded], metrics: Mapping[str, Any]) -> dict[str, str]:
    warnings = judge.judge_warnings(metrics["judge"]) if "judge" in metrics else {}
    if slow := [row.item.id for row in graded if TIMED_OUT in row.verdict.details and not row.verdict.score]:
        warnings["uncompared"] = (
            f"{len(slow):,} of {len(graded):,} answers ({first_few(slow)}) are formulas that could not be compared in "
            "time, and count as wrong; read them in the report."
        )
    return warnings


def _judge(
    outcomes: Sequence[Outcome], experiment: Experiment, context: Context
) -> tuple[list[Graded], dict[str, Any]]:
    """The judged rows, and the tally of the calls."""
    assert experiment.judge
    graded = [grade(outcome, experiment) for outcome in outcomes]
    with context.calling(experiment.judge, "judge", "judge") as caller:
        graded = judge.judged(graded, [outcome.response for outcome in outcomes], experiment, caller)
    return graded, tally(caller)


def write_run(
    out: Path,
    experiment: Experiment,
    outcomes: Iterable[Outcome],
    texts: TextsByKind,
    usage: Mapping[str, Any],
    context: Context | None = None,
) -> dict[str, Any]:
    """Returns the metrics. Only an experiment with a judge needs the context, to call it."""
    graded: list[Graded] = []
    results: list[Result] = []
    swaps: list[position_bias.Swapped] = []
    if experiment.judge:
        assert context, "a judge is called through a context"
        outcomes = list(outcomes)
        graded, calls = _judge(outcomes, experiment, context)
        usage = {**usage, **collect_receipts(context.work, {"judge": calls})}
        served = experiment.judge.model_copy(update={"served_models": calls["served_models"] or None})
        experiment = experiment.model_copy(update={"judge": served})

    def prediction_rows() -> Iterator[dict[str, Any]]:
        for index, outcome in enumerate(outcomes):
            if not experiment.judge:
                graded.append(grade(outcome, experiment))
            row = _prediction_row(outcome, graded[index])
            if experiment.prompt.swap and not isinstance(experiment.reasoner, RecordedConfig):
                # By the rules alone, so that every order is read in the same way.
                responses = {MAIN: outcome.response, **outcome.other_orders}
                swaps.append(position_bias.swapped(by_rules([graded[index]])[0], responses, experiment))
                row |= position_bias.prediction_keys(swaps[-1], responses)
            results.append(Result.of(row))
            yield row

    write_json_lines(out / "predictions.jsonl", prediction_rows())
    items = [_item_row(row.item, texts) for row in graded]
    write_json_lines(out / "items.jsonl", items)
    write_json(out / "usage.json", usage)
    metrics = run_metrics(graded, experiment.dataset.benchmark)
    if getattr(experiment.reasoner, "supervised", False):
        metrics["supervised"] = True
    if swaps:
        metrics["swap"] = position_bias.swap_metrics(swaps)
    config = experiment.model_dump()
    metrics |= judge.judge_metrics(graded) if experiment.judge else {}
    metrics["warnings"] = run_warnings(config, results, items) | _scoring_warnings(graded, metrics)
    write_yaml(out / "config.yaml", config | {"digests": folder_digests(out, metrics)})
    write_json(out / "metrics.json", metrics)  # last, so that a folder with metrics is a whole one
    return metrics
