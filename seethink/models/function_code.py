"""A digest of what a Python function does: its code, and the plain values and helpers that the code uses."""

import datetime
import dis
import enum
import functools
import inspect
import numbers
import re
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from pathlib import PurePath
from types import CodeType, FunctionType, ModuleType
from typing import Any

from seethink.files.digests import digest
from seethink.files.secrets import is_surely_secret

_PLAIN = (type(None), numbers.Number, str, bytes, range, PurePath, enum.Enum, datetime.date)
_REBINDING = ("STORE_GLOBAL", "STORE_DEREF")

# A function may keep a list of its calls or a cache, and what it writes there is no edit. So for each such object,
# by its id, this holds the object, its digest after the last call, and its digest before the first one.
_OWN_CHANGES: dict[int, tuple[object, str, str]] = {}


def _is_users(module_name: str | None) -> bool:
    """Return whether a module is the user's own, and neither an installed library nor a part of Python."""
    top = (module_name or "").partition(".")[0]
    file = getattr(sys.modules.get(module_name or ""), "__file__", None) or ""
    if top == "__main__":
        return True
    is_installed = {"site-packages", "dist-packages"} & set(PurePath(file).parts)
    is_python = top in sys.builtin_module_names or file.startswith(sysconfig.get_path("stdlib"))
    return not (is_installed or is_python or top == "seethink")


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        yield from _nested(constant) if isinstance(constant, CodeType) else ()


def _used_values(function: FunctionType) -> dict[str, Any]:
    """Return the globals and captured variables that a function reads. Those that it assigns to are its state."""
    steps = [(code, step) for code in _nested(function.__code__) for step in dis.get_instructions(code)]
    loaded = {step.argval for _, step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    values = {name: function.__globals__[name] for name in loaded & function.__globals__.keys()}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            values[name] = cell.cell_contents
        except ValueError:  # not assigned yet
            continue
    state = {step.argval for code, step in steps if step.opname in _REBINDING and step.argval not in code.co_cellvars}
    return {name: value for name, value in values.items() if name not in state}


class _Description:
    """Turns a value into plain data that is equal in every process."""

    def __init__(self) -> None:
        self._open: list[int] = []
        self.objects: dict[int, tuple[object, str, str]] = {}  # as in _OWN_CHANGES

    def named(self, values: Mapping[str, Any], attributes: frozenset[str] = frozenset()) -> Any:
        """Describe variables or attributes. A key to a service changes no reply, so it is left out."""
        return {
            name: self._variable(value, attributes)
            for name, value in sorted(values.items())
            if not (isinstance(value, str) and is_surely_secret(name, value))
        }

    def _variable(self, value: Any, attributes: frozenset[str]) -> Any:
        if isinstance(value, (*_PLAIN, ModuleType, FunctionType)) or id(value) in self._open:
            return self.of(value, attributes)
        now = digest(self.of(value))
        _, after_calls, before_calls = _OWN_CHANGES.get(id(value), (value, now, now))
        self.objects[id(value)] = value, now, before_calls if now == after_calls else now
        return self.objects[id(value)][2]

    def of(self, value: Any, attributes: frozenset[str] = frozenset()) -> Any:
        if isinstance(value, _PLAIN):
            return repr(value)
        if id(value) in self._open:
            return "itself"
        self._open.append(id(value))
        try:
            return self._parts(value, attributes)
        finally:
            self._open.pop()

    def _parts(self, value: Any, attributes: frozenset[str]) -> Any:
        if isinstance(value, CodeType):
            return [value.co_code.hex(), value.co_exceptiontable.hex(), value.co_names, self.of(value.co_consts)]
        if isinstance(value, re.Pattern):
            return [repr(value.pattern), value.flags]
        if isinstance(value, list | tuple | set | frozenset | Mapping):
            parts = [self.of(part) for part in (value.items() if isinstance(value, Mapping) else value)]
            return sorted(map(digest, parts)) if isinstance(value, set | frozenset) else parts
        if isinstance(value, FunctionType) and _is_users(value.__globals__.get("__name__")):
            names = frozenset(name for code in _nested(value.__code__) for name in code.co_names)
            defaults = {str(at): default for at, default in enumerate(value.__defaults__ or ())}
            used = defaults | (value.__kwdefaults__ or {}) | _used_values(value)
            return [self.of(value.__code__), self.named(used, names)]
        if isinstance(value, ModuleType):
            own = vars(value).keys() & attributes if _is_users(value.__name__) else ()
            return [value.__name__, self.named({name: vars(value)[name] for name in own}, attributes)]
        if isinstance(value, functools.partial):
            return [self.of((value.func, value.args)), self.named(value.keywords)]
        if type(value).__module__ == "seethink.models.functions":  # one model that calls another
            return self.of((value.function, value.version))
        if inspect.ismethod(value):
            return self.of((value.__func__, value.__self__))
        if isinstance(value, property):
            return self.of(value.fget)
        if isinstance(value, type):
            bases = [vars(base) for base in value.__mro__ if _is_users(base.__module__)]
            members = [{name: base[name] for name in base if name == "__call__" or name[:2] != "__"} for base in bases]
            return [value.__qualname__, *map(self.named, members)]
        if wrapped := inspect.getattr_static(value, "__wrapped__", None):  # under a library's decorator
            return self.of(value.__wrapped__ if inspect.ismemberdescriptor(wrapped) else wrapped)
        if inspect.isroutine(value):
            return getattr(value, "__qualname__", "")
        if _is_users(type(value).__module__) or type(value).__name__.endswith("Namespace"):
            slots = {name: getattr(value, name, None) for name in getattr(value, "__slots__", ()) if name[:2] != "__"}
            return [self.of(type(value)), self.named(getattr(value, "__dict__", {}) | slots)]
        return type(value).__qualname__  # what a library's object holds, such as a model's weights, cannot be seen


class FunctionCode:
    """What a function does at the moment when this is made."""

    def __init__(self, function: object) -> None:
        self._before = _Description()
        self.digest = digest(self._before.named({"function": function}))[:32]

    def note_own_changes(self) -> None:
        """Record what the function changed while it ran, so that this does not count as an edit."""
        # An object's digest rests on those of the objects inside it, which are listed before it.
        for key, (value, _, before_calls) in self._before.objects.items():
            if (now := digest(_Description().of(value))) != before_calls or key in _OWN_CHANGES:
                _OWN_CHANGES[key] = value, now, before_calls
