"""The base class of every back end. Captioning and reasoning are the same call."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, runtime_checkable

from pydantic import BaseModel

from seethink.core.messages import Reply, Request
from seethink.core.schema import ModelConfig
from seethink.store.replies import request_key

if TYPE_CHECKING:
    from seethink.models.budget import Budget


class Backend(ABC):
    """A model. Its YAML keys are the constructor's arguments, and it is built only when a reply is missing.

    Only `generate` is required, and a plain class with that one method works too. The class methods run before the
    model is loaded.
    """

    Settings: ClassVar[type[BaseModel] | None] = None  # validates the YAML keys, and fills in their defaults
    name: ClassVar[str] = ""  # with Settings, it replaces `_target_` in store keys, so that the class can move
    version: ClassVar[int | str | None] = None  # raise it when replies would change; if unset, any code edit counts
    transient: ClassVar[frozenset[str]] = frozenset()  # settings that cannot change a reply

    @abstractmethod
    def generate(self, requests: Sequence[Request]) -> Iterable[tuple[Request, Reply]]:
        """Yield every request with its reply, in any order, as soon as that reply is finished."""

    def drain(self) -> Iterable[tuple[Request, Reply]]:
        """Start no further call, and yield those in flight as they finish. It may repeat the last one yielded."""
        return ()

    @classmethod
    def check(cls, config: ModelConfig, role: str) -> None:
        """Raise UserError for settings that cannot work together, without using the network."""
        return

    @classmethod
    def check_decides(cls, config: ModelConfig, way: str) -> None:
        """Raise UserError if it cannot serve `prompt.decide=choice` or `likelihood`."""
        return

    @classmethod
    def pin(cls, settings: dict[str, Any], *, role: str, needs_pictures: bool) -> dict[str, Any]:
        """Return the settings with all that could move, such as a branch, made exact. The run records them."""
        return settings

    @classmethod
    def identity(cls, settings: dict[str, Any]) -> dict[str, Any]:
        """Return the pinned settings that can change a reply. Replies are stored under them."""
        return {key: value for key, value in settings.items() if key not in cls.transient}

    @classmethod
    def store_key(cls, config: ModelConfig, request: Request) -> str:
        """Return the key of a request's reply. Requests that the back end cannot tell apart may share one."""
        return request_key(request, config.attempt)

    @classmethod
    def price_factor(cls, config: ModelConfig) -> float:
        """Return the share of the configured prices that a call costs."""
        return 1.0


@runtime_checkable
class Metered(Protocol):
    """A back end that makes several attempts at once, and asks a cost cap before each of them."""

    def generate_within(self, requests: Sequence[Request], budget: "Budget") -> Iterable[tuple[Request, Reply]]:
        """Yield replies as `generate` does, and end early once the budget is exhausted."""


@runtime_checkable
class Batching(Protocol):
    """A back end that, under its setting `batch`, hands calls to a service that outlives the process.

    It records each batch in `folder`, and requests go by their store keys.
    """

    def submit_batches(self, folder: Path, requests: Mapping[str, Request]) -> None:
        """Submit some or all of the requests, without waiting for their replies."""

    def collect_batches(
        self, folder: Path, requests: Mapping[str, Request], keep: Callable[[dict[str, Reply]], None]
    ) -> None:
        """Wait for the batches that hold any of the requests, and hand each one's replies to `keep`.

        A request that is left without a reply should be submitted again.
        """
