"""Finding and reading run folders, whoever made them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from seethink.core import migrations
from seethink.core.errors import UserError, announce, first_few
from seethink.core.schema import FORMAT_VERSION
from seethink.core.workspace import Workspace
from seethink.files import secrets
from seethink.files.json_yaml import read_mapping
from seethink.runs.integrity import metrics_digest, rows_digest
from seethink.runs.results import Result
from seethink.runs.warnings import run_warnings

FILES = ("config.yaml", "items.jsonl", "predictions.jsonl", "metrics.json", "usage.json")
STAND_IN = b"# Not made here yet. Run `dvc repro`.\n"  # what `share` gives DVC for a file that no stage has made
_CONFIG_KEYS = ("format_version", "name", "dataset", "subset", "questions", "modality", "reasoner", "prompt")
_METRICS_KEYS = ("score", "ci_low", "ci_high", "n", "status")
_ROW_KEYS = {
    "predictions.jsonl": {"id", "answer", "label", "status", "score", "total", "groups", "cluster"},
    "items.jsonl": {"id", "text", "pictures", "groups", "details"},
}


def all_runs(workspace: Workspace) -> list[Path]:
    """Return the folders of the finished runs in outputs/runs/."""
    return sorted(path.parent for path in workspace.runs.glob("[!.]*/metrics.json"))


def current_run(workspace: Workspace) -> list[Path]:
    """Return the folder of the run that DVC made, if there is one. `dvc pull` may have put stand-ins there."""
    folder = workspace.root / "outputs/current"
    config = folder / "config.yaml"
    is_stand_in = config.is_file() and config.read_bytes() == STAND_IN
    return [folder] if (folder / "metrics.json").is_file() and not is_stand_in else []


def find_run(reference: str, workspace: Workspace) -> Path:
    """Return a run's folder, from its path or its name. `current` is the one that DVC made."""
    paths = (reference, f"outputs/runs/{reference}", f"outputs/{reference}")
    for folder in (Path(reference), *map(workspace.find, paths)):
        if folder and (folder / "metrics.json").is_file():
            return folder.absolute()
    names = [folder.name for folder in all_runs(workspace)]
    near = [name for name in names if reference in name] or names
    known = f" Runs here: {first_few(near, shown=5)}." if near else ""
    raise UserError(f"'{reference}' is not a finished run. Give a run's folder, or its name in outputs/runs/.{known}")


def _having(content: dict[str, Any], keys: Sequence[str], path: Path) -> dict[str, Any]:
    if absent := [key for key in keys if key not in content]:
        raise UserError(f"{path}: damaged, since it has no `{absent[0]}`. Restore it, or run that experiment again.")
    return content


def read_metrics(folder: Path) -> dict[str, Any]:
    return _having(read_mapping(folder / "metrics.json"), _METRICS_KEYS, folder / "metrics.json")


@dataclass(frozen=True)
class Run:
    """A finished run. Each of its files is checked against the others when it is first read."""

    folder: Path
    _checked: set[str] = field(default_factory=set, init=False, compare=False, repr=False)

    def _file(self, name: str) -> Path:
        if not (self.folder / name).is_file():
            raise UserError(f"{self.folder / name} is missing. Run that experiment again, or `dvc pull`.")
        return self.folder / name

    def _mixed(self, evidence: str) -> UserError:
        fix = "`dvc checkout`" if self.folder.name == "current" else "that experiment again; stored replies are reused"
        return UserError(
            f"{self.folder}: its files do not belong together ({evidence}), as happens when git restores a run's "
            f"config and metrics but not its predictions. Run {fix}."
        )

    def _check_digest(self, name: str, found: str) -> None:
        if self._digests.get(name) != found:
            raise self._mixed(f"{name} is not the one that config.yaml was written with")

    def _check_rows(self, name: str) -> None:
        if name in self._checked:
            return
        metrics = self.metrics
        if self._digests:
            self._check_digest(name, rows_digest(self._file(name)))
        elif name == "items.jsonl":
            if {row["id"] for row in self._unchecked_rows(name)} != self._unchecked_results.keys():
                raise self._mixed("items.jsonl and predictions.jsonl have different items")
        elif figure := migrations.mismatch_without_digests(metrics, self._unchecked_rows(name)):
            raise self._mixed(f"predictions.jsonl does not give the `{figure}` of metrics.json")
        self._checked.add(name)

    def _unchecked_rows(self, name: str) -> Iterator[dict[str, Any]]:
        with self._file(name).open("rb") as file:
            for number, line in enumerate(file, 1):
                try:
                    row = json.loads(line)
                except ValueError:
                    row = None
                if not isinstance(row, dict) or not _ROW_KEYS[name] <= row.keys():
                    raise UserError(f"{file.name}, row {number}: damaged. Run that experiment again.")
                yield row

    @cached_property
    def _unchecked_results(self) -> dict[str, Result]:
        results = {row["id"]: Result.of(row) for row in self._unchecked_rows("predictions.jsonl")}
        return dict(sorted(results.items()))

    def check(self) -> None:
        """Raise unless the files that are here belong together."""
        _ = self.metrics
        for name in _ROW_KEYS:
            if (self.folder / name).is_file():
                self._check_rows(name)

    @cached_property
    def stored_config(self) -> dict[str, Any]:
        """config.yaml as it is, with the digests of the other files."""
        config = read_mapping(self._file("config.yaml"))
        if config.get("format_version", FORMAT_VERSION) != FORMAT_VERSION:
            raise UserError(
                f"{self.folder}: a run of format {config.get('format_version')}, and this release reads "
                f"{FORMAT_VERSION}. Upgrade seethink."
            )
        return _having(config, _CONFIG_KEYS, self.folder / "config.yaml")

    @cached_property
    def config(self) -> dict[str, Any]:
        """The run's settings. A key that an earlier release stored is masked, so that no table or page repeats it."""
        config = {key: value for key, value in self.stored_config.items() if key != "digests"}
        typed = set(secrets.plain_secrets(config))
        return dict(
            secrets.map_texts(config, lambda text, keys: secrets.PLACEHOLDER if ".".join(keys) in typed else text)
        )

    @property
    def _digests(self) -> dict[str, str]:
        """The digests of the run's other files. A folder that 0.1.0 wrote has none."""
        digests = self.stored_config.get("digests")
        return digests if isinstance(digests, dict) else {}

    @cached_property
    def metrics(self) -> dict[str, Any]:
        digests, metrics = self._digests, read_metrics(self._file("metrics.json").parent)
        if digests:
            self._check_digest("metrics.json", metrics_digest(metrics))
        return metrics

    @cached_property
    def warnings(self) -> dict[str, str]:
        """Why not to believe the score. Where metrics.json does not say, they are worked out from the rows."""
        if "warnings" in self.metrics:
            return dict(self.metrics["warnings"])
        results = list(self.results.values()) if (self.folder / "predictions.jsonl").is_file() else []
        return run_warnings(self.config, results, self.items() if (self.folder / "items.jsonl").is_file() else ())

    @cached_property
    def usage(self) -> dict[str, Any]:
        self.check()  # git restores it no more than the predictions, so it is of their run
        return read_mapping(self._file("usage.json"))

    @property
    def name(self) -> str:
        return str(self.config["name"])

    @property
    def given_name(self) -> str | None:
        """The name, if the user chose it."""
        ids = [str(self.config.get(key)) for key in ("experiment_id", "earlier_id")]
        return None if self.name.rpartition("-")[2] in (*ids, *(whole[:8] for whole in ids)) else self.name

    @property
    def benchmark(self) -> str:
        return str(self.config["dataset"]["benchmark"])

    def label(self, role: str) -> str | None:
        """Return a short name for whatever filled a role."""
        return str(self.config[role]["label"]) if self.config.get(role) else None

    def predictions(self) -> Iterator[dict[str, Any]]:
        self._check_rows("predictions.jsonl")
        return self._unchecked_rows("predictions.jsonl")

    def items(self) -> Iterator[dict[str, Any]]:
        self._check_rows("items.jsonl")
        return self._unchecked_rows("items.jsonl")

    @property
    def results(self) -> dict[str, Result]:
        """The results, sorted by id so that no figure depends on the order of a file's rows."""
        self._check_rows("predictions.jsonl")
        return self._unchecked_results

    @property
    def is_scored(self) -> bool:
        return self.metrics.get("score") is not None

    @property
    def is_supervised(self) -> bool:
        """Whether its answers rest on learning from labelled items."""
        return bool(self.metrics.get("supervised"))


def open_run(reference: str | Path, workspace: Workspace) -> Run:
    """Return a run by its folder or name, as it is stored. Commands that show scores use api/loading.py."""
    workspace.make_importable()  # the run's benchmark may be a package in the workspace
    run = Run(find_run(str(reference), workspace))
    run.check()
    return run


def whole_runs(workspace: Workspace) -> list[Run]:
    """Return every run that can be read. Git keeps only configs and metrics, so a clone has some that cannot."""
    workspace.make_importable()
    folders = [*all_runs(workspace), *current_run(workspace)]
    complete = [folder for folder in folders if all((folder / name).is_file() for name in FILES)]
    if partial := [folder.name for folder in folders if folder not in complete]:
        announce(f"left out, since some of their files are not here: {first_few(partial)}")
    runs = []
    for run in map(Run, complete):
        try:
            run.check()
            runs.append(run)
        except UserError as error:
            announce(f"left out: {error}")
    if not runs:
        raise UserError(f"{workspace.root} has no finished run. Make one with `seethink run`, or give a run's folder.")
    return runs
