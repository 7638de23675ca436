"""Score answers that were recorded elsewhere, as one run each. No file is changed.

examples:
  seethink import experiments/exp0/results dataset=flip
  seethink import logs dataset=table dataset.source=questions.csv
  seethink import prediction.json dataset=multi dataset.source=data/MULTI.zip
  seethink import predictions.csv.gz dataset=flip --where experiment=general --where flip_set=val_half_1
"""

import argparse
import os
from pathlib import Path

from seethink.core.errors import announce, first_few


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        type=Path,
        metavar="PATH",
        help="a table of answers, a log of lmms-eval or Inspect, a benchmark's own result file, or a folder of them",
    )
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="the dataset and subset to score against")
    parser.add_argument("--where", action="append", default=[], metavar="KEY=A,B", help="only runs with such a value")
    parser.add_argument("--id-column", metavar="NAME", help="the column of the items' ids, which are then trusted")
    parser.add_argument("--answer-column", metavar="NAME", help="the column of the model's answers or replies")
    parser.add_argument("--encoding", metavar="NAME", help="of the files, such as cp1251; by default detected")


def run(arguments: argparse.Namespace) -> None:
    from seethink.api.importing import import_runs
    from seethink.runs.summary import show_result

    result = import_runs(
        arguments.file,
        *arguments.overrides,
        where={key: values.split(",") for key, _, values in (pair.partition("=") for pair in arguments.where)},
        id_column=arguments.id_column,
        answer_column=arguments.answer_column,
        encoding=arguments.encoding,
    )
    for folder, metrics in result.runs.items():
        show_result(metrics)
        print(f"results in {os.path.relpath(folder)}", flush=True)
    for cause, files in result.passed_over.items():
        announce(f"passed over {first_few(files, shown=10)}: {cause}")
    if arguments.file.is_dir():
        print(f"{len(result.runs):,} imported, {sum(map(len, result.passed_over.values())):,} passed over")
