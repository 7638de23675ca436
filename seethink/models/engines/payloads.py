"""What every engine does as a local model does, and a hosted one does not."""

import dataclasses
import re

from seethink.core.messages import Reply, Request
from seethink.core.thinking import answer_bounds
from seethink.models.engines.settings import EngineSettings
from seethink.models.hosted.payload import Payloads
from seethink.models.hosted.settings import HostedSettings


class LocalPayloads(Payloads):
    is_local = True

    def __init__(self, settings: HostedSettings, local: EngineSettings) -> None:
        super().__init__(settings)
        self.local = local

    def finished(self, reply: Reply, request: Request) -> Reply:
        """Return the reply up to the first match of `stop_after` outside its thinking. An engine cannot stop there."""
        pattern = request.generation.stop_after
        start, end = (pattern and answer_bounds(reply.text)) or (0, 0)
        if pattern and start < end and (found := re.search(pattern, reply.text[start:end])):
            return dataclasses.replace(reply, text=reply.text[: start + found.end()], stop="stop")
        return reply
