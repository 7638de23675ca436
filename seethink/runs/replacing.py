"""What may happen to a finished run when its experiment runs again. Its replies are never lost unasked."""

import shutil
from collections.abc import Iterator, Mapping
from typing import Any

from seethink.core import migrations
from seethink.core.errors import UserError, first_few, warn
from seethink.files.digests import digest
from seethink.files.writing import write_yaml
from seethink.runs.folder import FILES, Run

Row = Mapping[str, Any]


def _is_finished(row: Row) -> bool:
    return row["status"] not in ("error", "missing", "truncated") and not row.get("cut_off")


def _said(row: Row) -> dict[str, str]:
    """Return digests of what an item's models were asked and what they said."""
    probabilities = {answer: round(share, 6) for answer, share in (row.get("probabilities") or {}).items()}
    said = {"prompt": digest(row["prompt"]), "reply": digest([row["response"], probabilities])}
    verdict = row.get("judge")
    return said | ({"judge": digest(verdict.get("reply"))} if verdict and verdict.get("outcome") == "decided" else {})


def _captions(run: Run) -> dict[str, list[Any]]:
    kinds = ("caption", "summary", "ocr")
    return {item["id"]: [picture.get(kind) for picture in item["pictures"] for kind in kinds] for item in run.items()}


def _changes(old: Run, new: Run) -> Iterator[tuple[str, bool]]:
    """Yield each finished item that would change, and whether it is because a model gave another reply to one call."""
    is_upgraded = migrations.is_from_earlier_release(old.config)
    has_more_room = old.config.get("experiment_id") != new.config["experiment_id"]
    is_drawn_again = has_more_room and new.config["reasoner"].get("temperature") != 0
    rows = {row["id"]: _said(row) for row in new.predictions()}
    old_captions, new_captions = _captions(old), _captions(new)
    for row in filter(_is_finished, old.predictions()):
        before, now = _said(row), rows.get(row["id"])
        if now is None:
            yield row["id"], False
        elif before["prompt"] != now["prompt"]:
            yield row["id"], old_captions[row["id"]] != new_captions[row["id"]] and not (has_more_room or is_upgraded)
        elif before["reply"] != now["reply"]:
            was_weighed_wrongly = is_upgraded and old.config["prompt"].get("decide", "generate") != "generate"
            yield row["id"], not (is_drawn_again or was_weighed_wrongly)
        elif "judge" in before and "judge" in now and before["judge"] != now["judge"]:
            yield row["id"], not (has_more_room or is_upgraded)


def _refusal(old: Run, difference: str) -> UserError:
    name = old.folder.name
    return UserError(
        f"the run {name} is left as it is, since it was made from other replies than this store holds ({difference}), "
        f"as when a co-author made it. Choose another name= to keep both, or run `seethink runs remove {name}` first."
    )


def _keep_copy(old: Run, count: int) -> None:
    name = f"{old.folder.name[:200]}-before-{digest(old.stored_config)[:6]}"
    copy = old.folder.with_name(name)
    copy.mkdir(exist_ok=True)
    write_yaml(copy / "config.yaml", old.stored_config | {"name": name})
    for file in sorted(FILES[1:], key=lambda file: file == "metrics.json"):  # a folder with metrics is a whole one
        if (old.folder / file).exists():
            shutil.copyfile(old.folder / file, copy / file)
    warn(f"{count:,} finished items of {old.folder.name} have changed, so the run as it was is kept as {name}")


def _protect_by_metrics(old: Run, new: Run) -> None:
    """Raise if the score would change. Git brings a run's config and metrics, but not its predictions."""
    try:
        before, now, old_id = old.metrics, new.metrics, old.config.get("experiment_id")
    except UserError:  # a damaged run is repaired by running it again
        return
    is_final = not any(before["status"].get(status) for status in ("error", "truncated"))
    is_alike = old_id == new.config["experiment_id"] and before.get("rules_version") == now.get("rules_version")
    if is_final and is_alike and before["score"] != now["score"]:
        raise _refusal(old, "they give another score")


def protect_finished_run(old: Run, new: Run) -> None:
    """Raise if `new` would replace the finished replies of `old` by different replies to the same calls.

    Failed and cut-off replies may be completed, and marks may change. If finished items change for a known reason,
    such as captions that are no longer cut off, the old run is kept under another name.
    """
    if "_target_" not in new.config["reasoner"]:  # imported answers and predictors do not come from the store
        return
    try:
        old.check()
        if old.stored_config.get("digests") == new.stored_config["digests"]:
            return
        changes = dict(_changes(old, new))
    except UserError:
        _protect_by_metrics(old, new)
        return
    differing = [item for item, is_other_reply in changes.items() if is_other_reply]
    # A folder that nobody named, and that is continued from an earlier release, must not block its command.
    if differing and (old.given_name or old.config.get("experiment_id") == new.config["experiment_id"]):
        raise _refusal(old, f"they differ for {len(differing):,} items, such as {first_few(differing[:3])}")
    if changes:
        _keep_copy(old, len(changes))
