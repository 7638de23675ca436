"""A grid of runs on a small table, made once for the report's tests."""

import json
import random

from made_runs import _write, recorded
from report_page import ReportPage

from seethink.api.reporting import write_report
from seethink.benchmarks.protocol import Response
from seethink.core.items import Item, Label
from seethink.core.workspace import Workspace
from seethink.stages.shared.grading import Outcome

ITEMS = 35
REASONERS = [f"reasoner{letter}" for letter in "ABCDEFGH"]
CAPTIONERS = ["sharp", "blurry"]
OPTIONS = ["$\\frac{1}{2}$", "two", "", "four"]


def reply(name, number, letter):
    return "😀 Let me think.\n" + f"Step of {name} on item {number}.\n" * 40 + f"Answer: {letter}\nend{number}of{name}"


def table_run(root, name, is_right, count=ITEMS, text="What is riddle {} worth?", options=OPTIONS, **config):
    """The true answer is A for an odd id and B for an even one. A wrong reply says D."""
    outcomes = []
    for number in range(1, count + 1):
        groups = {"type": "SA", "grade": str(1 + number % 11), "level": "Weak" if number % 3 else "Strong"}
        item = Item(str(number), text.format(number), groups=groups, details={"options": options})
        label = "BA"[number % 2]
        outcomes.append(
            Outcome(item, Label(item.id, label), Response(reply(name, number, label if is_right(number) else "D")))
        )
    return _write(root, name, "table", outcomes, config)


def grid_runs(root):
    """By name, such as `sharpA`. Later reasoners and the blurry captioner are worse, and cheaper."""
    runs = {}
    for row, captioner in enumerate(CAPTIONERS):
        for column, reasoner in enumerate(REASONERS):
            name, skill = captioner + reasoner[-1], 0.98 - 0.05 * column - 0.3 * row
            luck = random.Random(name)
            right = {number for number in range(2, ITEMS + 1) if luck.random() < skill}
            runs[name] = table_run(
                root, name, right.__contains__, captioner=recorded(captioner), reasoner=recorded(reasoner)
            )
            spent = {"computed": ITEMS, "cached": 0, "seconds": 1, "tokens": 9, "cost": 1}
            totals = {"total_tokens": 1000 * (9 - column), "total_cost": round(2 ** (8 - column - 2 * row) / 100, 4)}
            (runs[name].folder / "usage.json").write_text(json.dumps({"reason": spent | totals}))
    return runs


def page_of(root, *runs, picture_budget=0):
    (path,) = write_report([run.folder for run in runs], [root / "report.html"], picture_budget, Workspace(root))
    return ReportPage(path)


def right_ids(run):
    return {item_id for item_id, result in run.results.items() if result.score}
