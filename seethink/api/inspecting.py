"""`inspect`: how a table would be read, shown before any model is asked."""

import dataclasses
from pathlib import PurePath
from typing import Any

from seethink.api.arguments import Folder, Override, command_line
from seethink.benchmarks import table
from seethink.benchmarks.datasets import dataset_files, dataset_needs
from seethink.benchmarks.protocol import PromptContext
from seethink.benchmarks.table.load import dataset_of
from seethink.benchmarks.table.prompt import conversations
from seethink.benchmarks.table.reading import read_parts
from seethink.config.catalogue import Catalogue
from seethink.config.experiment import compose_unnamed
from seethink.config.overrides import override_key, read_overrides
from seethink.config.wording_files import load_wording
from seethink.core.errors import UserError
from seethink.core.guesses import doubts, recording
from seethink.core.items import Example, Picture
from seethink.core.schema import ModalityConfig, PromptConfig


@dataclasses.dataclass(frozen=True)
class Inspection:
    """How a table is read. Printing it gives what `seethink inspect` prints."""

    spec: str  # the text of a file for conf/dataset/, with doubtful lines marked CHECK
    doubts: dict[str, str]  # by key, why a run would stop to have that line confirmed
    unused: list[str]  # the columns that no model sees and no answer comes from
    examples: list[Example]
    prompts: list[str]  # of the first examples
    warnings: list[str]
    error: str  # why the rows cannot be loaded by this spec, if they cannot

    def __str__(self) -> str:
        blocks = [self.spec, f"Unused columns: {', '.join(self.unused) or 'none'}"]
        for example, prompt in zip(self.examples, self.prompts, strict=False):
            answers = dict.fromkeys([example.label.answer or "(none)", *example.label.details.get("also", ())])
            blocks.append(f"--- item {example.item.id} ---\n{prompt}\n--- right answer: {' | '.join(answers)}")
        if self.examples:
            pictured = sum(bool(example.item.pictures) for example in self.examples)
            chosen = sum("options" in example.item.details for example in self.examples)
            blocks.append(f"Items: {len(self.examples):,}. With options: {chosen:,}. With pictures: {pictured:,}.")
        if self.doubts:
            blocks.append("A run stops until you confirm the lines marked CHECK: save the spec in conf/dataset/.")
        return "\n\n".join([*blocks, *(f"warning: {warning}" for warning in self.warnings)])


def _prompt(example: Example, context: PromptContext) -> str:
    (turn,) = conversations(example.item, context)[0].turns
    return "".join(
        f"<picture {part.name}{'' if part.sha256 else ', missing'}>" if isinstance(part, Picture) else str(part)
        for part in turn
    )


def inspect(source: Any, *overrides: Override, items: int = 3, workspace: Folder | None = None) -> Inspection:
    """Return the spec proposed for a table, its first items as a model would see them, and its unused columns.

    `source` is a file, a folder, an archive, `hf://datasets/OWNER/NAME` or a DataFrame. The overrides may state part
    of the spec, as `dataset.columns.answer=gold` does, or choose a preset. No model is called.
    """
    given, space = command_line(overrides, {"dataset.source": source}, workspace)
    chooses = any(override_key(argument) == "dataset" for argument in given)
    settings = read_overrides(space, given if chooses else ["dataset=table", *given])
    experiment, _ = compose_unnamed(space, Catalogue(space), settings, recorded=True)
    if experiment.dataset.benchmark != table.__name__:
        raise UserError(f"dataset={experiment.dataset.choice} is not read from a table. Leave `dataset` out.")
    needs = dataclasses.replace(dataset_needs(experiment), shots_split=None, shots_file=None)
    examples, error = list[Example](), ""
    files = dataset_files(experiment.dataset, needs, space)
    with recording() as inferred:
        parts, lookup = read_parts(files, needs)
        try:
            dataset = dataset_of(parts, lookup, needs)
            examples, faults = dataset.examples, list(dataset.picture_faults.values())
        except UserError as fault:
            error, faults = str(fault), []
    missing = [f"{len(faults):,} items lack a picture. The first is {faults[0]}"] if faults else []
    wording = load_wording(space, "table", None, frozenset())
    context = PromptContext(PromptConfig(choice="direct"), ModalityConfig(choice="image", pictures="separate"), wording)
    dataset_keys = experiment.dataset.model_dump(include={"repo", "revision", "encoding"})
    sources = experiment.dataset.source
    stated = {"source": sources[0] if len(sources) == 1 else sources, **dataset_keys}
    stated = {key: value for key, value in stated.items() if value}
    return Inspection(
        spec="\n\n".join(f"# {PurePath(part.proposal.table).name}\n{part.proposal.as_yaml(stated)}" for part in parts),
        doubts={key: reason for part in parts for key, reason in part.proposal.doubts.items()},
        unused=list(dict.fromkeys(name for part in parts for name in part.proposal.unused)),
        examples=examples,
        prompts=[_prompt(example, context) for example in examples[:items]],
        warnings=[*doubts(inferred).values(), *missing],
        error=error,
    )
