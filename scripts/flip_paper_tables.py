"""Recomputes the FLIP paper's tables from the recorded answers and the dataset's own labels.

Each row of the expected table is one printed number: a weighted sum of the accuracies of some runs. The weights
are the authors' (among them 1:3 for the two halves), and serve this comparison only.
"""

import argparse
import sys
from pathlib import Path

from seethink.api.importing import imported_runs
from seethink.core.errors import UserError, exit_on_fault
from seethink.core.workspace import Workspace
from seethink.files.tables import read_table
from seethink.stages.shared.grading import grade

_COLUMNS = {"table", "metric", "reasoner", "captioner", "summariser", "paper", "match", "run_ids", "weights"}


def accuracies(answers: Path, run_ids: list[str], overrides: list[str]) -> dict[str, float]:
    scores = {}
    for run in imported_runs(
        answers, ["dataset=flip", "subset=all", *overrides], Workspace.current(), {"run_id": run_ids}
    ):
        right = sum(grade(outcome, run.experiment).verdict.score or 0 for outcome in run.outcomes)
        scores[run.experiment.origin["run_id"]] = 100 * right / len(run.outcomes)
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("answers", type=Path, help="a table of recorded answers with a run_id column")
    parser.add_argument("expected", type=Path, help=f"a table with the columns {', '.join(sorted(_COLUMNS))}")
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="such as dataset.source=...")
    arguments = parser.parse_args()
    rows = [row for _, row in read_table(arguments.expected)]
    if not rows or not rows[0].keys() >= _COLUMNS:
        raise UserError(f"{arguments.expected}: expected the columns {', '.join(sorted(_COLUMNS))}.")
    run_ids = sorted({run_id for row in rows for run_id in row["run_ids"].split()})
    scores = accuracies(arguments.answers, run_ids, arguments.overrides)

    print(f"{'table':<6}{'metric':<10}{'paper':>6}{'ours':>9}  reasoner, captioner, summariser")
    agreeing = surprises = 0
    for row in rows:
        terms = zip(row["weights"].split(), row["run_ids"].split(), strict=True)
        value = sum(float(weight) * scores[run_id] for weight, run_id in terms)
        agrees = abs(value - float(row["paper"])) <= 0.05 + 1e-9
        agreeing += agrees
        surprises += agrees != (row["match"].lower() == "true")
        models = ", ".join(filter(None, (row["reasoner"], row["captioner"], row["summariser"])))
        figures = f"{row['table']:<6}{row['metric']:<10}{row['paper']:>6}{value:>9.4f}"
        print(f"{figures}  {models}{'' if agrees else '  DIFFERS'}")
    print(f"{agreeing} of {len(rows)} values round to the paper's")
    if surprises:
        sys.exit(f"error: {surprises} values contradict the `match` column of {arguments.expected}.")


if __name__ == "__main__":
    with exit_on_fault():
        main()
