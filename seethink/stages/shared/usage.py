"""What a run spent on each stage.

A stage leaves a receipt that DVC does not track, and score collects it. So a stage that DVC skipped shows
as cached, and no artefact holds a time.
"""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from seethink.files.json_yaml import read_mapping
from seethink.files.writing import write_json
from seethink.models.caller import Caller, Spent


def _receipt(work: Path, stage: str) -> Path:
    return work / "receipts" / f"{stage}.json"


def leave_receipt(work: Path, stage: str, spent: Spent) -> None:
    write_json(_receipt(work, stage), dataclasses.asdict(spent))


def tally(caller: Caller | None = None) -> dict[str, Any]:
    """Return the counts for an artefact's header. They cover stored replies too, so a rerun gives the same."""
    worth = caller.worth if caller else Spent()
    return {
        "calls": caller.calls if caller else 0,
        "total_tokens": worth.prompt_tokens + worth.completion_tokens,
        "total_cost": round(worth.cost, 6),
        "served_models": caller.served_models if caller else [],
    }


def collect_receipts(work: Path, tallies: Mapping[str, Mapping[str, Any]]) -> dict[str, dict[str, Any]]:
    """Return each stage's calls, tokens and cost for usage.json, and delete the receipts."""
    usage = {}
    for stage, whole in tallies.items():
        path = _receipt(work, stage)
        spent = Spent(**read_mapping(path, "utf-8")) if whole["calls"] and path.exists() else Spent()
        path.unlink(missing_ok=True)
        usage[stage] = {
            "computed": spent.computed,
            "cached": max(0, whole["calls"] - spent.computed),
            "seconds": round(spent.seconds, 2),
            "tokens": spent.prompt_tokens + spent.completion_tokens,
            "prompt_tokens": spent.prompt_tokens,
            "completion_tokens": spent.completion_tokens,
            "cost": round(spent.cost, 6),
            "total_tokens": whole["total_tokens"],
            "total_cost": whole["total_cost"],
        }
    return usage
