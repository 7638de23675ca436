"""What a running stage can reach."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from seethink.benchmarks.datasets import dataset_files, dataset_needs, fetch_pictures
from seethink.core.errors import UserError
from seethink.core.items import Picture, Stack
from seethink.core.messages import PictureFile
from seethink.core.schema import Experiment, ModelConfig, RuntimeConfig
from seethink.core.workspace import Workspace
from seethink.files.digests import HashedFile, digest, file_digest
from seethink.files.picture_stacks import write_stack
from seethink.models.budget import LEDGER, Ledger
from seethink.models.caller import Caller
from seethink.stages.shared import usage
from seethink.store.sources import ImageCache


@dataclass(frozen=True)
class Context:
    """A stage takes its settings from its own section, never from here: DVC would not see them change."""

    _experiment: Experiment
    runtime: RuntimeConfig
    workspace: Workspace
    work: Path  # the artefacts between stages
    out: Path  # the run folder
    make_caller: Callable[..., Caller] = Caller  # `seethink plan` puts one here that calls nothing
    ledger: Path | None = None  # a sweep's cells share one; DVC's stages share the one in `work`
    failed_roles: set[str] = field(default_factory=set)  # those with a call that failed, and so is not stored
    _stacks: dict[PictureFile, list[PictureFile]] = field(default_factory=dict)

    @cached_property
    def _image_cache(self) -> ImageCache:
        return ImageCache(self.workspace.store)

    def picture_file(self, picture: Picture | Stack) -> PictureFile:
        """The file itself is made only if a model has to be shown it."""
        if isinstance(picture, Stack):
            layers = [self.picture_file(layer) for layer in picture.pictures]
            recipe = digest({"stack": [layer.sha256 for layer in layers]})
            stack = PictureFile(
                recipe, self._image_cache.path(recipe), " + ".join(layer.name for layer in layers) or "blank"
            )
            self._stacks[stack] = layers
            return stack
        assert picture.sha256, "select has checked that the pictures are there"
        return PictureFile(picture.sha256, self._image_cache.path(picture.sha256), picture.name)

    def _fetch(self, pictures: Collection[PictureFile]) -> None:
        plain = {layer for picture in pictures for layer in self._stacks.get(picture, [picture])}
        fetch_pictures(self._experiment, self.workspace, plain)
        for stack in self._stacks.keys() & pictures:
            write_stack(stack.path, [layer.open() for layer in self._stacks[stack]])

    def dataset_files(self) -> list[HashedFile]:
        return dataset_files(self._experiment.dataset, dataset_needs(self._experiment), self.workspace)

    def outside_file(self, path: str, setting: str, digest_of: Callable[[Path], str] = file_digest) -> Path:
        found = self.workspace.locate(path, setting)
        if digest_of(found) != self._experiment.files[path]:
            raise UserError(f"{setting}: '{path}' changed after the run began. Run again.")
        return found

    @contextmanager
    def calling(self, config: ModelConfig, role: str, stage: str) -> Iterator[Caller]:
        ledger = Ledger(self.ledger or self.work / LEDGER, str(self._experiment.experiment_id))
        with self.make_caller(config, role, self.workspace.store, self.runtime, self._fetch, ledger) as caller:
            yield caller
        if caller.has_failures:
            self.failed_roles.add(role)
        usage.leave_receipt(self.work, stage, caller.spent)
