"""A plain Python function as a model."""

import functools
import inspect
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, overload

from seethink.core.errors import UserError, warn
from seethink.core.messages import Reply, Request
from seethink.core.schema import ModelConfig, Strict
from seethink.models.protocol import Backend

Function = Callable[..., str | Reply]

_NAME = re.compile(r"\w[\w.-]*")
# A config holds only text, so the back end finds its function here, by name and version.
_DEFINED: dict[tuple[str, str], "FunctionModel"] = {}


def _behaviour(function: Function) -> tuple[object, ...]:
    """Equal when a notebook's cell is only run again."""
    if not inspect.isfunction(function):
        return (function,)
    code, captured = function.__code__, [id(cell.cell_contents) for cell in function.__closure__ or ()]
    constants = [constant for constant in code.co_consts if not inspect.iscode(constant)]
    return code.co_code, constants, code.co_names, captured, repr(function.__defaults__)


@dataclass(frozen=True)
class FunctionModel:
    function: Function
    name: str
    version: str

    def __call__(self, *arguments: Any, **keywords: Any) -> str | Reply:
        return self.function(*arguments, **keywords)

    @functools.cached_property
    def _picture_parameter(self) -> inspect.Parameter | None:
        """The one after the prompt, unless it is an optional setting of some other kind."""
        for parameter in list(inspect.signature(self.function).parameters.values())[1:2]:
            is_needed = parameter.default is parameter.empty and parameter.kind <= parameter.POSITIONAL_OR_KEYWORD
            if is_needed or parameter.name in ("pictures", "images"):
                return parameter
        return None

    @property
    def label(self) -> str:
        return f"{self.name}-v{self.version}"

    @property
    def sees_pictures(self) -> bool:
        return self._picture_parameter is not None

    def reply(self, request: Request) -> Reply:
        pictures = [picture.open() for picture in request.pictures]
        if (parameter := self._picture_parameter) is None:
            result = self.function(request.text)
        elif parameter.kind == parameter.KEYWORD_ONLY:
            result = self.function(request.text, **{parameter.name: pictures})
        else:
            result = self.function(request.text, pictures)
        if not isinstance(result, str | Reply):
            raise UserError(f"{self.name} returned {type(result).__name__}. Return the reply's text, or a Reply.")
        return Reply(result) if isinstance(result, str) else result

    def register(self) -> dict[str, Any]:
        """Makes it known to the back end, and gives its preset."""
        earlier = _DEFINED.get((self.name, self.version), self)
        if _behaviour(earlier.function) != _behaviour(self.function):
            warn(
                f"another function was already used as {self.name}, version {self.version}, and its stored replies "
                "will be used. If this one answers differently, give it another version."
            )
        _DEFINED[self.name, self.version] = self
        target = f"{FunctionBackend.__module__}.{FunctionBackend.__name__}"
        settings = {"function": self.name, "function_version": self.version}
        return {"_target_": target, "label": self.label, "sees_pictures": self.sees_pictures, **settings}


@overload
def as_model(function: Function, *, version: str | int, name: str | None = None) -> FunctionModel: ...
@overload
def as_model(*, version: str | int, name: str | None = None) -> Callable[[Function], FunctionModel]: ...
def as_model(function: Function | None = None, *, version: str | int, name: str | None = None) -> Any:
    """Makes a model of `function(prompt)` or `function(prompt, pictures)`, which returns text. Also a decorator.

    Replies are stored under the name and the version, so change the version whenever the function would answer
    differently. `pictures` is a list of upright RGB Pillow images.
    """
    if function is None:
        return functools.partial(as_model, version=version, name=name)
    if not callable(function) or inspect.iscoroutinefunction(function):
        raise UserError(f"{function!r} cannot be a model. Give an ordinary function from a prompt to a reply's text.")
    name = name or getattr(function, "__name__", "")
    if not _NAME.fullmatch(name):
        raise UserError(f"{function!r} needs a name for its stored replies. Add name=, in letters, digits and '_'.")
    if version is None or not _NAME.fullmatch(str(version)):
        raise UserError(f"{name}: got the version {version!r}. Give letters, digits, '.' and '-', as in version='1'.")
    return FunctionModel(function, name, str(version))


class FunctionSettings(Strict):
    function: str
    function_version: str


class FunctionBackend(Backend):
    Settings = FunctionSettings
    name = "function"
    version = 1

    @classmethod
    def check_decides(cls, config: ModelConfig, way: str) -> None:
        raise UserError(f"{config.label} is a function, which gives no probabilities. Use prompt.decide=generate.")

    def __init__(self, function: str, function_version: str) -> None:
        if (function, function_version) not in _DEFINED:
            raise UserError(
                f"the function {function} exists only in the Python process that defined it. Run it there, without "
                "a launcher, or write it as a back end in a module."
            )
        self._model = _DEFINED[function, function_version]

    def generate(self, requests: Sequence[Request]) -> Iterator[tuple[Request, Reply]]:
        return ((request, self._model.reply(request)) for request in requests)
