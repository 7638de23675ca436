"""People's verdicts on replies. They are kept in one file of the workspace, which travels with git.

A verdict is stored with the question, the references and the reply, so it holds for every run that gives that reply.
"""

import dataclasses
import json
from collections.abc import Mapping, Sequence
from typing import Any

from seethink.benchmarks.judging import UNDECIDED, by_rules, rules_details
from seethink.benchmarks.protocol import Graded
from seethink.benchmarks.scores import estimate
from seethink.core.errors import UserError
from seethink.core.thinking import after_thinking
from seethink.core.workspace import Workspace
from seethink.files.digests import digest
from seethink.files.writing import write_json_lines

VERDICTS = "reviews/verdicts.jsonl"
FORMAT_VERSION = 1
_SUBJECT = ("question", "options", "references", "reply")

Verdicts = Mapping[str, dict[str, Any]]  # the file's records by their keys


def subject(question: str, options: Sequence[str], label: str | None, details: Any, reply: str) -> dict[str, Any]:
    """Return what a verdict is about. `details` are the label's, which may list further references."""
    references = list(dict.fromkeys([label, *details.get("also", ())]))
    said = (after_thinking(reply) or "").strip()
    return dict(zip(_SUBJECT, (question, list(options), references, said), strict=True))


def key_of(record: Mapping[str, Any]) -> str:
    """Return the key of a verdict's subject. It begins with a letter, so that no spreadsheet takes it for a number."""
    return f"k{digest([record[name] for name in _SUBJECT])[:20]}"


def read_verdicts(workspace: Workspace) -> dict[str, dict[str, Any]]:
    """Return the workspace's verdicts by their keys."""
    path = workspace.find(VERDICTS)
    records: dict[str, dict[str, Any]] = {}
    for number, line in enumerate(path.read_bytes().splitlines() if path else (), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            if record["format_version"] > FORMAT_VERSION:
                raise UserError(f"{path}, line {number}: written by a later release of seethink. Upgrade it.")
            key, is_valid = key_of(record), 0 <= record["score"] <= 1
        except (ValueError, KeyError, TypeError):
            is_valid = False
        if not is_valid:
            raise UserError(f"{path}, line {number}: this is no verdict. If git left a conflict there, resolve it.")
        if records.setdefault(key, record)["score"] != record["score"]:
            raise UserError(f"{path}, line {number}: an earlier line gives this reply another verdict. Delete one.")
    return records


def write_verdicts(workspace: Workspace, records: Verdicts) -> None:
    """Write the verdicts in the order of their keys, so that git can merge those of two people."""
    write_json_lines(workspace.root / VERDICTS, (records[key] for key in sorted(records)))


def person(record: Mapping[str, Any]) -> dict[str, Any]:
    """Return what a row of predictions.jsonl keeps of a verdict."""
    return {"score": record["score"], "sampled": bool(record.get("sampled"))}


def reviewed(graded: Graded, reply: str, verdicts: Verdicts, earlier: Mapping[str, Any] | None = None) -> Graded:
    """Return the row with a person's verdict, if the file has one or the row had one `earlier`."""
    item, label, verdict = graded.item, graded.label, graded.verdict
    record = earlier
    if verdicts:
        about = subject(item.text, item.details.get("options", ()), label.answer, label.details, reply)
        record = verdicts.get(key_of(about), earlier)
    if not record or not verdict.total or verdict.status in ("error", "missing"):
        return graded
    details = {key: value for key, value in verdict.details.items() if key != UNDECIDED} | rules_details(verdict)
    details |= {"judge_score": verdict.score} if details.get("decided_by") == "judge" else {}
    details |= {"decided_by": "person", "person": person(record)}
    if record["score"] and verdict.status != "ok":
        verdict = dataclasses.replace(verdict, answer=(after_thinking(reply) or "").strip()[:200], status="ok")
    return Graded(item, label, dataclasses.replace(verdict, score=record["score"] * verdict.total, details=details))


def people_metrics(graded: Sequence[Graded]) -> dict[str, Any]:
    """Return how many marks are a person's, and how often the rules and the judge agree with them on the sample."""
    marked = [row.verdict for row in graded if "person" in row.verdict.details]
    if not marked:
        return {}
    figures: dict[str, Any] = {"marks": len(marked)}
    for marker in ("rules", "judge"):
        sample = [one for one in marked if one.details["person"]["sampled"] and f"{marker}_score" in one.details]
        if sample:
            agreeing = sum(abs(one.details[f"{marker}_score"] - one.score) < (one.total or 0) / 2 for one in sample)
            figures[marker] = {"agreed": agreeing, "n": len(sample)}
    return {"people": figures, "rules": estimate(by_rules(graded))}
