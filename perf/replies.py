"""The figures of docs/scoring.md: scores of real models' recorded replies, and a judge's agreement with their sources.

SEETHINK_REFERENCE_DATA names a folder with replies/, which holds `X.questions.jsonl.gz` and `X.MODEL.jsonl.gz`.
"""

import argparse
import gzip
import json
import os
import random
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness import workspace

from seethink.api.importing import imported_runs
from seethink.benchmarks.protocol import Graded, Response
from seethink.core.schema import Experiment, RuntimeConfig
from seethink.core.workspace import Workspace
from seethink.stages.shared import judge
from seethink.stages.shared.context import Context
from seethink.stages.shared.grading import grade

_PROMPTS = {
    **dict.fromkeys(("mmmu.llava1.5_13b", "mmmu.qwen_vl", "blink.gpt4o", "mathv.gemini"), "direct"),
    **dict.fromkeys(("mmmu_pro.gpt4o_cot", "mathvista.bard", "mathvista.gpt4", "mathv.qwen_max_cot"), "cot"),
    **dict.fromkeys(("gaokao.gpt4", "gaokao_blank.gpt4"), "cot"),
}


@dataclass(frozen=True)
class Row:
    experiment: Experiment
    response: Response
    graded: Graded
    source_right: bool


def _rows(folder: Path, name: str, overrides: list[str]) -> Iterator[Row]:
    path, questions = folder / f"{name}.jsonl.gz", folder / f"{name.partition('.')[0]}.questions.jsonl.gz"
    with gzip.open(path) as file:
        verdicts = {str(row["id"]): bool(row["source_right"]) for row in map(json.loads, file)}
    settings = ["dataset=table", f"dataset.source={questions}", f"prompt={_PROMPTS[name]}", *overrides]
    (run,) = imported_runs(path, settings, Workspace.current(), {})
    for outcome in run.outcomes:
        yield Row(run.experiment, outcome.response, grade(outcome, run.experiment), verdicts[outcome.item.id])


def _agreement(rows: list[Row], size: int, seed: int, work: Path) -> None:
    """On a sample of each job's items. A reply without a verdict counts as wrong, as it does in a run."""
    experiment = rows[0].experiment
    assert experiment.judge
    cases = [(judge.case_of(row.graded, row.response, experiment), row) for row in rows]
    context = Context(experiment, RuntimeConfig(batch_size=4), Workspace.current(), work, work)
    with context.calling(experiment.judge, "judge", "judge") as caller:
        for job in sorted({type(case.job).__name__ for case, _ in cases if case}):
            referred = [row for case, row in cases if case and type(case.job).__name__ == job]
            sample = random.Random(seed).sample(referred, min(size, len(referred)))
            judged = judge.judged([row.graded for row in sample], [row.response for row in sample], experiment, caller)
            pairs = Counter(
                (bool(own.verdict.score), row.source_right) for own, row in zip(judged, sample, strict=True)
            )
            print(
                f"{job}: {len(sample)} of {len(referred)} items; agrees on {pairs[True, True] + pairs[False, False]}, "
                f"and the rules alone on {pairs[True, False] + pairs[False, False]}; credits {pairs[True, True]} that "
                f"the source credits and {pairs[True, False]} that it does not; {judge.judge_metrics(judged)['judge']}",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", metavar="X.MODEL", help="by default, all")
    parser.add_argument("--judge", default="none", help="a preset, such as flan_t5_base")
    parser.add_argument("--sample", type=int, default=100, help="items for each of the judge's two jobs")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    folder = Path(os.environ.get("SEETHINK_REFERENCE_DATA", ""), "replies").resolve()
    if not folder.is_dir():
        sys.exit("error: replies/ is missing. Set SEETHINK_REFERENCE_DATA, as docs/architecture.md describes.")
    with workspace() as work:
        every: list[Row] = []
        for name in arguments.files or _PROMPTS:
            rows = list(_rows(folder, name, [f"judge={arguments.judge}"]))
            ours, source = sum(row.graded.verdict.score or 0 for row in rows), sum(row.source_right for row in rows)
            statuses = dict(Counter(row.graded.verdict.status for row in rows))
            print(f"{name:20} {ours / len(rows):6.1%}, source {source / len(rows):.1%}, {statuses}", flush=True)
            every += rows
        if arguments.judge != "none":
            _agreement(every, arguments.sample, arguments.seed, work)


if __name__ == "__main__":
    main()
