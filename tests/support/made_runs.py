"""Run folders with chosen answers, graded and written by the product's own code."""

from seethink.benchmarks.protocol import Response
from seethink.benchmarks.table import Options
from seethink.benchmarks.table.aggregation import with_aggregate
from seethink.config.pinning import named
from seethink.core.items import Example, Item, Label
from seethink.core.schema import Experiment
from seethink.runs.folder import Run
from seethink.stages.shared.grading import Outcome, write_run

SIDES = {"L": "Left", "R": "Right"}


def model(label, **settings):
    return {"choice": label, "label": label, "_target_": "fake_models.Scripted", "model": label, "text": "1"} | settings


def recorded(label):
    return {"choice": "recorded", "label": label}


def _write(root, name, benchmark, outcomes, config):
    options = {"answer_position": "start"} if benchmark == "multi" else {}
    defaults = {
        "dataset": {"choice": benchmark, "benchmark": f"seethink.benchmarks.{benchmark}", **options},
        "subset": {"choice": "all"},
        "support": {},
        "questions": {"choice": "all"},
        "modality": {"choice": "recorded"},
        "reasoner": recorded(name),
        "prompt": {"choice": "direct"},
    }
    experiment = named(Experiment.model_validate({"name": name} | defaults | config))
    write_run(root / "outputs/runs" / name, experiment, outcomes, texts={}, usage={})
    return Run(root / "outputs/runs" / name)


def flip_run(root, name, answers, labels=None, start=0, split="validation", authors=None, **config):
    """`answers` and `labels` have an L or R for each item, and `-` is unparsed. By default every label is L."""
    outcomes = []
    for number, (answer, label) in enumerate(zip(answers, labels or "L" * len(answers), strict=True), start):
        author = None if authors is None else f"author-{number % authors}"
        item = Item(f"f{number:04}", "", groups={"split": split}, cluster=author)
        groups, details = {"consensus": "Strong", "true_side": SIDES[label]}, {"votes": {"Left": 1, "Right": 1}}
        response = Response(answer=SIDES[answer]) if answer in SIDES else Response("no idea")
        outcomes.append(Outcome(item, Label(item.id, SIDES[label], groups, details), response))
    return _write(root, name, "flip", outcomes, config)


def multi_run(root, name, questions, replies, **config):
    """`questions` has a problem, a type and a label for each reply."""
    outcomes = []
    for number, ((problem, kind, label), reply) in enumerate(zip(questions, replies, strict=True)):
        groups = {"type": kind, "pictures": "NI", "education": "SeH", "subject": "化学"}
        item = Item(f"{problem}_{number}", "", groups=groups, cluster=problem)
        outcomes.append(Outcome(item, Label(item.id, label), Response(reply)))
    return _write(root, name, "multi", outcomes, config)


def table_run(root, name, answers, labels, options, confidences=None, text="Which?", **config):
    """`answers` and `labels` number the options from 0. `confidences` are the probabilities of the answers."""
    outcomes = []
    for number, (answer, label) in enumerate(zip(answers, labels, strict=True)):
        letters = "ABCDEFGH"[:options]
        item = Item(f"q{number:04}", text, groups={"type": "SA"}, details={"options": list(letters.lower())})
        probabilities = None if confidences is None else {letters[answer]: float(confidences[number])}
        response = Response(answer=letters[answer], probabilities=probabilities)
        outcomes.append(Outcome(item, Label(item.id, letters[label]), response))
    return _write(root, name, "table", outcomes, config)


def grouped_examples(count, text="Is it?", **options):
    """The answers are yes and no in turn. Two rows are a `pair`, and the last quarter is the small `task`."""
    examples, cells = [], {}
    for number in range(count):
        item = Item(f"q{number:04}", text, groups={"type": "FB"}, cluster=f"picture {number // 2}")
        examples.append(Example(item, Label(item.id, ("yes", "no")[number % 2])))
        cells[item.id] = {"pair": str(number // 2), "task": "large" if number < 0.75 * count else "small"}
    return with_aggregate(examples, Options(**options), cells)


def grouped_run(root, folder, right, keep=None, config=None, source="mine.csv", text="Is it?", **options):
    """A run of `grouped_examples`, or of the first `keep` of them. `right` says which answers are right."""
    outcomes = []
    for example, is_right in zip(grouped_examples(len(right), text, **options)[:keep], right, strict=False):
        answer = "yes" if (example.label.answer == "yes") == bool(is_right) else "no"
        outcomes.append(Outcome(example.item, example.label, Response(answer, answer=answer)))
    dataset = {"choice": "table", "benchmark": "seethink.benchmarks.table", "source": [source], "fingerprint": source}
    return _write(root, folder, "table", outcomes, {"dataset": dataset | options} | (config or {}))
