"""A supervised run's score without the items that have something in common with those it was trained on.

python scripts/overlap_with_training.py RUN
"""

import argparse
from collections import Counter, defaultdict

from seethink.core.errors import exit_on_fault
from seethink.core.items import Item
from seethink.core.schema import Experiment, RuntimeConfig
from seethink.core.workspace import Workspace
from seethink.runs.folder import Run, find_run
from seethink.runs.writing import scratch_folder
from seethink.stages.runner import execute
from seethink.stages.shared.artefacts import CAPTIONS, EVALUATED, SUPPORT
from seethink.stages.shared.context import Context
from seethink.stats.intervals import clustered_interval
from seethink.store.trained import FILE_NAME, load_trained


def _pictures(item: Item) -> set[str]:
    return {known_by for picture in item.pictures for known_by in (picture.name, picture.sha256) if known_by}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", metavar="RUN")
    workspace = Workspace.current()
    run = Run(find_run(parser.parse_args().run, workspace))
    experiment, trained_on = Experiment(**run.config), set(load_trained(run.folder / FILE_NAME)[1].trained_on)
    with scratch_folder(workspace) as work:
        for stage in ("download", "select", "caption"):
            execute(stage, experiment, Context(experiment, RuntimeConfig(), workspace, work, work))
        training = [example.item for example in SUPPORT.read(work) if example.item.id in trained_on]
        evaluated, captions = list(EVALUATED.read(work)), {row.name: row.text for row in CAPTIONS.read(work)}

    def texts(item: Item) -> set[str]:
        return {text for picture in item.pictures if (text := captions.get(picture.name))}

    authors, pictures = {item.cluster for item in training}, set().union(*map(_pictures, training))
    captioned = defaultdict(list)
    for item in training:
        for text in texts(item):
            captioned[text].append(item.id)
    apart = {
        "by authors not seen in training": [item for item in evaluated if item.cluster not in authors],
        "sharing no picture with training": [item for item in evaluated if pictures.isdisjoint(_pictures(item))],
        # A stand-in for shared pictures, where training items came without theirs.
        "sharing no two captions with one training item": [
            item
            for item in evaluated
            if max(Counter(other for text in texts(item) for other in captioned[text]).values(), default=0) < 2
        ],
    }
    for title, items in apart.items():
        if scores := [run.results[item.id].score or 0 for item in items]:
            low, high = clustered_interval(scores, [1] * len(items), [item.cluster for item in items])
            print(f"{sum(scores) / len(items):.1%} ({low:.1%} to {high:.1%}) on {len(items):,} items {title}")


if __name__ == "__main__":
    with exit_on_fault():
        main()
