"""Reading captions, summaries or OCR text from files, as with `captioner=file`."""

from pathlib import Path

from seethink.benchmarks.protocol import REFERENCE, loader
from seethink.core.errors import UserError, announce, unknown
from seethink.core.schema import TextFileConfig
from seethink.files.captions import Texts, read_picture_texts
from seethink.files.digests import HashedFile
from seethink.files.picture_paths import texts_by_name
from seethink.stages.shared.artefacts import MANIFEST
from seethink.stages.shared.context import Context
from seethink.store.downloads import published_file


def _keys(texts: Texts) -> set[str]:
    return {key for _, by_key in texts for key in by_key if key is not None}


def _chosen_key(source: TextFileConfig, role: str, files: dict[str, Texts]) -> str | None:
    """Return the one key that is read from all the files, so that two captioners are never mixed by accident."""
    keys = {key for texts in files.values() for key in _keys(texts)}
    if source.key is None and len(keys) > 1:
        raise UserError(
            f"{role}.path holds several sets of texts. Choose one with {role}.key: {', '.join(sorted(keys))}."
        )
    for path, texts in files.items():
        if source.key is not None and (held := _keys(texts)) and source.key not in held:
            raise unknown(f"{role}.key", source.key, held, path)
    return source.key or next(iter(keys), None)


def _shipped_file(source: TextFileConfig, role: str, benchmark: str, context: Context) -> HashedFile:
    shipped = loader(benchmark).text_files(context.dataset_files(), role)
    if not shipped:
        raise UserError(f"the dataset has no file for {role}=file. Give one as {role}.path.")
    if source.key is None and len(shipped) > 1:
        raise UserError(f"the dataset has several files for {role}=file. Set {role}.key: {', '.join(shipped)}.")
    if source.key is not None and source.key not in shipped:
        raise unknown(f"{role}.key", source.key, shipped)
    return shipped[source.key or next(iter(shipped))]


def _paths(source: TextFileConfig, role: str, benchmark: str, context: Context) -> list[tuple[str, Path]]:
    """Return each file's name as the user knows it, with its path on disk."""
    if source.in_dataset:
        file = _shipped_file(source, role, benchmark, context)
        return [(file.relative, file.path)]
    if source.path:
        return [(path, context.outside_file(path, f"{role}.path")) for path in source.path]
    fix = f"Try again, or give your own copy as {role}.path."
    return [
        (name, published_file(str(source.base_url), name, sha256, context.workspace.store, fix))
        for name, sha256 in source.published.items()
    ]


def _reference_captions(context: Context) -> dict[str, str]:
    items = (example.item for example in MANIFEST.read(context.work))
    pairs = (pair for item in items for pair in zip(item.pictures, item.reference_captions, strict=False))
    if not (captions := {picture.name: caption for picture, caption in pairs if caption}):
        raise UserError("captioner=reference: this dataset has no reference captions. Choose another captioner.")
    return captions


def read_text_files(
    source: TextFileConfig, role: str, benchmark: str, context: Context, quiet: bool = False
) -> dict[str, str]:
    """Return the texts by picture name. Where two files have a text for the same picture, the later file wins."""
    if source.in_dataset and source.key == REFERENCE:
        return _reference_captions(context)
    paths = _paths(source, role, benchmark, context)
    column = None if source.in_dataset else source.key
    files = {name: read_picture_texts(path, role, column, source.encoding) for name, path in paths}
    key = _chosen_key(source, role, files)
    spelling = loader(benchmark).picture_name
    merged: dict[str, str] = {}
    conflicts: set[str] = set()
    for path, _ in paths:
        own: dict[str, str] = {}
        for written, by_key in files[path]:
            text = by_key.get(key, by_key.get(None))
            if text is not None and own.setdefault(spelling(written), text) != text:
                raise UserError(f"{path}: the picture '{written}' appears twice, with different texts. Remove one.")
        conflicts.update(name for name, text in own.items() if merged.get(name, text) != text)
        merged |= own
    if conflicts and not quiet:
        announce(f"{role}.path: the files disagree on {len(conflicts):,} pictures; the later file wins")
    return texts_by_name(merged, MANIFEST.header(context.work).get("picture_paths", {}))
