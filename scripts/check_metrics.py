"""Check the named metrics against lmms-eval's own functions, item by item, on real models' replies.

    python -m venv /tmp/lmms && /tmp/lmms/bin/pip install --no-deps lmms-eval==0.7.3
    python scripts/check_metrics.py /tmp/lmms/bin/python

SEETHINK_REFERENCE_DATA names a folder with replies/. lmms-eval's functions run in its own environment, in which only
they are loaded, so none of its dependencies is needed.
"""

import __future__

import ast
import gzip
import importlib.metadata
import json
import os
import re
import statistics
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

Case = tuple[str, list[str], str]  # the question, the references and the reply
SETS = ("chartqa.qwen25vl7b", "textvqa.zero_shot")
METRICS = ("anls", "relaxed", "vqa", "contains", "contains_formula")


def _definitions(*files: str) -> Any:
    """Return the functions and classes that some of lmms-eval's files define, without importing those files."""
    root = Path(str(importlib.metadata.distribution("lmms-eval").locate_file("lmms_eval")))
    names = {"re": re, "statistics": statistics}
    for file in files:
        for node in ast.parse((root / file).read_text()).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                node.decorator_list = []
                code = compile(ast.Module([node], []), file, "exec", flags=__future__.annotations.compiler_flag)
                exec(code, names)
    return SimpleNamespace(**names)


def _theirs(cases: list[Case]) -> list[list[float]]:
    tasks = ("_task_utils/vqa_eval_metric.py", "textvqa/utils.py", "chartqa/utils.py", "ocrbench/utils.py")
    their = _definitions("api/metrics.py", *(f"tasks/{task}" for task in tasks))

    def ocr(reply: str, references: list[str], dataset: str) -> Any:
        document = {"answer": references, "dataset": dataset, "question_type": ""}
        return their.ocrbench_process_results(document, [reply])["ocrbench_accuracy"]["score"]

    return [
        [
            their.anls(references, [reply])["anls"],
            max(their.relaxed_correctness(reply, reference) for reference in references),
            their.textvqa_process_results({"answers": list(references), "question_id": 0}, [reply])["exact_match"],
            ocr(reply, references, ""),
            ocr(reply, references, "HME100k"),
        ]
        for _, references, reply in cases
    ]


def _ours(case: Case, metric: str) -> float:
    from seethink import Item, Label, Response
    from seethink.benchmarks.table.score import grade

    question, (first, *others), reply = case
    dataset, prompt = SimpleNamespace(options={"metric": metric}), SimpleNamespace(reasoning=False)
    label, experiment = Label("", first, details={"also": others}), SimpleNamespace(dataset=dataset, prompt=prompt)
    return grade(Item("", question), label, Response(reply), cast(Any, experiment)).score or 0


def _cases(name: str) -> list[Case]:
    folder = Path(os.environ["SEETHINK_REFERENCE_DATA"], "replies")
    with gzip.open(folder / f"{name.partition('.')[0]}.questions.jsonl.gz") as file:
        questions = {row["id"]: row for row in map(json.loads, file)}
    with gzip.open(folder / f"{name}.jsonl.gz") as file:
        pairs = [(questions[row["id"]], row["prediction"].strip()) for row in map(json.loads, file)]
    return [
        (it["question"], it["answer"] if isinstance(it["answer"], list) else [it["answer"]], reply)
        for it, reply in pairs
    ]


def main() -> None:
    if sys.argv[1] == "--theirs":
        json.dump(_theirs(json.load(sys.stdin)), sys.stdout)
        return
    differences = 0
    for name in SETS:
        cases = _cases(name)
        command = [sys.argv[1], "-I", __file__, "--theirs"]
        theirs = json.loads(subprocess.check_output(command, input=json.dumps(cases), text=True))
        for metric, their_scores in zip(METRICS, zip(*theirs, strict=True), strict=True):
            ours = [_ours(case, metric) for case in cases]
            differing = [it for it in zip(cases, ours, their_scores, strict=True) if abs(it[1] - it[2]) > 1e-9]
            means = (f"{100 * statistics.fmean(scores):.2f}" for scores in (ours, their_scores))
            print(f"{name} {metric}: {' against '.join(means)}; {len(differing)} of {len(cases):,} items differ")
            print(*differing[:5], sep="\n", end="\n" if differing else "")
            differences += len(differing)
    sys.exit(bool(differences))


if __name__ == "__main__":
    main()
