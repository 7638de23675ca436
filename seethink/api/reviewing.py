"""`review`: people mark the replies that the rules could not decide, and check a sample of the others."""

import csv
import io
import os
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seethink.api.arguments import workspace_at
from seethink.api.loading import open_run
from seethink.api.score_index import refresh_score_index
from seethink.benchmarks.judging import UNDECIDED
from seethink.core.errors import UserError, announce
from seethink.core.workspace import Workspace
from seethink.files.locks import exclusive
from seethink.files.tables import read_table
from seethink.files.writing import write_bytes
from seethink.runs.folder import Run
from seethink.stages.shared import people
from seethink.stages.shared.remarking import MARKS, Remarked, has_older_rules, subject_of

_COLUMNS = ("id", "why", "question", "reference", "reply", "verdict", "key")
_SAMPLE = "sample"
_VERDICTS = {"yes": 1, "y": 1, "right": 1, "correct": 1, "true": 1}
_VERDICTS |= {"no": 0, "n": 0, "wrong": 0, "incorrect": 0, "false": 0}
_AT_EACH_END = 10_000  # a spreadsheet's cell holds 32,767 characters


@dataclass(frozen=True)
class Review:
    """What `review` did: it wrote replies to `path`, or took verdicts from it."""

    path: Path
    undecided: int  # how many of those replies the rules had not decided
    sampled: int  # how many were a sample of the decided ones
    metrics: dict[str, Any]  # the run's, with every verdict so far


def _replies(run: Run) -> Iterator[tuple[str, dict[str, Any], dict[str, Any]]]:
    """Yield the key, the subject and the row of each reply that a person could mark."""
    items = {item["id"]: item for item in run.items()}
    for row in run.predictions():
        subject = subject_of(items[row["id"]], row)
        if row["total"] and subject["reply"] and row["status"] not in ("error", "missing"):
            yield people.key_of(subject), subject, row


def _cell(text: str) -> str:
    """Return text that a spreadsheet shows as it is, and does not take for a formula or a date."""
    text = text if len(text) <= 2 * _AT_EACH_END else f"{text[:_AT_EACH_END]} [...] {text[-_AT_EACH_END:]}"
    is_safe = not text or (text[0].isalpha() and not (len(text) < 20 and text[-1].isdigit() and " " in text))
    is_whole_number = text.isdecimal() and len(text) < 10 and (text == "0" or text[0] != "0")
    return text if is_safe or is_whole_number else f"'{text}"


def _share(cell: Any, where: str) -> float:
    written = str(cell).strip().lower()
    try:
        share = _VERDICTS[written] if written in _VERDICTS else float(written.replace(",", "."))
    except ValueError:
        share = -1
    if not 0 <= share <= 1:
        raise UserError(f"{where}: the verdict is {cell!r}. Write yes, no or a share from 0 to 1, or leave it empty.")
    return int(share) if share in (0, 1) else share


def _filled_in(path: Path) -> dict[str, tuple[float, bool]]:
    """Return each verdict in a file by its key, and whether its reply is one of the sample."""
    found: dict[str, tuple[float, bool]] = {}
    for number, row in read_table(path, _COLUMNS):
        if not {"key", "verdict"} & row.keys():
            raise UserError(f"{path}: it lacks the columns `key` and `verdict`. Fill in a file that `review` wrote.")
        if str(verdict := row.get("verdict")).strip() and verdict is not None:
            key, share = str(row.get("key") or "").strip(), _share(verdict, f"{path}, row {number}")
            if found.setdefault(key, (share, row.get("why") == _SAMPLE))[0] != share:
                raise UserError(f"{path}, row {number}: an earlier row gives this reply another verdict. Keep one.")
    return found


def _write_sheet(run: Run, path: Path, sample: int, seed: int, workspace: Workspace) -> Review:
    """Write the undecided replies and a sample of the others, without overwriting verdicts that are not stored."""
    known = people.read_verdicts(workspace)
    if path.suffix.lower() != ".csv":
        raise UserError(f"{path}: the replies are written as CSV. Give a name that ends in .csv.")
    if path.exists() and any(known.get(key, {}).get("score") != it[0] for key, it in _filled_in(path).items()):
        raise UserError(
            f"{path} holds verdicts that are not stored. Take them with --verdicts, or choose another --out."
        )
    replies = {key: (subject, row) for key, subject, row in _replies(run)}
    undecided = [key for key, (_, row) in replies.items() if row.get(UNDECIDED)]
    # Replies that were sampled before stay in the draw, so that writing the file again gives the same sample.
    decided = sorted(
        key for key, (_, row) in replies.items() if row.get("person", {}).get("sampled", UNDECIDED not in row)
    )
    shuffled = random.Random(seed).sample(decided, len(decided))
    drawn = [key for key in shuffled[:sample] if "person" not in replies[key][1]]
    sheet = io.StringIO()
    writer = csv.writer(sheet)
    writer.writerow(_COLUMNS)
    for why, keys in ((UNDECIDED, undecided), (_SAMPLE, drawn)):
        for key in keys:
            subject, row = replies[key]
            options = (f"{chr(ord('A') + index)}. {text}" for index, text in enumerate(subject["options"]) if text)
            question = "\n".join([subject["question"] or row.get("prompt", ""), *options])
            texts = (row["id"], why, question, " | ".join(subject["references"]), subject["reply"], "", key)
            writer.writerow(map(_cell, texts))
    write_bytes(path, sheet.getvalue().encode("utf-8-sig", "replace"))  # Excel needs the mark to know UTF-8
    return Review(path, len(undecided), len(drawn), run.metrics)


def _take_verdicts(run: Run, path: Path, workspace: Workspace) -> Review:
    """Store a file's verdicts, and write them into the run's folder unless DVC or an earlier release owns it."""
    filled, subjects = _filled_in(path), {key: subject for key, subject, _ in _replies(run)}
    if not filled:
        raise UserError(f"{path}: its column `verdict` is empty. Write yes or no there, and save the file.")
    if strangers := filled.keys() - subjects.keys():
        raise UserError(
            f"{path}: {len(strangers):,} of its verdicts have a `key` that fits no reply of {run.name}. Name the run "
            "that the file was written for, and leave that column as it was."
        )
    new = {
        key: {"format_version": people.FORMAT_VERSION, **subjects[key], "score": share, "sampled": is_sampled}
        for key, (share, is_sampled) in filled.items()
    }
    with exclusive(workspace.store / "locks/verdicts.lock", "storing verdicts"):
        people.write_verdicts(workspace, people.read_verdicts(workspace) | new)
    marked = open_run(run.folder, workspace)
    if run.folder.name == "current":
        announce("run `dvc repro` to bring the verdicts into outputs/current")
    elif isinstance(marked, Remarked) and not has_older_rules(Run(run.folder)):
        for name in MARKS:
            write_bytes(run.folder / name, (marked.marks.folder / name).read_bytes())
    refresh_score_index(workspace)
    sampled = sum(is_sampled for _, is_sampled in filled.values())
    return Review(path, len(filled) - sampled, sampled, marked.metrics)


def review(
    run: str | os.PathLike[str],
    verdicts: str | os.PathLike[str] | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    sample: int = 50,
    seed: int = 0,
    workspace: str | os.PathLike[str] | None = None,
) -> Review:
    """Write a run's undecided replies to a CSV file for people to mark, or take back the file with their `verdicts`.

    The file also holds a seeded `sample` of the decided replies, which shows how often the rules and the judge agree
    with people. It is written to `out`, or else to outputs/exports/. The verdicts are stored in
    reviews/verdicts.jsonl, and hold for every run that gives the same reply to the same question.
    """
    space = workspace_at(workspace)
    if sample < 0:
        raise UserError(f"The sample cannot have {sample} replies. Give 0 or more.")
    opened = open_run(os.fspath(run), space)
    if not opened.is_scored:
        raise UserError(f"{opened.name} has no references to mark its replies against. Review a run that has a score.")
    if verdicts is not None:
        return _take_verdicts(opened, space.locate(str(Path(verdicts).absolute()), "--verdicts"), space)
    path = Path(out).absolute() if out else space.root / f"outputs/exports/review-{opened.folder.name}.csv"
    return _write_sheet(opened, path, sample, seed, space)
