"""What a running stage can reach."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from seethink.config.schema import Experiment, ModelConfig, RuntimeConfig
from seethink.errors import UserError
from seethink.files.digests import file_digest
from seethink.items import Picture
from seethink.models.caller import Caller
from seethink.models.protocol import PictureFile
from seethink.pipeline import usage
from seethink.pipeline.datasets import fetch_pictures
from seethink.store.sources import PictureShelf
from seethink.workspace import Workspace


@dataclass(frozen=True)
class Context:
    """A stage takes its settings from its own section, never from here: DVC would not see them change."""

    _experiment: Experiment
    runtime: RuntimeConfig
    workspace: Workspace
    work: Path  # the artefacts between stages
    out: Path  # the run folder

    @cached_property
    def _shelf(self) -> PictureShelf:
        return PictureShelf(self.workspace.store)

    def picture_file(self, picture: Picture) -> PictureFile:
        assert picture.sha256, "select has checked that the pictures are there"
        return PictureFile(picture.sha256, self._shelf.path(picture.sha256), picture.name)

    def outside_file(self, path: str, setting: str) -> Path:
        found = self.workspace.locate(path, setting)
        if file_digest(found) != self._experiment.files[path]:
            raise UserError(f"{setting}: '{path}' changed after the run began. Run again.")
        return found

    @contextmanager
    def calling(self, config: ModelConfig, role: str, stage: str) -> Iterator[Caller]:
        fetch = partial(fetch_pictures, self._experiment, self.workspace)
        with Caller(config, role, self.workspace.store, self.runtime, fetch) as caller:
            yield caller
        usage.leave_receipt(self.work, stage, caller.spent)
