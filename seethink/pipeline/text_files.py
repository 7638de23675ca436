"""A role that is filled from files: `captioner=file` and its like."""

from seethink.benchmarks.protocol import loader
from seethink.config.schema import TextFileConfig
from seethink.errors import UserError, announce, unknown
from seethink.files.captions import Texts, read_picture_texts
from seethink.pipeline.context import Context


def _keys(texts: Texts) -> set[str]:
    return {key for _, by_key in texts for key in by_key if key is not None}


def _chosen_key(source: TextFileConfig, role: str, files: dict[str, Texts]) -> str | None:
    """One key for all the files, so that two captioners are never mixed by accident."""
    keys = {key for texts in files.values() for key in _keys(texts)}
    if source.key is None and len(keys) > 1:
        raise UserError(
            f"{role}.path holds several sets of texts. Choose one with {role}.key: {', '.join(sorted(keys))}."
        )
    for path, texts in files.items():
        if source.key is not None and (held := _keys(texts) or keys) != set() and source.key not in held:
            raise unknown(f"{role}.key", source.key, held, path)
    return source.key or next(iter(keys), None)


def read_text_files(
    source: TextFileConfig, role: str, benchmark: str, context: Context, quiet: bool = False
) -> dict[str, str]:
    """Texts by picture name. A later file wins."""
    files = {path: read_picture_texts(context.outside_file(path, f"{role}.path")) for path in source.path}
    key = _chosen_key(source, role, files)
    spelling = loader(benchmark).picture_name
    merged: dict[str, str] = {}
    conflicts: set[str] = set()
    for path in source.path:
        own: dict[str, str] = {}
        for written, by_key in files[path]:
            text = by_key.get(key, by_key.get(None))
            if text is not None and own.setdefault(spelling(written), text) != text:
                raise UserError(f"{path}: the picture '{written}' stands twice with different texts. Remove one.")
        conflicts.update(name for name, text in own.items() if merged.get(name, text) != text)
        merged |= own
    if conflicts and not quiet:
        announce(f"{role}.path: the files disagree on {len(conflicts):,} pictures; the later file wins")
    return merged
