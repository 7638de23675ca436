"""Where jobs run: here, one after another, or through one of Hydra's launcher plugins."""

import importlib.util
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from omegaconf.errors import OmegaConfBaseException

from seethink.config.catalogue import Catalogue
from seethink.config.hydra_session import PRIMARY, hydra_session
from seethink.config.overrides import chosen_experiment, override_key
from seethink.core.errors import UserError, announce, one_line, unknown
from seethink.core.schema import Experiment
from seethink.core.workspace import Workspace
from seethink.files.json_yaml import read_mapping
from seethink.files.writing import write_json
from seethink.sweeps.in_process import run_in_process
from seethink.sweeps.jobs import Job

_CHOICE, _VALUE = "hydra/launcher=", "hydra.launcher."
_PLUGINS = {"joblib": ("hydra_joblib_launcher", "joblib"), "submitit": ("hydra_submitit_launcher", "slurm")}


@dataclass(frozen=True)
class _Task:
    """What a launcher calls. It leaves each outcome in a file, since a launcher drops all results if one job dies."""

    jobs: Sequence[Job]
    folder: Path

    def outcome_file(self, index: int) -> Path:
        return self.folder / f"outcome-{index}.json"

    def __call__(self, config: Any) -> None:
        write_json(self.outcome_file(config.job), {"error": self.jobs[config.job].run()})


def _takes_every_gpu(job: Job) -> bool:
    models = Experiment(**job.experiment).models.values()
    starts_server = any(model.settings.get("serve") or model.settings.get("engine") for model in models)
    return starts_server and job.runtime["device"] in ("auto", "all")


@dataclass(frozen=True)
class Launcher:
    plugin: str | None  # Hydra's name for it; None runs the jobs here
    preset: dict[str, Any]
    overrides: list[str]

    def launch(self, jobs: Sequence[Job], workspace: Workspace) -> list[str | None]:
        """Run the jobs, and return what went wrong in each, or None."""
        if self.plugin is None:
            return run_in_process(jobs, workspace)
        if not self.plugin.endswith("slurm") and len(jobs) > 1 and any(map(_takes_every_gpu, jobs)):
            announce("the cells run one after another, since each server that they start takes all of the GPUs")
            return run_in_process(jobs, workspace)
        task = _Task(jobs, workspace.root / "outputs/launches" / uuid.uuid4().hex[:12])
        announce(f"launching {len(jobs)} jobs with {self.plugin}; their logs go to {task.folder}")
        lost = self._through_hydra(task)
        files = map(task.outcome_file, range(len(jobs)))
        unfinished = f"the job ended without a result ({lost}). Run again to make only the missing calls."
        return [read_mapping(file)["error"] if file.exists() else unfinished for file in files]

    def _through_hydra(self, task: _Task) -> str:
        """Launch the jobs with the plugin, and return the likely reason if one of them left no result."""
        import hydra
        from hydra.core.global_hydra import GlobalHydra
        from hydra.core.plugins import Plugins
        from hydra.errors import HydraException
        from hydra.experimental.callback import Callback
        from hydra.types import HydraContext

        quiet = [
            "hydra/hydra_logging=none",
            "hydra/job_logging=none",
            "hydra.output_subdir=null",
            "hydra.job.chdir=false",
        ]
        overrides = [_CHOICE + str(self.plugin), f"hydra.sweep.dir='{task.folder}'", *quiet, *self.overrides]
        with hydra_session({"job": 0, "hydra": {"launcher": self.preset}}, {}):
            no_callbacks: Any = Callback()
            context = HydraContext(GlobalHydra.instance().config_loader(), no_callbacks)
            try:
                config = hydra.compose(PRIMARY, overrides, return_hydra_config=True)
                launcher = Plugins.instance().instantiate_launcher(context, task, config)
            except (HydraException, OmegaConfBaseException) as error:
                raise UserError(f"the launcher's settings are not valid ({one_line(error)}).") from error
            try:
                returned = launcher.launch([[f"job={index}"] for index in range(len(task.jobs))], initial_job_idx=0)
                [job.return_value for job in returned]  # raises what a job raised
            except Exception as error:  # a cancelled or killed job, or a scheduler that is not there
                return one_line(error, 200)
        return "cause unknown"


def split_launcher(arguments: Sequence[str], workspace: Workspace) -> tuple[Launcher, list[str]]:
    """Return the launcher that the arguments ask for, and the arguments that are left."""
    rest = [argument for argument in arguments if not override_key(argument).startswith((_VALUE, _CHOICE[:-1]))]
    given = [argument for argument in arguments if argument not in rest]
    if not any(override_key(argument) == _CHOICE[:-1] for argument in given):
        with suppress(UserError):  # a sweep over experiments, or a mistake that expanding them reports
            given = [*chosen_experiment(workspace, rest).launcher, *given]
    values = [argument for argument in given if override_key(argument).startswith(_VALUE)]
    choices = [argument.partition("=")[2] for argument in given if argument not in values]
    choice = choices[-1] if choices else "basic"
    if choice == "basic":
        if values:
            raise UserError(f"{values[0].partition('=')[0]} needs a launcher. Add one, as in {_CHOICE}joblib.")
        return Launcher(None, {}, []), rest
    presets = Catalogue(workspace).groups["launcher"]
    if choice not in presets:
        raise unknown("hydra/launcher", choice, ["basic", *presets])
    preset = dict(presets[choice])
    plugin = str(preset.pop("plugin", choice))
    module, extra = _PLUGINS.get(plugin.partition("_")[0], ("", ""))
    if module and not (
        importlib.util.find_spec("hydra_plugins") and importlib.util.find_spec(f"hydra_plugins.{module}")
    ):
        package = module.replace("_", "-")
        raise UserError(f"{_CHOICE}{choice} needs seethink's extra `{extra}`. Install it: pip install {package}")
    return Launcher(plugin, preset, values), rest
