"""One call to a server: what is sent for a request, and the reply that is made of the outcome."""

import dataclasses
from typing import Any

from seethink.core import limits
from seethink.core.errors import UserError, warn
from seethink.core.messages import Reply, Request
from seethink.core.thinking import split_thinking
from seethink.models.hosted.completions import read_completion
from seethink.models.hosted.connection import Connection
from seethink.models.hosted.faults import Fault, read_fault
from seethink.models.hosted.logprobs import option_logprobs
from seethink.models.hosted.payload import request_body
from seethink.models.hosted.rate_limit import RateLimiter
from seethink.models.hosted.settings import HostedSettings
from seethink.models.hosted.vllm_scoring import ExactScorer
from seethink.models.thinking_guard import is_cut_off_thinking


def _within_limit(reply: Reply) -> Reply:
    """An over-long reply is cut, as a token limit would cut it. As an error it would be asked for again."""
    most = limits.REPLY_CHARACTERS
    reply = dataclasses.replace(reply, reasoning=reply.reasoning and reply.reasoning[:most])
    if len(reply.text) <= most:
        return reply
    note = f"a reply of {len(reply.text):,} characters was cut at the limit of {most:,}"
    warn(note)
    stop = "length" if reply.stop == "stop" else reply.stop
    return dataclasses.replace(reply, text=reply.text[:most], stop=stop, error=note)


class Server:
    def __init__(self, settings: HostedSettings) -> None:
        self.connection = Connection(settings)
        self._settings = settings
        self._scorer = ExactScorer(self.connection, settings)
        self._thought_unasked = False

    def answer(self, request: Request, limiter: RateLimiter) -> Reply:
        if not (request.options and self._settings.exact_logprobs):
            return self.reply_of(self._complete(request, limiter))
        thought: Reply | None = None
        if request.messages and self._settings.thinking_tokens and self._settings.thinking is not False:
            outcome = self._complete(dataclasses.replace(request, lead="", options=()), limiter)
            if isinstance(outcome, Fault) or outcome.stop == "refusal" or is_cut_off_thinking(outcome):
                return self.reply_of(outcome)
            thought = outcome
        return self.reply_of(self.connection.retrying(lambda: self._scorer.score(request, thought), limiter))

    def _complete(self, request: Request, limiter: RateLimiter) -> Reply | Fault:
        body = request_body(request, self._settings)
        outcome: Reply | Fault = self.connection.retrying(
            lambda: self.read(self.connection.post("/chat/completions", body), request), limiter
        )
        return outcome

    def read(self, body: Any, request: Request) -> Reply | Fault:
        """Of the request, only the lead and the options count."""
        if isinstance(body, Fault):
            return body
        reply = read_completion(body)
        if reply and request.options and reply.stop != "refusal" and not is_cut_off_thinking(reply):
            return dataclasses.replace(reply, logprobs=option_logprobs(body, reply, request, self._settings.where))
        return reply or read_fault(200, {}, body)

    def reply_of(self, outcome: Reply | Fault) -> Reply:
        """Raises UserError for a fault that no other request could escape."""
        if isinstance(outcome, Reply):
            self._check_thinking(outcome)
            return _within_limit(self.connection.without_key(outcome))
        error = self.connection.quotable(outcome.message)
        if outcome.fix:
            raise UserError(f"{self._settings.where} failed with {error}. {outcome.fix}. Finished calls are kept.")
        return Reply(
            stop="refusal" if outcome.refused else "unavailable" if outcome.retryable else "error", error=error
        )

    def _check_thinking(self, reply: Reply) -> None:
        if self._settings.thinking is not False or self._thought_unasked:
            return
        if (reply.reasoning or split_thinking(reply.text)[0]).strip():
            self._thought_unasked = True
            warn(
                f"{self._settings.where} thinks although `thinking` is false. "
                "Either the model always does, or the server needs another `thinking_field`"
            )
