"""`export` and `wording`: writing files for a benchmark's own tools, and reading their prompts."""

from dataclasses import dataclass, field
from pathlib import Path

from seethink.benchmarks.leaks import knows_the_question
from seethink.benchmarks.protocol import find_benchmark, official_wording, submission_writer
from seethink.core.errors import UserError, announce
from seethink.core.schema import Experiment, RuntimeConfig, validated
from seethink.core.workspace import Workspace
from seethink.files.captions import write_picture_texts
from seethink.files.writing import write_yaml
from seethink.runs.folder import Run, open_run
from seethink.runs.writing import scratch_folder
from seethink.stages.runner import execute
from seethink.stages.shared.artefacts import MANIFEST
from seethink.stages.shared.context import Context

_KINDS = {"captions": ("caption", "captioner"), "summaries": ("summary", "summariser"), "ocr": ("ocr", "ocr")}


@dataclass(frozen=True)
class Exported:
    """A file that was written."""

    path: Path
    count: int  # of texts, questions or templates
    out_of: int | None = None  # for a submission: the number of questions in the dataset, if they could be counted
    warnings: dict[str, str] = field(default_factory=dict)  # those of the exported run


def _experiment(run: Run) -> Experiment:
    return validated(Experiment, run.config, str(run.folder / "config.yaml"))


def export_texts(run: str | Path, kind: str, path: str | Path, workspace: Workspace | None = None) -> Exported:
    """Write a run's `captions`, `summaries` or `ocr` as a file that another run can read."""
    chosen, (key, role) = open_run(run, workspace or Workspace.current()), _KINDS[kind]
    if role != "ocr" and knows_the_question(_experiment(chosen).captioner):
        raise UserError(
            f"{chosen.name}'s captioner was told each question, so its {kind} belong to a picture and a question, and "
            f"a file holds one for each picture. Read them in {chosen.folder / 'items.jsonl'}, or export a run with "
            "general captions."
        )
    found = {picture["name"]: picture[key] for item in chosen.items() for picture in item["pictures"] if key in picture}
    texts = {name: text for name, text in found.items() if text is not None}
    if not texts:
        raise UserError(f"{chosen.name} has no {kind}. Export a run whose modality reads them.")
    if len(texts) < len(found):
        announce(f"{len(found) - len(texts):,} pictures have no text, because their call failed, and are left out")
    write_picture_texts(Path(path), texts, chosen.label(role) or role)
    return Exported(Path(path), len(texts), warnings=chosen.warnings)


def _dataset_size(run: Run, workspace: Workspace) -> int | None:
    if not any(map(run.config["dataset"].get, ("source", "bundled", "repo"))):
        return None
    try:
        experiment = _experiment(run)
        with scratch_folder(workspace) as work:
            execute("download", experiment, Context(experiment, RuntimeConfig(), workspace, work, work))
            return sum(1 for _ in MANIFEST.read(work))
    except (UserError, OSError) as error:
        announce(f"the dataset's questions cannot be counted: {error}")
        return None


def export_submission(run: str | Path, path: str | Path | None = None, workspace: Workspace | None = None) -> Exported:
    """Write a run in the form that its benchmark's leaderboard takes."""
    workspace = workspace or Workspace.current()
    chosen = open_run(run, workspace)
    path = Path(path or workspace.root / "outputs/exports" / f"{chosen.name}.zip")
    find_benchmark(chosen.benchmark)  # stops with a clear message if the benchmark is not installed
    submission_writer(chosen.benchmark)(chosen, path)
    answered = sum(result.status != "missing" for result in chosen.results.values())
    return Exported(path, answered, _dataset_size(chosen, workspace), chosen.warnings)


def write_wording(
    source: str | Path, path: str | Path, language: str | None = None, benchmark: str | None = None
) -> Exported:
    """Write a wording file from a copy of a benchmark's official code, which is read and never run."""
    if Path(path).suffix.lower() not in (".yaml", ".yml"):
        raise UserError(f"{path}: a wording file is YAML. End its name in .yaml.")
    wording = official_wording(Path(source), language or "", benchmark)
    write_yaml(Path(path), wording)
    return Exported(Path(path), len(wording))
