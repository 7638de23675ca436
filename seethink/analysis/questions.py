"""Whether runs that share ids and labels were also asked the same questions."""

from collections.abc import Sequence
from typing import Any

from seethink.core.errors import first_few
from seethink.files.digests import digest
from seethink.runs.folder import Run


def _questions(run: Run) -> dict[str, tuple[Any, list[str | None]]]:
    return {
        item["id"]: (
            (item["text"], item["details"].get("options")),
            [picture["sha256"] for picture in item["pictures"]],
        )
        for item in run.items()
    }


def different_questions(named_runs: Sequence[tuple[str, Run]]) -> list[str]:
    """Return a warning for each run that has other questions under the first run's ids, as an unrelated table may."""
    by_dataset: dict[str, tuple[str, Run]] = {}
    for name, run in named_runs:
        by_dataset.setdefault(digest(run.config["dataset"]), (name, run))
    (name, first), *others = by_dataset.values()
    warnings = []
    for other_name, other in others:
        if not all((run.folder / "items.jsonl").is_file() for run in (first, other)):
            if first.config["dataset"].get("fingerprint") != other.config["dataset"].get("fingerprint"):
                warnings.append(f"{name} and {other_name} read different data, so their questions may differ")
            continue
        ours, theirs = _questions(first), _questions(other)
        shared, differing = [item_id for item_id in ours if item_id in theirs], []
        for item_id in shared:
            (words, pictures), (other_words, other_pictures) = ours[item_id], theirs[item_id]
            # A run that showed no pictures may not know their content.
            both_known = pictures and other_pictures and None not in pictures + other_pictures
            if words != other_words or (both_known and pictures != other_pictures):
                differing.append(item_id)
        if differing:
            warnings.append(
                f"the questions differ: {name} and {other_name} have other words or pictures in {len(differing):,} of "
                f"{len(shared):,} items with the same id ({first_few([*map(repr, differing)])}). Pairing them means "
                "nothing unless they are versions of the same questions"
            )
    return warnings
