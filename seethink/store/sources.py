"""A dataset's files, from the hub, folders or archives, and the pictures among them by content."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from seethink.core.errors import UserError, first_few
from seethink.core.messages import PictureFile
from seethink.files import archives, hub
from seethink.files.digests import HashedFile, content_digest, digest, file_digest, hash_files
from seethink.files.locks import exclusive
from seethink.files.partials import discard
from seethink.files.writing import staged, write_bytes
from seethink.store.layout import open_store


def sources_digest(sources: Sequence[Path], store: Path) -> str:
    return digest([content_digest(source, open_store(store)) for source in sources])


def _unpacked_files(archive: Path, store: Path) -> list[HashedFile]:
    """Return an archive's files. It is unpacked again if one has gone or changed, as on a purged scratch disk."""
    folder = store / "archives" / content_digest(archive, store)[:32]
    receipt = folder.with_suffix(".sha256")

    def listing(files: list[HashedFile]) -> bytes:
        return digest([(file.relative, file.sha256) for file in files]).encode()

    def intact_files() -> list[HashedFile] | None:
        if not (folder.is_dir() and receipt.is_file()):
            return None
        return files if receipt.read_bytes() == listing(files := hash_files(folder, store)) else None

    if (files := intact_files()) is None:
        with exclusive(folder.with_suffix(".lock"), f"unpacking {archive.name}"):
            if (files := intact_files()) is None:
                if folder.exists():
                    discard(folder)
                with staged(folder) as partial:
                    archives.unpack(archive, partial)
                write_bytes(receipt, listing(files := hash_files(folder, store)))
    return files


def source_files(sources: Sequence[Path], store: Path) -> list[HashedFile]:
    """Return every file of the sources in their order. Messages name it by `relative`, as the user knows it."""
    files = []
    for source in sources:
        is_archive = archives.is_archive(source)
        prefix = source if is_archive or source.is_dir() else source.parent
        files += [
            HashedFile(file.path, f"{prefix}/{file.relative}", file.sha256, is_named=file.path == source)
            for file in (_unpacked_files(source, open_store(store)) if is_archive else hash_files(source, store))
        ]
    return files


def hub_sources(repo: str, commit: str, patterns: Sequence[str]) -> list[Path]:
    sources = hub.download_files(repo, "dataset", commit, patterns)
    if not sources:
        raise UserError(
            f"the hub dataset '{repo}' has no file like {first_few(patterns)} at {commit[:12]}. "
            "Set dataset.revision to one that has, or dataset.source to a local copy."
        )
    return sources


class ImageCache:
    """Copies of the pictures that models were shown, named by their hash."""

    def __init__(self, store: Path) -> None:
        self._folder = open_store(store) / "pictures"

    def path(self, sha256: str) -> Path:
        return self._folder / sha256[:2] / sha256

    def lacking(self, pictures: Iterable[PictureFile]) -> set[str]:
        return {
            picture.sha256
            for picture in pictures
            if not picture.path.is_file() or file_digest(picture.path) != picture.sha256
        }

    def add(self, wanted: Collection[str], contents: Iterable[bytes]) -> set[str]:
        """Keep the wanted pictures among `contents`, and return the hashes that are still lacking."""
        lacking = set(wanted)
        for content in contents if lacking else ():
            sha256 = hashlib.sha256(content).hexdigest()
            if sha256 in lacking:
                write_bytes(self.path(sha256), content)
                lacking.remove(sha256)
                if not lacking:
                    break
        return lacking
