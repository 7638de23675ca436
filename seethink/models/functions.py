"""A plain Python function as a model."""

import functools
import inspect
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, overload

from seethink.core.errors import UserError
from seethink.core.messages import Reply, Request
from seethink.core.schema import ModelConfig, Strict
from seethink.models.function_code import FunctionCode
from seethink.models.protocol import Backend

Function = Callable[..., str | Reply]

_NAME = re.compile(r"\w[\w.-]*")
# A config holds only text, so the back end finds its function here, by name, version and code.
_DEFINED: dict[tuple[str, str, str], tuple["FunctionModel", FunctionCode]] = {}


@dataclass(frozen=True)
class FunctionModel:
    function: Function
    name: str
    version: str

    def __call__(self, *arguments: Any, **keywords: Any) -> str | Reply:
        return self.function(*arguments, **keywords)

    @functools.cached_property
    def _picture_parameter(self) -> inspect.Parameter | None:
        """The parameter after the prompt, unless it is an optional setting of some other kind."""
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
        """Make the function known to its back end, and return its preset."""
        code = FunctionCode(self.function)
        _DEFINED[self.name, self.version, code.digest] = self, code
        target = f"{FunctionBackend.__module__}.{FunctionBackend.__name__}"
        settings = {"function": self.name, "function_version": self.version, "function_code": code.digest}
        return {"_target_": target, "label": self.label, "sees_pictures": self.sees_pictures, **settings}


@overload
def as_model(function: Function, *, version: str | int, name: str | None = None) -> FunctionModel: ...
@overload
def as_model(*, version: str | int, name: str | None = None) -> Callable[[Function], FunctionModel]: ...
def as_model(function: Function | None = None, *, version: str | int, name: str | None = None) -> Any:
    """Make a model of `function(prompt)` or `function(prompt, pictures)`, which returns text. Also a decorator.

    `pictures` is a list of upright RGB Pillow images. Replies are stored under the function's name, its code, and
    the plain values and functions of yours that it uses, so an edit to any of those asks again. Change `version` for
    what cannot be seen there, such as a file that it reads or the weights of a loaded model.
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
    function_code: str | None = None


class FunctionBackend(Backend):
    Settings = FunctionSettings
    name = "function"
    version = 1

    @classmethod
    def check_decides(cls, config: ModelConfig, way: str) -> None:
        raise UserError(f"{config.label} is a function, which gives no probabilities. Use prompt.decide=generate.")

    def __init__(self, function: str, function_version: str, function_code: str = "") -> None:
        if (function, function_version, function_code) not in _DEFINED:
            raise UserError(
                f"the function {function} exists only in the Python process that defined it. Run it there, without "
                "a launcher, or write it as a back end in a module."
            )
        self._key = function, function_version, function_code

    def generate(self, requests: Sequence[Request]) -> Iterator[tuple[Request, Reply]]:
        model, code = _DEFINED[self._key]
        try:
            for request in requests:
                yield request, model.reply(request)
        finally:
            code.note_own_changes()
