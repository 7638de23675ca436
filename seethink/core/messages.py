"""What a model is sent and what it returns."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from seethink.files.pictures import open_picture

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True, slots=True)
class PictureFile:
    sha256: str
    path: Path = field(compare=False)
    name: str = field(compare=False)

    def open(self) -> "Image":
        """Return the picture upright, in RGB, with white behind any transparent part."""
        return open_picture(self.path, self.name)


Part = str | PictureFile


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["system", "user", "assistant"]
    parts: tuple[Part, ...]

    @property
    def text(self) -> str:
        return "".join(part for part in self.parts if isinstance(part, str))


@dataclass(frozen=True, slots=True, kw_only=True)
class Generation:
    """None leaves a setting to the model. A temperature of 0 is greedy."""

    max_new_tokens: int | None = None
    temperature: float | None = None
    top_p: float | None = None
    top_k: int | None = None
    repetition_penalty: float | None = None
    seed: int | None = None
    stop_after: str | None = None  # a regular expression; a back end may end the reply once its text holds a match
    limit_is_default: bool | None = None  # the user set no limit, so a back end may lower it to what the model takes

    @property
    def is_greedy(self) -> bool:
        return self.temperature == 0 or self.top_k == 1  # with no temperature, most models sample


@dataclass(frozen=True, slots=True)
class Request:
    """With `options`, it asks how likely each of them is to come next in a reply that begins with `lead`.

    With no messages, `lead` is the start of a plain text, outside any chat.
    """

    messages: tuple[Message, ...]
    generation: Generation = Generation()
    lead: str = ""
    options: tuple[str, ...] = ()
    draw: str = ""  # requests that differ only in this are independent samples of one prompt

    @property
    def pictures(self) -> list[PictureFile]:
        return [part for message in self.messages for part in message.parts if isinstance(part, PictureFile)]

    @property
    def text(self) -> str:
        """The text of all messages, for a model that knows no roles."""
        return "\n".join(message.text for message in self.messages)


Stop = Literal["stop", "length", "refusal", "error", "unavailable"]


@dataclass(frozen=True, slots=True)
class Reply:
    """`error` is a request that can never work, `unavailable` one that may work later. Neither is stored."""

    text: str = ""
    stop: Stop = "stop"
    reasoning: str | None = None
    error: str | None = None
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cache_read_tokens: int | None = (
        None  # the prompt tokens that a service read from its cache, at a price of their own
    )
    cache_write_tokens: int | None = None  # and those that it wrote there
    served_model: str | None = None  # the id that a server says it answered with
    logprobs: list[float | None] | None = None  # of the request's options; None for one that a server did not list
    vector: str | None = None  # an encoder's reply: little-endian float32, in base64

    @property
    def failed(self) -> bool:
        return self.stop in ("error", "unavailable")
