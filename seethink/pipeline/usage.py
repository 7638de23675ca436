"""What a run spent on each stage.

A stage leaves a receipt that DVC does not track, and score collects it. So a stage that DVC skipped shows
as cached, and no artefact holds a time.
"""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from seethink.files.reading import read_mapping
from seethink.files.writing import write_json
from seethink.models.caller import Spent


def _receipt(work: Path, stage: str) -> Path:
    return work / "receipts" / f"{stage}.json"


def leave_receipt(work: Path, stage: str, spent: Spent) -> None:
    write_json(_receipt(work, stage), dataclasses.asdict(spent))


def collect_receipts(work: Path, calls: Mapping[str, int]) -> dict[str, dict[str, Any]]:
    usage = {}
    for stage, count in calls.items():
        path = _receipt(work, stage)
        spent = Spent(**read_mapping(path)) if count and path.exists() else Spent()
        path.unlink(missing_ok=True)
        usage[stage] = {
            "computed": spent.computed,
            "cached": max(0, count - spent.computed),
            "seconds": round(spent.seconds, 2),
            "tokens": spent.prompt_tokens + spent.completion_tokens,
            "prompt_tokens": spent.prompt_tokens,
            "completion_tokens": spent.completion_tokens,
            "cost": round(spent.cost, 6),
        }
    return usage
