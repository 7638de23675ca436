"""Measure multimodal reasoning. The names exported here are public, and each is imported on first use."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from seethink.api.functions import compare as compare
    from seethink.api.functions import ensemble as ensemble
    from seethink.api.functions import explain as explain
    from seethink.api.functions import figure as figure
    from seethink.api.functions import import_runs as import_runs
    from seethink.api.functions import load_run as load_run
    from seethink.api.functions import load_runs as load_runs
    from seethink.api.functions import methods as methods
    from seethink.api.functions import plan as plan
    from seethink.api.functions import report as report
    from seethink.api.functions import run as run
    from seethink.api.functions import sweep as sweep
    from seethink.api.results import Run as Run
    from seethink.benchmarks.protocol import Benchmark as Benchmark
    from seethink.benchmarks.protocol import Conversation as Conversation
    from seethink.benchmarks.protocol import Dataset as Dataset
    from seethink.benchmarks.protocol import PromptContext as PromptContext
    from seethink.benchmarks.protocol import Response as Response
    from seethink.benchmarks.protocol import Verdict as Verdict
    from seethink.core.errors import UserError as UserError
    from seethink.core.items import Example as Example
    from seethink.core.items import Item as Item
    from seethink.core.items import Label as Label
    from seethink.core.items import Picture as Picture
    from seethink.core.messages import Generation as Generation
    from seethink.core.messages import Message as Message
    from seethink.core.messages import PictureFile as PictureFile
    from seethink.core.messages import Reply as Reply
    from seethink.core.messages import Request as Request
    from seethink.models.functions import as_model as as_model
    from seethink.models.protocol import Backend as Backend
    from seethink.stages.runner import run_stage as run_stage

_EXPORTS = {
    "seethink.benchmarks.protocol": ("Benchmark", "Conversation", "Dataset", "PromptContext", "Response", "Verdict"),
    "seethink.core.errors": ("UserError",),
    "seethink.core.items": ("Example", "Item", "Label", "Picture"),
    "seethink.core.messages": ("Generation", "Message", "PictureFile", "Reply", "Request"),
    "seethink.models.functions": ("as_model",),
    "seethink.models.protocol": ("Backend",),
    "seethink.api.functions": (
        *("run", "sweep", "plan", "import_runs", "load_run", "load_runs"),
        *("compare", "explain", "ensemble", "report", "figure", "methods"),
    ),
    "seethink.api.results": ("Run",),
    "seethink.stages.runner": ("run_stage",),
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'seethink' has no attribute {name!r}")
    return getattr(importlib.import_module(_MODULE_OF[name]), name)


def __dir__() -> list[str]:
    return __all__
