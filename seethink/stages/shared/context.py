"""What a running stage can reach."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass, field, replace
from functools import cached_property
from pathlib import Path

from seethink.benchmarks.datasets import dataset_files, dataset_needs, fetch_pictures
from seethink.core.errors import UserError
from seethink.core.items import Effect, Picture, Stack
from seethink.core.messages import PictureFile
from seethink.core.schema import Experiment, ModelConfig, RuntimeConfig
from seethink.core.workspace import Workspace
from seethink.files.digests import HashedFile, digest, file_digest
from seethink.files.picture_effects import write_changed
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
    _changed: dict[PictureFile, tuple[PictureFile, Effect]] = field(default_factory=dict)  # with their originals

    @cached_property
    def _image_cache(self) -> ImageCache:
        return ImageCache(self.workspace.store)

    def picture_file(self, picture: Picture | Stack) -> PictureFile:
        """Return where a picture will be. The file itself is made only if a model has to be shown it."""
        if isinstance(picture, Stack):
            layers = [self.picture_file(layer) for layer in picture.pictures]
            recipe = digest({"stack": [layer.sha256 for layer in layers]})
            stack = PictureFile(
                recipe, self._image_cache.path(recipe), " + ".join(layer.name for layer in layers) or "blank"
            )
            self._stacks[stack] = layers
            return stack
        if picture.effect:
            original = self.picture_file(replace(picture, effect=None))
            recipe = digest({"effect": astuple(picture.effect), "of": original.sha256})
            changed = PictureFile(recipe, self._image_cache.path(recipe), picture.name)
            self._changed[changed] = original, picture.effect
            return changed
        assert picture.sha256, "select has checked that the pictures are there"
        return PictureFile(picture.sha256, self._image_cache.path(picture.sha256), picture.name)

    def _fetch(self, pictures: Collection[PictureFile]) -> None:
        layers = {layer for picture in pictures for layer in self._stacks.get(picture, [picture])}
        originals = {self._changed[layer][0] if layer in self._changed else layer for layer in layers}
        fetch_pictures(self._experiment, self.workspace, originals)
        for changed in self._changed.keys() & layers:
            original, effect = self._changed[changed]
            write_changed(changed.path, original.open(), effect, original.sha256)
        for stack in self._stacks.keys() & pictures:
            write_stack(stack.path, [layer.open() for layer in self._stacks[stack]])

    def dataset_files(self) -> list[HashedFile]:
        return dataset_files(self._experiment.dataset, dataset_needs(self._experiment), self.workspace)

    def outside_file(self, path: str, setting: str, digest_of: Callable[[Path], str] = file_digest) -> Path:
        """Return a file that a setting names, or raise if it has changed since the experiment was composed."""
        found = self.workspace.locate(path, setting)
        if digest_of(found) != self._experiment.files[path]:
            raise UserError(f"{setting}: '{path}' changed after the run began. Run again.")
        return found

    @contextmanager
    def calling(self, config: ModelConfig, role: str, stage: str) -> Iterator[Caller]:
        """Yield the caller of a role's model, and leave a receipt for what it spent."""
        ledger = Ledger(self.ledger or self.work / LEDGER, str(self._experiment.experiment_id))
        with self.make_caller(config, role, self.workspace.store, self.runtime, self._fetch, ledger) as caller:
            yield caller
        if caller.has_failures:
            self.failed_roles.add(role)
        usage.leave_receipt(self.work, stage, caller.spent)
