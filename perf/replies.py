"""The figures for marking in docs/evidence.md: the scores of real models' replies, beside their sources' verdicts.

SEETHINK_REFERENCE_DATA names a folder with replies/, which holds `X.questions.jsonl.gz` and `X.MODEL.jsonl.gz`.
"""

import argparse
import gzip
import json
import os
import random
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from harness import workspace

from seethink.api.importing import imported_runs
from seethink.benchmarks.judging import HOLDS_REFERENCE, UNDECIDED
from seethink.benchmarks.protocol import Graded, Response
from seethink.core.schema import Experiment, RuntimeConfig
from seethink.core.workspace import Workspace
from seethink.stages.shared import judge
from seethink.stages.shared.context import Context
from seethink.stages.shared.grading import grade

_REASONING = ("mmmu_pro.", "mathvista.", "gaokao", "mathv.qwen_max_cot")  # the sets whose prompts asked for it


@dataclass(frozen=True)
class Row:
    response: Response
    graded: Graded
    source_right: bool


def _rows(folder: Path, name: str, overrides: list[str]) -> tuple[Experiment, list[Row], float]:
    """Return a set's experiment and its marked rows, with the processor seconds that marking took in this process."""
    path, questions = folder / f"{name}.jsonl.gz", folder / f"{name.partition('.')[0]}.questions.jsonl.gz"
    with gzip.open(path) as file:
        verdicts = {str(row["id"]): bool(row["source_right"]) for row in map(json.loads, file)}
    prompt = "cot" if name.startswith(_REASONING) else "direct"
    settings = ["dataset=table", f"dataset.source={questions}", f"prompt={prompt}", *overrides]
    (run,) = imported_runs(path, settings, Workspace.current(), {})
    started = time.process_time()
    outcomes = [outcome for outcome in run.outcomes if outcome.item.id in verdicts]
    rows = [Row(outcome.response, grade(outcome, run.experiment), verdicts[outcome.item.id]) for outcome in outcomes]
    return run.experiment, rows, time.process_time() - started


def _figures(rows: list[Row]) -> str:
    def share(flags: list[bool]) -> str:
        return f"{100 * sum(flags) / len(rows):5.1f}"

    ours, source = [bool(row.graded.verdict.score) for row in rows], [row.source_right for row in rows]
    details = [row.graded.verdict.details for row in rows]
    false = [own and not other for own, other in zip(ours, source, strict=True)]
    held = [is_false for is_false, detail in zip(false, details, strict=True) if HOLDS_REFERENCE in detail]
    return (
        f"n {len(rows):4}, score {share(ours)}, undecided {share([UNDECIDED in detail for detail in details])}, "
        f"source {share(source)}, agreement {share(list(map(bool.__eq__, ours, source)))}, "
        f"credit that the source withholds {share(false)} ({sum(held)} of the {len(held)} by the rule for sentences)"
    )


def _judged(rows: list[Row], experiment: Experiment, work: Path) -> list[Row]:
    assert experiment.judge
    cases = [judge.case_of(row.graded, row.response, experiment) for row in rows]
    context = Context(experiment, RuntimeConfig(batch_size=8), Workspace.current(), work, work)
    with context.calling(experiment.judge, "judge", "judge") as caller:
        verdicts = judge.ask(cases, experiment.judge, caller)
    return [
        Row(row.response, judge.judged(row.graded, case, said, experiment), row.source_right)
        for row, case, said in zip(rows, cases, verdicts, strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", metavar="X.MODEL", help="by default, all")
    parser.add_argument("--judge", default="none", help="a preset, such as smollm2_1_7b")
    parser.add_argument("--sample", type=int, default=100, help="replies of each set for the judge's figures")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--store", type=Path, help="a folder that keeps the judge's verdicts for the next time")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="a further setting")
    arguments = parser.parse_args()
    folder = Path(os.environ.get("SEETHINK_REFERENCE_DATA", ""), "replies").resolve()
    if not folder.is_dir():
        sys.exit("error: replies/ is missing. Set SEETHINK_REFERENCE_DATA, as docs/architecture.md describes.")
    every = [path.name.removesuffix(".jsonl.gz") for path in sorted(folder.glob("*.jsonl.gz"))]
    store = arguments.store and arguments.store.resolve()
    with workspace() as work:
        os.environ.update({"SEETHINK_STORE": str(store)} if store else {})
        for name in arguments.files or [name for name in every if not name.endswith(".questions")]:
            experiment, rows, seconds = _rows(folder, name, [f"judge={arguments.judge}", *arguments.set])
            print(f"{name}, {seconds:.1f} s\n  all       {_figures(rows)}", flush=True)
            if experiment.judge:
                sample = random.Random(arguments.seed).sample(rows, len(rows))[: arguments.sample]
                judged = _judged(sample, experiment, work)
                print(f"  sample    {_figures(sample)}\n  judged    {_figures(judged)}")
                print(f"  verdicts  {judge.judge_metrics([row.graded for row in judged])['judge']}", flush=True)


if __name__ == "__main__":
    main()
