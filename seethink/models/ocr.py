"""OCR engines as back ends. A reply has one line for each fragment of text."""

import contextlib
import importlib.metadata
import io
import warnings
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import Field

from seethink.core.errors import UserError, announce, one_line
from seethink.core.messages import Reply, Request
from seethink.core.schema import RuntimeConfig, Strict, Strings
from seethink.core.workspace import Workspace
from seethink.files.locks import exclusive
from seethink.models.protocol import Backend


class EngineSettings(Strict):
    revision: str | None = None  # the engine's release, which fixes its weights


class _Engine(Backend):
    packages: ClassVar[tuple[str, ...]]
    install: ClassVar[str]

    @classmethod
    def pin(cls, settings: dict[str, Any], *, role: str, needs_pictures: bool) -> dict[str, Any]:
        try:
            releases = [importlib.metadata.version(package) for package in cls.packages]
        except importlib.metadata.PackageNotFoundError as error:
            raise UserError(f"{role}={cls.name} needs the package {error.name}. Install it: {cls.install}") from error
        return settings | {"revision": releases[0]}

    @abstractmethod
    def _fragments(self, pixels: Any) -> Iterable[str]: ...

    def generate(self, requests: Sequence[Request]) -> Iterator[tuple[Request, Reply]]:
        import numpy as np

        for request in requests:
            # Both engines take an array as blue, green, red.
            arrays = (np.ascontiguousarray(np.asarray(picture.open())[:, :, ::-1]) for picture in request.pictures)
            fragments = [fragment.strip() for pixels in arrays for fragment in self._fragments(pixels)]
            yield request, Reply("\n".join(filter(None, fragments)))


class EasyOcrSettings(EngineSettings):
    languages: Annotated[Strings, Field(min_length=1)]
    weights: str | None = None


class EasyOcrBackend(_Engine):
    Settings = EasyOcrSettings
    name = "easyocr"
    version = 1
    transient = frozenset({"weights"})  # EasyOCR checks every file against its release's hash
    packages = ("easyocr",)
    install = "pip install easyocr"

    @classmethod
    def pin(cls, settings: dict[str, Any], *, role: str, needs_pictures: bool) -> dict[str, Any]:
        languages = settings["languages"]
        if "ch_sim" in languages and not set(languages) <= {"ch_sim", "en"}:
            raise UserError(f"{role}.languages: EasyOCR combines ch_sim only with en; got {', '.join(languages)}.")
        if settings["weights"]:
            Workspace.current().locate(settings["weights"], f"{role}.weights")
        return super().pin(settings, role=role, needs_pictures=needs_pictures)

    def __init__(self, runtime: RuntimeConfig, **settings: Any) -> None:
        import easyocr

        from seethink.models.local.loading import configure_libraries, pick_device

        configure_libraries()
        checked, device = EasyOcrSettings(**settings), pick_device(runtime.device)
        if checked.weights:
            folder = Workspace.current().locate(checked.weights, "ocr.weights")
            fetching: contextlib.AbstractContextManager[None] = contextlib.nullcontext()
        else:
            folder = Path(easyocr.config.MODULE_PATH, "model")
            # EasyOCR downloads every file under one temporary name, so two first runs would collide.
            fetching = exclusive(folder / "seethink.lock", "loading EasyOCR's weights")
            if not any(folder.glob("*.pth")):
                announce(f"EasyOCR is fetching its weights into {folder}")
        try:
            with fetching, contextlib.redirect_stdout(io.StringIO()):
                self._reader = easyocr.Reader(
                    checked.languages,
                    gpu=False,  # it would wrap its nets in DataParallel, which fails on any GPU but the first
                    model_storage_directory=str(folder),
                    download_enabled=not checked.weights,
                    quantize=False,  # it would apply on the CPU alone, and make the text depend on the device
                    verbose=False,
                )
        except Exception as error:  # EasyOCR raises whatever its download or its hash check does
            raise UserError(
                f"EasyOCR's weights for {', '.join(checked.languages)} in {folder} are missing or damaged "
                f"({one_line(error)}). Put sound ones in a folder and set ocr.weights, or use ocr=rapidocr."
            ) from error
        self._reader.device = device
        self._reader.detector.to(device)
        self._reader.recognizer.to(device)

    def _fragments(self, pixels: Any) -> Iterable[str]:
        with warnings.catch_warnings(action="ignore"):  # it asks for pinned memory even without a GPU
            return list(self._reader.readtext(pixels, detail=0))


class RapidOcrBackend(_Engine):
    Settings = EngineSettings
    name = "rapidocr"
    version = 1
    packages = ("rapidocr", "onnxruntime")
    install = "pip install rapidocr onnxruntime (seethink's extra `rapidocr`)"

    def __init__(self, runtime: RuntimeConfig, **settings: Any) -> None:
        from rapidocr import RapidOCR

        try:
            self._engine = RapidOCR(params={"Global.log_level": "error"})
        except Exception as error:  # onnxruntime's errors share no base class
            raise UserError(f"RapidOCR cannot load its weights ({one_line(error)}). Reinstall rapidocr.") from error

    def _fragments(self, pixels: Any) -> Iterable[str]:
        return getattr(self._engine(pixels), "txts", None) or ()
