"""Back ends that need no weights. Each logs its calls to the file that FAKE_LOG names."""

import json
import os
import signal
from pathlib import Path

from seethink import Reply


def log(**entry):
    with Path(os.environ["FAKE_LOG"]).open("a", encoding="utf-8") as file:
        file.write(json.dumps(entry) + "\n")


class Scripted:
    """Replies with `text`, in which PICTURE becomes the first picture's hash and PARITY a 1 or 2 from the prompt.

    A request whose text or picture name holds `trigger` gets the stop reason `stop`.
    With FAKE_KILL_AFTER=<model>:<n> in the environment, the process dies instead of making call n + 1.
    """

    version = 1

    def __init__(self, model, text, trigger=None, stop="stop"):
        self.model, self.text, self.trigger, self.stop = model, str(text), trigger, stop
        log(event="load", model=model)

    def generate(self, requests):
        for number, request in enumerate(requests):
            if os.environ.get("FAKE_KILL_AFTER") == f"{self.model}:{number}":
                os.kill(os.getpid(), signal.SIGKILL)
            pictures = request.pictures
            log(
                event="call",
                model=self.model,
                text=request.text,
                roles=[message.role for message in request.messages],
                pictures=[picture.sha256 for picture in pictures],
                sizes=[picture.open().size for picture in pictures],
            )
            text = self.text.replace("PICTURE", pictures[0].sha256[:8] if pictures else "none")
            text = text.replace("PARITY", str(1 + sum(map(ord, request.text[:400])) % 2))
            shown = " ".join([request.text, *(picture.name for picture in pictures)])
            stop = self.stop if self.trigger is None or self.trigger in shown else "stop"
            error = "scripted failure" if stop in ("error", "unavailable") else None
            yield request, Reply(text, stop, error=error, prompt_tokens=10, completion_tokens=2)


class AnyPreset:
    """Takes the settings of any local preset. It names a picture by its hash, and chooses A or B by the prompt."""

    version = 1

    def __init__(self, **settings):
        pass

    def generate(self, requests):
        for request in requests:
            seen = request.pictures
            yield request, Reply(f"picture {seen[0].sha256[:8]}" if seen else "AB"[sum(map(ord, request.text)) % 2])
