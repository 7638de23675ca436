"""Marking a stored run again from its own replies, so that scores side by side always come from the same rules.

No model is called, and the run's folder is left as it is. The new marks are kept in the store, and made only once.
"""

import contextlib
import dataclasses
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from seethink.benchmarks.protocol import Response, import_export
from seethink.core.errors import UserError, announce, warn
from seethink.core.items import Item, Label, Picture
from seethink.core.schema import Experiment, RecordedConfig, validated
from seethink.core.workspace import Workspace
from seethink.files.digests import digest, file_digest
from seethink.files.partials import scratch
from seethink.runs.aggregates import score_text
from seethink.runs.folder import Run
from seethink.runs.results import Result
from seethink.scoring import RULES_VERSION
from seethink.stages.shared import people
from seethink.stages.shared.artefacts import PictureText, PictureTexts
from seethink.stages.shared.grading import Outcome, write_run

MARKS = ("items.jsonl", "predictions.jsonl", "config.yaml", "metrics.json")  # the files that marking writes
_SWAP_KEYS = ("other_orders", "combined_answer", "combined_score")
Row = Mapping[str, Any]


@dataclass(frozen=True)
class Remarked(Run):
    """A run whose marks lie in another folder than its own."""

    marks: Run = dataclasses.field(kw_only=True)

    @cached_property
    def metrics(self) -> dict[str, Any]:
        return self.marks.metrics

    @property
    def results(self) -> dict[str, Result]:
        return self.marks.results

    def predictions(self) -> Iterator[dict[str, Any]]:
        return self.marks.predictions()

    def items(self) -> Iterator[dict[str, Any]]:
        return self.marks.items()

    def check(self) -> None:
        self.marks.check()


def subject_of(item: Row, row: Row) -> dict[str, Any]:
    """Return what a person's verdict on a row of a run folder is about."""
    options, details = item["details"].get("options", ()), row.get("label_details", {})
    return people.subject(item["text"], options, row["label"], details, row.get("response", ""))


def _response(row: Row, experiment: Experiment) -> Response:
    """Return what came back for a row, as far as its stored form tells."""
    text, prompt = row.get("response", ""), row.get("prompt", "")
    answer, status = row.get("rules_answer", row["answer"]), row.get("rules_status", row["status"])
    if row.get("probabilities"):
        return Response.deciding(row["probabilities"], text, prompt)
    if status in ("error", "missing") or (not text and status != "ok"):
        return Response(text, status, bool(row.get("cut_off")), prompt)
    if not text or experiment.reasoner.choice == "ensemble":
        return Response(text, prompt=prompt, answer=answer)
    if isinstance(experiment.reasoner, RecordedConfig):  # a benchmark's own files may hold answers in place of replies
        recorded = getattr(import_export(experiment.dataset.benchmark), "recorded_response", Response)(text)
        if recorded.answer or recorded.status:
            return dataclasses.replace(recorded, prompt=prompt)
    return Response(text, None, bool(row.get("cut_off")) or status == "truncated", prompt)


def _details(item: Row, experiment: Experiment) -> dict[str, Any]:
    """Return an item's details, with the aggregate that a run of release 0.2 did not record."""
    details, dataset = dict(item["details"]), experiment.dataset
    if circular := details.get("circular"):
        details.setdefault("aggregate", {"name": "circular", "groups": [[circular["question"], circular["copies"]]]})
    elif dataset.choice == "blink" and not dataset.options.get("aggregate"):
        task = item["groups"].get("sub_task") or item["id"].rstrip("0123456789").rstrip("-_ ")
        details.setdefault("aggregate", {"name": "mean_of_groups", "category": task})
    return details


def _outcome(stored: Row, row: Row, experiment: Experiment, keeps_swap: bool) -> Outcome:
    pictures = tuple(Picture(picture["name"], picture["sha256"]) for picture in stored["pictures"])
    item = Item(row["id"], stored["text"], pictures, stored["groups"], row["cluster"], _details(stored, experiment))
    groups = {name: value for name, value in row["groups"].items() if stored["groups"].get(name) != value}
    label = Label(row["id"], row["label"], groups, row.get("label_details", {}))
    others = {variant: _response(other, experiment) for variant, other in row.get("other_orders", {}).items()}
    notes = {key: row.get(key) for key in ("error", "reasoning", *(_SWAP_KEYS if keeps_swap else ()))}
    return Outcome(item, label, _response(row, experiment), notes, others, row)


def _write_marks(run: Run, out: Path, verdicts: people.Verdicts) -> None:
    experiment = validated(Experiment, run.config, str(run.folder / "config.yaml"))
    items = {item["id"]: item for item in run.items()}
    texts = {
        kind: PictureTexts(
            PictureText(picture["name"], picture[kind], item=item["id"])
            for item in items.values()
            for picture in item["pictures"]
            if kind in picture
        )
        for kind in ("caption", "summary", "ocr")
    }
    # The other orders' probabilities are not stored. They were not read by rules either, so their figures stand.
    keeps_swap = "swap" in run.metrics and any(result.probabilities for result in run.results.values())
    outcomes = (_outcome(items[row["id"]], row, experiment, keeps_swap) for row in run.predictions())
    kept = {"swap": run.metrics["swap"]} if keeps_swap else {}
    write_run(out, experiment, outcomes, texts, {}, verdicts=verdicts, kept_metrics=kept)


def _new_verdicts(run: Run, verdicts: people.Verdicts) -> dict[str, Any]:
    """Return the verdicts on the run's replies that its rows do not have yet."""
    items = {item["id"]: item for item in run.items()} if verdicts else {}
    rows = (row for row in run.predictions() if row["total"]) if verdicts else ()
    found = ((people.key_of(subject_of(items[row["id"]], row)), row.get("person")) for row in rows)
    return {key: new for key, known in found if key in verdicts and (new := people.person(verdicts[key])) != known}


def has_older_rules(run: Run) -> bool:
    """Return whether other rules than this release's marked the run. A user's own benchmark has rules of its own."""
    return run.benchmark.startswith("seethink.") and run.metrics.get("rules_version") != RULES_VERSION


def marked_now(run: Run, workspace: Workspace) -> Run:
    """Return the run as today's rules and the workspace's verdicts mark it. Judges' and people's verdicts are kept."""
    if not all((run.folder / name).is_file() for name in MARKS):
        if has_older_rules(run):
            warn(f"{run.name} was marked by other rules, and its replies are not here to mark again. Run `dvc pull`.")
        return run
    verdicts = people.read_verdicts(workspace)
    if not (new := _new_verdicts(run, verdicts)) and not has_older_rules(run):
        return run
    key = digest([RULES_VERSION, new, [file_digest(run.folder / name) for name in MARKS]])[:32]
    folder = workspace.store / "marks" / key
    if not (folder / "metrics.json").is_file():
        run.check()
        with scratch(folder.parent) as partial:
            try:
                _write_marks(run, partial / "run", verdicts)
            except UserError as error:  # its own metric may be in another workspace
                warn(f"{run.name} keeps its earlier marks, since it cannot be marked again: {error}")
                return run
            with contextlib.suppress(OSError):  # another command got there first
                (partial / "run").rename(folder)
    marked = Remarked(run.folder, marks=Run(folder))
    if has_older_rules(run) and run.is_scored and marked.metrics["score"] != run.metrics["score"]:
        before, after = (score_text(one.metrics["score"], one.metrics.get("maximum")) for one in (run, marked))
        announce(f"{run.name} was marked again from its replies by this release's rules: {before} became {after}")
    return marked
