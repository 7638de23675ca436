"""The response store: every model call that finished, kept once.

Each model has a folder, and each writer appends to a file of its own there, which is safe on a network
file system. A line is `<key> <crc32> <reply as JSON>`; one that fails its checksum is passed over.
"""

import dataclasses
import json
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Any

from seethink.core.messages import Part, Reply, Request
from seethink.files.digests import digest
from seethink.files.locks import exclusive
from seethink.files.pictures import DECODING_VERSION
from seethink.files.writing import encode_json, write_json
from seethink.store.layout import FORMAT_VERSION, open_store
from seethink.store.log import new_log

_KEY_LENGTH = 64
_REPLY_FIELDS = {field.name for field in dataclasses.fields(Reply)}


def without_unset(values: Mapping[str, Any]) -> dict[str, Any]:
    """Unset values stay out of keys, so that a setting added later leaves stored replies valid."""
    return {name: value for name, value in values.items() if value is not None}


def _part_key(part: Part) -> Any:
    return part if isinstance(part, str) else {"picture": part.sha256, "decoding": DECODING_VERSION}


def request_key(request: Request, attempt: int = 1) -> str:
    return digest(
        {
            "messages": [[message.role, [_part_key(part) for part in message.parts]] for message in request.messages],
            "generation": without_unset(dataclasses.asdict(request.generation) | {"limit_is_default": None}),
            "attempt": attempt,
            **({"lead": request.lead, "options": request.options} if request.options else {}),
            **({"draw": request.draw} if request.draw else {}),
        }
    )


def _checksum(key: bytes, payload: bytes) -> bytes:
    return b"%08x" % zlib.crc32(key + payload)


class ReplyStore:
    """The replies of one model. `identity` is everything about the model that can change a reply."""

    def __init__(self, store: Path, identity: Mapping[str, Any]) -> None:
        self._identity = dict(identity)
        self._folder = open_store(store) / "replies" / digest(self._identity)[:32]

    @property
    def pending_batches(self) -> Path:
        """The folder that records batches which a service has accepted, until their replies are stored."""
        return self._folder / "batches"

    def find(self, keys: Collection[str]) -> dict[str, Reply]:
        """The earliest record of a key wins, so that what a run once read it reads again."""
        wanted = {key.encode() for key in keys}
        found = {}
        for path in sorted(self._folder.glob("*.log")):
            with path.open("rb") as file:
                for line in file:
                    key = line[:_KEY_LENGTH]
                    if key not in wanted:
                        continue
                    checksum, _, payload = line[_KEY_LENGTH + 1 :].rstrip(b"\r\n").partition(b" ")
                    if checksum == _checksum(key, payload):
                        fields = json.loads(payload)
                        found[key.decode()] = Reply(**{name: fields[name] for name in _REPLY_FIELDS & set(fields)})
                        wanted.remove(key)
        return found

    def everything(self) -> dict[str, Reply]:
        keys: set[str] = set()
        for path in self._folder.glob("*.log"):
            with path.open("rb") as file:
                keys.update(line[:_KEY_LENGTH].decode(errors="replace") for line in file)
        return self.find(keys)

    @contextmanager
    def locked(self, shard: str = "0-of-1") -> Iterator[None]:
        """Shards of one count run side by side. Those of another count share calls with each of them, so they wait."""

        def hold(name: str) -> AbstractContextManager[None]:
            return exclusive(self._folder / name, "calling the same model")

        with hold(f"{shard}.lock"), ExitStack() as stack:
            # Whoever is busy needs no further lock, so waiting for them at the gate cannot go round in a circle.
            with hold("gate.lock"):
                for other in self._folder.glob("*.busy"):
                    if other.stem.partition("-of-")[2] != shard.partition("-of-")[2]:
                        with hold(other.name):
                            pass
                stack.enter_context(hold(f"{shard}.busy"))
            yield

    @contextmanager
    def writer(self) -> Iterator[Callable[[str, Reply], None]]:
        write_json(self._folder / "model.json", {"format_version": FORMAT_VERSION, "identity": self._identity})
        with new_log(self._folder) as write:

            def append(key: str, reply: Reply) -> None:
                payload = encode_json(without_unset(dataclasses.asdict(reply)))
                write(b" ".join((key.encode(), _checksum(key.encode(), payload), payload)) + b"\n")

            yield append
