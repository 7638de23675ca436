"""What a benchmark is: a package with a `BENCHMARK`, and the modules `load`, `prompt` and `score`.

Each stage imports only the module that it needs, which is why an edit to a scorer only rescores.
"""

import importlib
import importlib.util
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol, cast

from seethink.core.errors import UserError, one_line
from seethink.core.items import Example, Item, Label, Part
from seethink.core.schema import Experiment, ModalityConfig, PromptConfig, Strict
from seethink.files.digests import HashedFile

Status = Literal["ok", "unparsed", "refused", "truncated", "error", "missing"]
MAIN = "main"  # the variant that is the item as the dataset has it
SHOT = "shot"  # the key of `Item.details` that marks an item which is loaded only to be shown as an example
REFERENCE = "reference"  # the `captioner.key` that stands for the items' own reference captions


@dataclass(frozen=True, kw_only=True)
class Benchmark:
    """What can be known without loading any data: enough to check an experiment, and to present its results."""

    wording: Callable[[PromptConfig], str] | None = None  # its file in conf/wording/, as `context.wording`
    reply_tokens: Callable[[PromptConfig], int] | None = None  # the reasoner's default limit, in place of seethink's
    # What a reply needs if it holds only what was asked for. It is the limit for tiny models.
    short_reply_tokens: Callable[[PromptConfig], int] = lambda prompt: 1024 if prompt.reasoning else 256
    answer_pattern: str | None = None  # what a reply holds once its answer is complete
    splits: tuple[str, ...] = ()
    named_sets: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # with the splits that hold them
    filters: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # keys under `subset`, with any fixed values
    options: type[Strict] = Strict  # its own keys under `dataset`
    prompt_options: frozenset[str] = frozenset()  # which of PromptConfig's optional keys it takes
    prompt_settings: type[Strict] = Strict  # its own keys under `prompt`, with their types and defaults
    prompt_styles: tuple[str, ...] = ()  # the values of `prompt.style` beside "plain"
    ships_texts: bool = False  # whether its files include captions and OCR text
    ocr_separator: str = " "
    imports_cover_recorded_items: bool = False  # otherwise an item that a file lacks is `missing`
    optional_placeholders: frozenset[str] = frozenset()
    voting_types: tuple[str, ...] = ()  # the question types that an ensemble can vote on, where not all can be
    item_set_key: str = ""  # the key of a recording's `origin` that names its items, not a setting
    refine: Callable[[Experiment], Experiment] = lambda experiment: experiment  # its own checks and defaults

    paper: str = ""  # authors, title and year, as a line of text
    citation: str = ""  # the paper's BibTeX entry
    scoring: str = "Replies were read and marked by the benchmark's own rules."  # for a methods paragraph
    reference_scores: Mapping[str, float] = field(default_factory=dict)  # from the paper, such as the human score
    further_scores: Mapping[str, str] = field(default_factory=dict)  # keys of metrics.json, with their headings
    value_names: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by group: words for its codes
    sides: tuple[str, ...] = ()  # where an item's pictures form equal stacks: the answer that picks each stack
    blank_marker: str = ""  # what stands for a blank in a question's text
    thumbnail_pixels: int = 384  # enough for the print in an exam's figure


@dataclass(frozen=True)
class Needs:
    """What a run needs of a dataset. No splits means all of them."""

    splits: tuple[str, ...] = ()
    named_sets: tuple[str, ...] = ()
    knowledge: bool = False
    options: dict[str, Any] = field(default_factory=dict)
    reference_captions: bool = False
    encoding: str | None = None  # of its text files, where the user has stated it
    prompts: bool = True  # false for an import, which asks no model
    shots_split: str | None = None  # the split that few-shot examples come from
    shots_file: tuple[str, str] | None = None  # or else their file, with its fingerprint


@dataclass(frozen=True)
class Dataset:
    examples: list[Example]
    named_sets: dict[str, list[str]] = field(default_factory=dict)
    picture_paths: dict[str, str] = field(default_factory=dict)  # by name, where that is only the end of a path
    picture_faults: dict[str, str] = field(default_factory=dict)  # by item id: why a picture of it is missing
    picture_doubt: str = ""  # why it is unclear which pictures the items have; it stops a run that uses them


class Loader:
    """The functions of the module `load`. Only `load` must be there; the others have these defaults."""

    load: Callable[[Sequence[HashedFile], Needs], Dataset]

    def hub_patterns(self, needs: Needs) -> list[str]:
        """Return the patterns of the files to download from the hub."""
        return ["*"]

    def listed_hub_patterns(self, listing: Callable[[], tuple[list[str], str]], needs: Needs) -> list[str]:
        """Return `hub_patterns` for a dataset where they depend on the repository's file names and on its card."""
        return self.hub_patterns(needs)

    def linked_files(self, source: Path, needs: Needs) -> list[Path]:
        """Return the files outside a local source that belong to it."""
        return []

    def embedded_pictures(self, files: Sequence[HashedFile], needs: Needs) -> Iterator[bytes]:
        """Yield the pictures that lie inside other files."""
        return iter(())

    def text_files(self, files: Sequence[HashedFile], role: str) -> dict[str, HashedFile]:
        """Return the dataset's own caption or OCR files by key."""
        return {}

    def spellings(self, item: Item, group: str) -> Collection[str]:
        """Return every value by which `subset.<group>` selects the item."""
        return [item.groups[group]] if group in item.groups else []

    def item_id(self, written: str) -> str:
        """Return an id in one spelling, however a user's file writes it."""
        return written.strip()

    def picture_name(self, written: str) -> str:
        """Return a picture's name in one spelling, however a user's file writes it."""
        return written.strip().replace("\\", "/")


@dataclass(frozen=True, slots=True)
class Conversation:
    """What a reasoner is asked about one item. Each turn is sent with the replies to those before it."""

    turns: tuple[tuple[Part, ...], ...]
    system: str = ""
    variant: str = MAIN
    # To decide by probability: how the reply begins, and for each answer the text that would come next.
    lead: str = ""
    options: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class PromptContext:
    """What a prompt is made from. Texts are by picture name, and only the support items come with their labels."""

    prompt: PromptConfig
    modality: ModalityConfig
    wording: Mapping[str, str]
    captions: Mapping[str, str] = field(default_factory=dict)
    ocr: Mapping[str, str] = field(default_factory=dict)
    support: Sequence[Example] = ()


class Prompter(Protocol):
    def conversations(self, item: Item, context: PromptContext) -> list[Conversation]: ...


class Reorderer(Protocol):
    """The module `reorder` of a benchmark that takes `prompt.swap`."""

    def variants(self, item: Item) -> dict[str, Item]:
        """Return the item with its options in each other order, by the order's name."""
        ...

    def original_answer(self, item: Item, variant: str, answer: str) -> str:
        """Return what an answer to that variant means for the item itself."""
        ...


@dataclass(frozen=True, slots=True)
class Response:
    """What came back for an item. A `status` is a failure that is known before the text is read."""

    text: str = ""
    status: Status | None = None
    cut_off: bool = False
    prompt: str = ""
    answer: str | None = None  # where only the answer is known, not the words that gave it
    probabilities: dict[str, float] | None = None

    @classmethod
    def deciding(cls, probabilities: dict[str, float], text: str = "", prompt: str = "") -> "Response":
        """Return a response with the likeliest answer. A tie gives no answer, since nothing is guessed for a model."""
        highest = max(probabilities.values(), default=0)
        best = [answer for answer, probability in probabilities.items() if probability == highest]
        answer = best[0] if len(best) == 1 else None
        return cls(text, None if answer else "unparsed", False, prompt, answer, probabilities or None)


@dataclass(frozen=True, slots=True)
class Verdict:
    answer: str | None
    status: Status
    score: float | None  # None where the label is not public
    total: float | None
    details: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Graded:
    item: Item
    label: Label
    verdict: Verdict

    @property
    def groups(self) -> dict[str, str]:
        return self.item.groups | self.label.groups if self.label.groups else self.item.groups


class Scorer(Protocol):
    def grade(self, item: Item, label: Label, response: Response, experiment: Experiment) -> Verdict: ...

    def metrics(self, graded: Sequence[Graded]) -> dict[str, Any]:
        """Return further figures for metrics.json. This function is optional."""
        ...


@dataclass(frozen=True)
class Recording:
    """One run's answers from a file that another tool wrote."""

    responses: dict[str, Response]
    roles: dict[str, str] = field(default_factory=dict)  # the name of the model in each role
    origin: dict[str, str] = field(default_factory=dict)  # whatever else tells it from the file's other runs
    groups: dict[str, dict[str, str]] = field(default_factory=dict)  # by item, where the file's own count
    options: dict[str, Any] = field(default_factory=dict)  # `dataset` options that it was scored with
    is_whole: bool = False  # it is known to hold every item that its run selected


class ImportExport(Protocol):
    """The optional module `import_export`: the formats of a benchmark's tools.

    With `RESULT_SUFFIXES` it reads only such files, and leaves tables of answers to the general reader. That takes its
    `recorded_response(cell)` and `RUN_COLUMNS`, if it has them. `write_submission(run, path)` is optional too.
    """

    def read_recordings(self, path: Path) -> list[Recording]: ...


def import_export(package: str) -> ImportExport | None:
    name = f"{package}.import_export"
    return cast(ImportExport, importlib.import_module(name)) if importlib.util.find_spec(name) else None


def submission_writer(package: str) -> Callable[[Any, Path], None]:
    if writer := getattr(import_export(package), "write_submission", None):
        return cast(Callable[[Any, Path], None], writer)
    raise UserError(f"{package} takes no submissions; of the packaged benchmarks only MULTI does. Try --captions.")


def official_wording(source: Path, language: str, package: str | None) -> dict[str, str]:
    """Return the templates that the optional module `official_wording` finds in a benchmark's own code."""
    package = package or "seethink.benchmarks.multi"
    find_benchmark(package)
    if importlib.util.find_spec(f"{package}.official_wording") is None:
        raise UserError(f"{package} has no module `official_wording`. Write its wording file yourself.")
    return dict(importlib.import_module(f"{package}.official_wording").official_wording(source, language))


def find_benchmark(package: str) -> Benchmark:
    try:
        return cast(Benchmark, importlib.import_module(package).BENCHMARK)
    except (ImportError, AttributeError, ValueError) as error:
        raise UserError(f"dataset.benchmark: '{package}' is not a benchmark ({one_line(error)}).") from error


def loader(package: str) -> Loader:
    found, module = Loader(), vars(importlib.import_module(f"{package}.load"))
    vars(found).update({name: module[name] for name in ("load", *vars(Loader)) if name in module and name[0] != "_"})
    return found


def prompter(package: str) -> Prompter:
    return cast(Prompter, importlib.import_module(f"{package}.prompt"))


def reorderer(package: str) -> Reorderer:
    return cast(Reorderer, importlib.import_module(f"{package}.reorder"))


def scorer(package: str) -> Scorer:
    """Return the benchmark's module `score`. It is asked for once for each row, so the import system is spared."""
    return cast(Scorer, sys.modules.get(f"{package}.score") or importlib.import_module(f"{package}.score"))
