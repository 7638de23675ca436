"""The settings of a local model that an engine runs, and where that engine's program is."""

import shutil
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from seethink.core.errors import UserError
from seethink.core.schema import Strings
from seethink.core.workspace import Workspace
from seethink.models.hosted.settings import HostedSettings
from seethink.models.local.settings import LocalSettings

_PROGRAMS = {"vllm": ("vllm", "~/vllm/bin/vllm"), "llama_cpp": ("llama-server",)}
_HOW_TO_INSTALL = {
    "vllm": "Install it in an environment of its own (python -m venv ~/vllm && ~/vllm/bin/pip install vllm)",
    "llama_cpp": "Install it (conda install -c conda-forge llama.cpp, or brew install llama.cpp)",
}
# A model may be downloaded first and a call may queue for long, while an engine that dies is noticed at once.
_A_DAY = 86_400


class EngineSettings(LocalSettings):
    engine: Annotated[Literal["vllm", "llama_cpp"], BeforeValidator(lambda name: str(name).replace(".", "_"))]
    engine_args: Strings = []  # noqa: RUF012
    engine_program: str | None = None
    served: str | None = None  # a hash of the files that the engine is given; pinning fills it in

    def has_argument(self, *flags: str) -> bool:
        return any(word.partition("=")[0] in flags for word in self.engine_args)

    def program(self) -> str:
        """Return the path of the engine's program. It is looked for only when a reply is missing."""
        names = [self.engine_program] if self.engine_program else _PROGRAMS[self.engine]
        for name in names:
            if found := shutil.which((Workspace.current().find(name) or name) if "/" in name else name):
                return str(Path(found).absolute())
        raise UserError(
            f"engine={self.engine} needs the program {names[0]}, which is not found. "
            f"{_HOW_TO_INSTALL[self.engine]}, or give its path as `engine_program`."
        )

    def hosted(self, command: list[str], **own: Any) -> HostedSettings:
        """Return the settings under which the engine's server is started and called."""
        return HostedSettings(
            model=self.model,
            serve=[*command, *self.engine_args],
            thinking=self.thinking,
            thinking_tokens=self.thinking_tokens or 0,
            timeout=_A_DAY,
            serve_timeout=_A_DAY,
            **own,
        )
