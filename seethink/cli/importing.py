"""Score answers that were recorded elsewhere, and write a run for each model. The files are not changed.

examples:
  seethink import answers.csv dataset=table dataset.source=questions.csv
  seethink import logs/run.eval
  seethink import logs dataset=blink
  seethink import prediction.json dataset=multi dataset.source=data/MULTI.zip
  seethink import predictions.csv.gz dataset=flip --where experiment=general
"""

import argparse
import os
from pathlib import Path

from seethink.core.errors import announce, first_few


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "file",
        type=Path,
        metavar="PATH",
        help="a table of answers, a log of lmms-eval or Inspect, a batch's output, a benchmark's own result file, "
        "or a folder of these",
    )
    add("overrides", nargs="*", metavar="KEY=VALUE", help="the dataset to score against, unless the file holds it")
    add("--where", action="append", default=[], metavar="KEY=A,B", help="import only the runs with one of these values")
    add("--id-column", metavar="NAME", help="the column of the items' ids; `none` matches by question and picture")
    add("--answer-column", metavar="NAME", help="the column of the model's answers or replies")
    add("--answer-codes", default="", metavar="0=A,1=B", help="what the codes in that column stand for")
    add(
        "--skip-checks",
        default="",
        metavar="A,B",
        help="do not compare these with the dataset: questions, pictures, options, labels, codes",
    )
    add("--encoding", metavar="NAME", help="the files' encoding, such as cp1251; it is detected by default")


def run(arguments: argparse.Namespace) -> None:
    from seethink.api.importing import import_runs
    from seethink.runs.summary import show_result

    result = import_runs(
        arguments.file,
        *arguments.overrides,
        where={key: values.split(",") for key, _, values in (pair.partition("=") for pair in arguments.where)},
        id_column=arguments.id_column,
        answer_column=arguments.answer_column,
        answer_codes=dict(pair.strip().partition("=")[::2] for pair in arguments.answer_codes.split(",") if pair),
        skip_checks=arguments.skip_checks.replace(",", " ").split(),
        encoding=arguments.encoding,
    )
    for folder, metrics in result.runs.items():
        show_result(metrics)
        print(f"results in {os.path.relpath(folder)}", flush=True)
    for cause, files in result.passed_over.items():
        announce(f"passed over {first_few(files, shown=10)}: {cause}")
    if arguments.file.is_dir():
        print(f"{len(result.runs):,} imported, {sum(map(len, result.passed_over.values())):,} passed over")
