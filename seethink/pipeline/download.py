"""download: the dataset becomes one manifest of items, labels and picture hashes."""

from dataclasses import dataclass

from seethink.benchmarks.protocol import Needs, loader
from seethink.config.schema import DatasetConfig, Experiment
from seethink.pipeline.artefacts import MANIFEST
from seethink.pipeline.context import Context
from seethink.pipeline.datasets import dataset_files, dataset_needs


@dataclass(frozen=True)
class Section:
    dataset: DatasetConfig
    needs: Needs


def configure(experiment: Experiment) -> Section:
    return Section(experiment.dataset, dataset_needs(experiment))


def plugins(section: Section) -> list[str]:
    return [f"{section.dataset.benchmark}.load"]


def run(section: Section, context: Context) -> None:
    files = dataset_files(section.dataset, section.needs, context.workspace)
    dataset = loader(section.dataset.benchmark).load(files, section.needs)
    MANIFEST.write(context.work, dataset.examples, splits=section.needs.splits, named_sets=dataset.named_sets)
