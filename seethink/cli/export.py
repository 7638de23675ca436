"""Write a run as its leaderboard's submission zip, or its captions or OCR text as a file.

Captions and OCR text go into a JSON object by picture name if FILE ends in .json, and otherwise into lines of
`path,text`.

examples:
  seethink export current
  seethink export my-run --captions captions.csv --ocr ocr.csv
"""

import argparse
import os
from pathlib import Path

_KINDS = ("captions", "summaries", "ocr")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="a run's folder or name")
    parser.add_argument("-o", "--output", type=Path, metavar="ZIP", help="by default outputs/exports/<name>.zip")
    for option in _KINDS:
        parser.add_argument(f"--{option}", type=Path, metavar="FILE", help=f"write the run's {option}, and no zip")


def run(arguments: argparse.Namespace) -> None:
    from seethink.api.exporting import export_submission, export_texts
    from seethink.runs.summary import show_warnings

    wanted = {kind: path for kind in _KINDS if (path := getattr(arguments, kind))}
    for kind, path in wanted.items():
        exported = export_texts(arguments.run, kind, path)
        print(f"{exported.count:,} texts in {path}")
    if arguments.output or not wanted:
        exported = export_submission(arguments.run, arguments.output)
        release = "" if exported.out_of is None else f" of the release's {exported.out_of:,}"
        print(f"submission in {os.path.relpath(exported.path)}")
        print(f"it covers {exported.count:,}{release} questions")
    show_warnings(exported.warnings)
