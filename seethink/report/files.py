"""The page's templates, style sheet and script. Apart from the rest, so that compose can fingerprint them quickly."""

from pathlib import Path

from seethink.files.digests import digest, file_digest

ASSETS = Path(__file__).with_name("assets")


def assets_digest() -> str:
    return digest({path.name: file_digest(path) for path in ASSETS.glob("[!.]*.*")})
