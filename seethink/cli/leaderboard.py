"""Show every model on every benchmark, with each model's mean, and mark the scores that tie with the best.

Repeats of one experiment share a row. Controls, and runs on another sample of a benchmark, are left out with a note.

examples:
  seethink leaderboard
  seethink leaderboard outputs/runs/*qwen* -o results.tex -o results.csv
"""

import argparse
import os
from pathlib import Path

from seethink.core.errors import announce


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="*", metavar="RUN", help="a run's folder or name; default: every run here")
    formats = "also write the table as Markdown (.md), LaTeX (.tex) or CSV (.csv); can be repeated"
    parser.add_argument("-o", "--output", type=Path, action="append", default=[], metavar="FILE", help=formats)
    parser.add_argument("--json", action="store_true", help="print JSON, with the runs and warnings of each cell")


def run(arguments: argparse.Namespace) -> None:
    from seethink.api.leaderboard import leaderboard

    board = leaderboard(arguments.runs, arguments.output)
    print(board.as_json() if arguments.json else board)
    for path in arguments.output:
        announce(f"leaderboard in {os.path.relpath(path)}")
