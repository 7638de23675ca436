"""A table as the loader gives it, with no run around it."""

import hashlib

from flips import picture_bytes

from seethink.benchmarks.protocol import Needs
from seethink.benchmarks.table.load import linked_files, load
from seethink.core.guesses import recording
from seethink.core.workspace import BUNDLED
from seethink.files.digests import HashedFile, file_digest
from seethink.files.json_yaml import read_mapping

CAT, DOG = picture_bytes("cat"), picture_bytes("dog")


def sha(name):
    return hashlib.sha256(picture_bytes(name)).hexdigest()


def preset(name):
    """The loader's options that a packaged preset gives."""
    settings = read_mapping(BUNDLED / f"conf/dataset/{name}.yaml")
    return {key: value for key, value in settings.items() if key not in ("defaults", "repo", "revision")}


class Loaded:
    def __init__(self, path, options):
        with recording():
            linked = linked_files(path, Needs(options=options))
        self.files = [HashedFile(file, str(file), file_digest(file), file == path) for file in (path, *linked)]
        with recording() as self.inferred:
            self.dataset = load(self.files, Needs(options=options))
        self.items = [example.item for example in self.dataset.examples]
        self.labels = [example.label for example in self.dataset.examples]
        self.answers = [label.answer for label in self.labels]
        self.options = [item.details.get("options") for item in self.items]
        self.pictures = [[picture.sha256 for picture in item.pictures] for item in self.items]
