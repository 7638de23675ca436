"""The response store: every model call that finished, kept once.

Each model has a folder, and each writer appends to a file of its own there, which is safe on a network
file system. A line is `<key> <crc32> <reply as JSON>`; one that fails its checksum is passed over.
"""

import contextlib
import dataclasses
import json
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Any

from seethink.core import migrations
from seethink.core.errors import UserError
from seethink.core.messages import Part, Reply, Request
from seethink.files.digests import digest
from seethink.files.json_yaml import read_mapping
from seethink.files.locks import exclusive
from seethink.files.pictures import DECODING_VERSION
from seethink.files.writing import encode_json, write_bytes, write_json
from seethink.store.layout import FORMAT_VERSION, open_store
from seethink.store.log import new_log

_KEY_LENGTH = 64
_REPLY_FIELDS = {field.name for field in dataclasses.fields(Reply)}


def without_unset(values: Mapping[str, Any]) -> dict[str, Any]:
    """Return the values that are set. Only those go into keys, so a setting added later changes no key."""
    return {name: value for name, value in values.items() if value is not None}


def _part_key(part: Part) -> Any:
    return part if isinstance(part, str) else {"picture": part.sha256, "decoding": DECODING_VERSION}


def request_key(request: Request, attempt: int = 1) -> str:
    """Return a digest of everything in a request that can change its reply."""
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


def pending_keys(folder: Path) -> set[str]:
    """Return the keys of the calls in the batches that a model's folder records."""
    keys: set[str] = set()
    for path in folder.glob("batches/*.json"):
        with contextlib.suppress(UserError, OSError):  # collecting it reports the damage
            keys.update(read_mapping(path).get("lines") or ())
    return keys


class ReplyStore:
    """The replies of one model. `identity` is everything about the model that can change a reply."""

    def __init__(self, store: Path, identity: Mapping[str, Any]) -> None:
        self.identity = dict(identity)
        self._folder = open_store(store) / "replies" / digest(self.identity)[:32]

    @property
    def pending_batches(self) -> Path:
        """The folder that records batches which a service has accepted, until their replies are stored."""
        return self._folder / "batches"

    def pending_keys(self) -> set[str]:
        return pending_keys(self._folder)

    @property
    def has_replies(self) -> bool:
        return any(self._folder.glob("*.log"))

    @property
    def lacks_limits(self) -> bool:
        """Whether calls were made without noting their token limits, as earlier releases made them."""
        return not (self._folder / "limits").exists() and (self.has_replies or self.pending_batches.exists())

    def limits(self) -> dict[int | None, bool]:
        """Return the token limits under which the model was called, each with whether an earlier release did so."""
        if self.lacks_limits:
            return dict.fromkeys(migrations.FORMER_DEFAULT_LIMITS, True)
        names = sorted(path.name.partition(".") for path in self._folder.glob("limits/[0-9]*"))
        return {int(limit) or None: bool(mark) for limit, _, mark in names if mark in ("", "earlier")}

    def note_limits(self, limits: Iterable[int | None], is_earlier: bool = False) -> None:
        """Record token limits. A key is a digest, so a reply can be found only under a limit that is known."""
        noted = {*(self.limits().items() if self.lacks_limits else ()), *((limit, is_earlier) for limit in limits)}
        for limit, marked in noted:
            path = self._folder / "limits" / (f"{limit or 0}.earlier" if marked else str(limit or 0))
            if not path.exists():
                with contextlib.suppress(OSError):  # a read-only store still answers
                    write_bytes(path, b"")

    def find(self, keys: Collection[str]) -> dict[str, Reply]:
        """Return the stored replies. The earliest record of a key wins, so that a run always reads the same."""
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
        """Hold the right to call the model for one shard.

        Shards of one count run side by side. Those of another count share calls with each of them, so they wait.
        """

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
        write_json(self._folder / "model.json", {"format_version": FORMAT_VERSION, "identity": self.identity})
        with new_log(self._folder) as write:

            def append(key: str, reply: Reply) -> None:
                payload = encode_json(without_unset(dataclasses.asdict(reply)))
                write(b" ".join((key.encode(), _checksum(key.encode(), payload), payload)) + b"\n")

            yield append
