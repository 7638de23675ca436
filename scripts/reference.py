"""Write the pages under docs/reference/ from the code and from conf/. `make docs` runs this."""

import argparse
import dataclasses
import inspect
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmark_table import benchmark_table

import seethink
from seethink.cli import build_parser
from seethink.config.catalogue import GROUPS, ROLES, Catalogue
from seethink.core import schema
from seethink.core.workspace import BUNDLED, Workspace
from seethink.files.json_yaml import read_mapping
from seethink.runs import diagnoses
from seethink.runs.aggregates import AGGREGATES
from seethink.runs.warnings import WARNINGS
from seethink.scoring import RULES_VERSION
from seethink.scoring.metrics import METRICS
from seethink.stages.shared import artefacts, people
from seethink.store import layout, trained

FOLDER = Path(__file__).parents[1] / "docs/reference"
_CONF = BUNDLED / "conf"
_KEY_FILES = {
    "Every experiment": ["config"],
    "`subset.*`": ["subset/all"],
    "`prompt.*`": ["prompt/direct"],
    "`dataset.*` of a table": ["dataset/table"],
    "`dataset.*` of FLIP and MULTI": ["dataset/flip", "dataset/multi"],
    "A model in any role": ["role/any", *(f"role/{role}" for role in ROLES)],
    "A local model": ["backend/transformers"],
    "A hosted model": ["backend/openai"],
    "Texts from a file": ["captioner/file"],
    "The order model": ["reasoner/order_model"],
}
_FORMATS = (
    ("run folder", schema.FORMAT_VERSION, "`outputs/runs/NAME/`", "`config.yaml`"),
    ("response store", layout.FORMAT_VERSION, "`.seethink/`", "`store.json` and each model's record"),
    ("batch record", layout.FORMAT_VERSION, "a model's folder in the store", "the record"),
    ("shared pack", layout.FORMAT_VERSION, "`outputs/shared/`", "each pack"),
    ("trained model", trained.FORMAT_VERSION, "a run's `model.safetensors`", "its metadata"),
    ("files between stages", artefacts.FORMAT_VERSION, "`outputs/work/`", "their first line"),
    ("people's verdicts", people.FORMAT_VERSION, "the files that `seethink review` writes for git", "each line"),
    ("diagnosis", diagnoses.FORMAT_VERSION, "the record that `seethink diagnose` writes", "the record"),
)


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(str(cell).replace("|", "\\|") for cell in line) + " |" for line in lines)


def _text(documented: object) -> str:
    return " ".join((inspect.getdoc(documented) or "").split())


def _comment(path: Path) -> str:
    """Return the comment that opens a YAML file, or else its first line."""
    lines = [line for line in path.read_text("utf-8").splitlines() if "@package" not in line]
    end = next((number for number, line in enumerate(lines) if not line.startswith("#")), len(lines))
    return " ".join(line.removeprefix("# ") for line in lines[:end]) or f"`{lines[-1].partition('  #')[0]}`"


def _subcommands(parser: argparse.ArgumentParser) -> Iterator[argparse.ArgumentParser]:
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command, entry in zip(action.choices.values(), action._choices_actions, strict=True):
                summary = str(entry.help)
                command.description = command.description or f"{summary[0].upper()}{summary[1:]}."
                yield command
                yield from _subcommands(command)


def commands() -> Iterator[str]:
    """Commands"""
    for command in _subcommands(build_parser()):
        yield f"## {command.prog}"
        yield command.description or ""
        # Built from the arguments, since the layout of argparse's own help differs between versions of Python.
        arguments = [
            (f"`{', '.join(action.option_strings) or action.metavar or action.dest}`", action.help % vars(action))
            for action in command._actions
            if action.help and action.dest != "help"
        ]
        yield _table(("Argument", "Meaning"), arguments) if arguments else ""
        yield f"```text\n{command.epilog.strip()}\n```" if command.epilog else ""


def config() -> Iterator[str]:
    """Config keys"""
    yield "These are the packaged files, so each key stands with its default. Set one as in `subset.limit=50`."
    for heading, names in _KEY_FILES.items():
        yield f"## {heading}"
        for name in names:
            yield f"```yaml\n# conf/{name}.yaml\n{(_CONF / f'{name}.yaml').read_text('utf-8')}```"


def presets() -> Iterator[str]:
    """Presets"""
    defaults = Catalogue(Workspace(BUNDLED)).defaults
    yield "The defaults are " + ", ".join(f"`{group}={choice}`" for group, choice in defaults.items()) + "."
    yield "## Models"
    models = {path.stem: read_mapping(path) for path in sorted(_CONF.glob("model/*.yaml"))}
    rows = (
        [f"`{name}`", it.get("model") or "yours", it["backend"], ", ".join(it["roles"])] for name, it in models.items()
    )
    yield _table(("Preset", "Model", "Back end", "Roles"), rows)
    for group in (*GROUPS, "experiment", "suite", "launcher"):
        yield f"## {group}"
        paths = sorted(_CONF.glob(f"{group}/*.yaml"))
        texts = (_comment(path).partition(" Checked: ")[0] for path in paths)
        yield _table(
            ("Choice", "What it is"), ([f"`{path.stem}`", text] for path, text in zip(paths, texts, strict=True))
        )


def benchmarks() -> Iterator[str]:
    """Benchmarks"""
    yield "No preset has been run on a download from the hub. The score is given as its metric and its aggregate."
    yield benchmark_table().strip()


def metrics() -> Iterator[str]:
    """Metrics and aggregates"""
    yield f"A metric marks one reply, and an aggregate makes the score. The rules have version {RULES_VERSION}."
    yield _table(("`dataset.metric`", "What it does"), ([f"`{name}`", _text(it)] for name, it in METRICS.items()))
    yield _table(("`dataset.aggregate`", "The score is"), ([f"`{name}`", text] for name, text in AGGREGATES.items()))


def warnings() -> Iterator[str]:
    """Warnings"""
    yield "A run's warnings stand under these names in its `metrics.json`. With `--strict`, each one is an error."
    yield _table(("Warning", "Meaning"), ([f"`{name}`", text] for name, text in WARNINGS.items()))


def formats() -> Iterator[str]:
    """Stored formats"""
    yield "What one release stored opens in every later one. The tests keep a whole workspace from each release."
    yield _table(("Format", "Version", "Where it lies", "The version is stated in"), _FORMATS)


def _members(kind: type) -> str:
    names = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    names += [*inspect.get_annotations(kind), *dir(kind)]
    return ", ".join(f"`{name}`" for name in dict.fromkeys(names) if not name.startswith("_"))


def _signature(function: Any) -> str:
    signature = inspect.signature(function)
    bare = [parameter.replace(annotation=parameter.empty) for parameter in signature.parameters.values()]
    return str(signature.replace(parameters=bare, return_annotation=signature.empty))


def python() -> Iterator[str]:
    """The Python API"""
    for name in sorted(seethink.__all__, key=lambda name: (name[0].isupper(), name)):  # type: ignore[attr-defined]
        exported = getattr(seethink, name)
        yield f"## seethink.{name}"
        kind = exported
        if not inspect.isclass(exported):
            yield f"```python\n{name}{_signature(exported)}\n```"
            kind = inspect.signature(exported).return_annotation
        # A dataclass without a docstring has its signature for one.
        yield "" if _text(exported).startswith(f"{name}(") else inspect.getdoc(exported) or ""
        if inspect.isclass(kind) and kind.__module__.startswith("seethink") and (members := _members(kind)):
            yield f"{'It' if kind is exported else f'The `{kind.__name__}` that it returns'} has {members}."


def pages() -> dict[Path, str]:
    """Return the text of each page, by its path."""
    notice = "<!-- Generated by scripts/reference.py. Edit the code, and run `make docs`. -->"
    makers = (commands, config, presets, benchmarks, metrics, warnings, formats, python)
    return {
        FOLDER / f"{make.__name__}.md": "\n\n".join(filter(None, [f"# {make.__doc__}", notice, *make()])) + "\n"
        for make in makers
    }


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for page, text in pages().items():
        page.write_text(text, "utf-8")
        print(f"wrote {os.path.relpath(page)}")
