"""Back ends for the tests of the swap control and of deciding by probability."""

import math

from fake_models import log

from seethink import Reply


class Alphabetical:
    """Prefers the sequence that comes first in the alphabet, whichever side it is on, plus `bias` for the first."""

    version = 1

    def __init__(self, bias=0.0):
        self.bias = bias

    def generate(self, requests):
        for request in requests:
            log(event="call", text=request.text, lead=request.lead, options=request.options)
            if "Sequence 1:" not in request.text:
                yield request, Reply("B", logprobs=[-1.0 - rank for rank, _ in enumerate(request.options)])
                continue
            left, right = (part.partition(":")[2] for part in request.text.split("\n\n")[1:3])
            first = 0.5 + self.bias + (0.1 if left < right else -0.1)
            logprobs = [math.log(first / 2), math.log((1 - first) / 2)] if request.options else None
            yield request, Reply(f"Solution: {1 if first > 0.5 else 2}", logprobs=logprobs)
