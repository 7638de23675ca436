"""A diagnosis in the report. Its conditions are the runs of an item set, so the browser can show them side by side."""

from collections.abc import Mapping
from dataclasses import dataclass

from seethink.analysis.diagnosis import Diagnosis, diagnose_runs
from seethink.analysis.diagnosis_text import PROBE_OUTCOMES
from seethink.files.digests import digest
from seethink.reports.entries import Entry
from seethink.reports.item_set import ItemSet, Tag
from seethink.runs.folder import Run

# What the items behind each part of the loss have in common, with reference descriptions and with a helper.
_PARTS = {
    "seeing": ("missed with the pictures, and solved from the reference", "won back by the helper's descriptions"),
    "thinking": ("missed even from the reference description", "won by the helper from this model's descriptions"),
}


@dataclass(frozen=True)
class DiagnosisSection:
    found: Diagnosis
    item_set: ItemSet
    item_lists: list[Tag]
    counted: dict[str, str]  # the filter for the items that the loss is split on, unless they are all


def diagnosis_section(name: str, runs: Mapping[str, Run]) -> DiagnosisSection:
    """Return the section of the diagnosis that has this name and these runs, by condition."""
    found, key = diagnose_runs(runs), f"diagnosis-{digest(name)[:6]}"
    entries = [
        Entry(number, f"{key}-{condition}", own.given, "", runs[condition])
        for number, (condition, own) in enumerate(found.conditions.items(), 1)
    ]
    item_set = ItemSet(entries, key)
    lists = [(part, f"{part}: {_PARTS[part][found.loss.is_bound]}", own.ids) for part, own in found.items.items()]
    lists += [(outcome, f"probes: {PROBE_OUTCOMES[outcome]}", ids) for outcome, ids in found.probes.items()]
    counted = {}
    if found.loss.n < len(item_set.ids):
        ids = [item for item, row in runs.get("reference", runs["pictures"]).results.items() if row.total]
        item_set.flags += item_set.tags([("counted", "among those that the loss is split on", ids)])
        counted = {"flag": "counted"}
    return DiagnosisSection(found, item_set, item_set.tags(lists), counted)
