"""Fingerprints of the code that a stage runs, found by reading imports rather than running them."""

import ast
import functools
import importlib.util
import re
import sys
from collections.abc import Collection, Iterable
from pathlib import Path

from seethink.files.digests import digest, file_digest

_OUR_IMPORT = re.compile(rb"from seethink[\w.]* import (?:\([^)]*\)|[\w, ]+(?=\r?$|  #))", re.MULTILINE)
_TYPE_CHECKING = re.compile(rb"\nif TYPE_CHECKING:(?:\r?\n(?: .*)?)*")


def _source_file(module: str) -> Path | None:
    top, *rest = module.split(".")
    spec = importlib.util.find_spec(top)
    if spec is None:
        return None
    if not spec.submodule_search_locations:
        return Path(spec.origin) if spec.has_location and spec.origin and not rest else None
    for location in spec.submodule_search_locations:
        path = Path(location, *rest)
        for candidate in (path / "__init__.py", *([path.with_suffix(".py")] if rest else [])):
            if candidate.is_file():
                return candidate
    return None


@functools.cache
def _imported_names(source: bytes, package: str) -> frozenset[str]:
    """Return the names that a module imports, also inside functions. Some are attributes, which match no file."""
    if package.partition(".")[0] == "seethink":
        # Our own files are formatted alike, and parsing only their imports is ten times as quick.
        source = b"\n".join(_OUR_IMPORT.findall(_TYPE_CHECKING.sub(b"", source)))
    names: set[str] = set()
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):  # Python reports it, should the module ever be imported
        return frozenset()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level <= package.count(".") + bool(package):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            names.update([base, *(f"{base}.{alias.name}" for alias in node.names)])
    return frozenset(names)


@functools.cache
def _our_module(module: str) -> tuple[Path | None, frozenset[str]]:
    """Return `_module` for one of seethink's own, which stays as it is while the process lives."""
    return _module(module)


def _module(module: str) -> tuple[Path | None, frozenset[str]]:
    """Return a module's file, if it has one, and the names that it imports."""
    path = _source_file(module)
    if path is None or path.suffix != ".py":
        return path, frozenset()
    return path, _imported_names(path.read_bytes(), module if path.name == "__init__.py" else module.rpartition(".")[0])


def _top_folder(module: str, path: Path) -> Path:
    return path.parents[module.count(".") + (path.name == "__init__.py")]


def _is_helper(module: str) -> bool:
    if module.partition(".")[0] in (*sys.stdlib_module_names, "__main__"):
        return False
    path = _source_file(module)
    return path is not None and not {"site-packages", "dist-packages"} & set(path.parts)


def reachable_modules(
    roots: Iterable[str], beside: Collection[str] = (), with_helpers: bool = False
) -> dict[str, Path]:
    """Return the roots and all that they import from their own packages, or from loose modules next to them.

    Other installed libraries are left out, as are the packages named in `beside`. Helpers are the user's modules
    elsewhere: on PYTHONPATH, or installed as editable.
    """
    pending = list(roots)
    packages = {root.partition(".")[0] for root in pending}
    folders = {_top_folder(root, path) for root in pending if (path := _source_file(root))}
    loose = [folder for folder in folders if folder.name not in ("site-packages", "dist-packages")]
    found: dict[str, Path] = {}
    seen = set()
    while pending:
        module = pending.pop()
        top = module.partition(".")[0]
        if module in seen or top in beside:
            continue
        seen.add(module)
        is_near = top in packages or any((at / f"{top}.py").is_file() or (at / top).is_dir() for at in loose)
        if not is_near and not (with_helpers and _is_helper(module)):
            continue
        parent = module.rpartition(".")[0]
        pending += [parent] if parent else []
        path, imported = _our_module(module) if top == "seethink" else _module(module)
        if path:
            found[module] = path
            pending += imported
    return found


def _package_data(path: Path) -> list[Path]:
    """Return the files that a package of ours reads beside its code, such as lists of ids and page templates."""
    if path.name != "__init__.py":
        return []
    folders = [
        path.parent,
        *(folder for folder in path.parent.glob("[!_.]*/") if not (folder / "__init__.py").exists()),
    ]
    return sorted(file for folder in folders for file in folder.glob("[!.]*.*") if file.suffix != ".py")


def helper_digests(roots: Collection[str]) -> dict[str, str]:
    """Return digests of what a user's modules import from the user's other folders, which `code_digest` omits."""
    near = reachable_modules(roots, ("seethink",))
    reached = reachable_modules(roots, ("seethink",), with_helpers=True)
    return {module: file_digest(path) for module, path in reached.items() if module not in near}


@functools.cache
def _our_digests(module: str, path: Path) -> dict[str, str]:
    return {module: file_digest(path)} | {f"{module}/{data.name}": file_digest(data) for data in _package_data(path)}


def code_digest(roots: Iterable[str], beside: Collection[str] = ()) -> str:
    """Return one digest of the modules `roots` and of all that `reachable_modules` finds from them."""
    files: dict[str, str] = {}
    for module, path in reachable_modules(roots, beside).items():
        files |= _our_digests(module, path) if module.startswith("seethink.") else {module: file_digest(path)}
    return digest(files)
