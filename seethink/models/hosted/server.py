"""One call to a server: what is sent for a request, and the reply that is made of the outcome."""

import asyncio
import dataclasses
import functools
from typing import Any

from seethink.core import limits
from seethink.core.errors import UserError, warn
from seethink.core.messages import Reply, Request
from seethink.core.thinking import split_thinking
from seethink.models.hosted import cut_prompts
from seethink.models.hosted.completions import mapping, read_completion, read_usage
from seethink.models.hosted.connection import Connection
from seethink.models.hosted.exact_scoring import ExactScorer
from seethink.models.hosted.faults import Fault, read_fault
from seethink.models.hosted.logprobs import option_logprobs
from seethink.models.hosted.pacing import Pacer
from seethink.models.hosted.payload import Payloads
from seethink.models.hosted.served import Description, describe, with_hash
from seethink.models.hosted.serving import ServerProcess
from seethink.models.hosted.token_limits import TokenLimits
from seethink.models.thinking_guard import is_cut_off_thinking
from seethink.store.served import note_served

_CHAT = "/chat/completions"
_DYING_SECONDS = 1  # between a server's last connection and its exit


def _within_limit(reply: Reply) -> Reply:
    """Return an overlong reply cut, as a token limit would cut it. As an error it would be asked for again."""
    most = limits.REPLY_CHARACTERS
    if reply.reasoning and len(reply.reasoning) > most:
        reply = dataclasses.replace(reply, reasoning=reply.reasoning[:most])
    if len(reply.text) <= most:
        return reply
    note = f"a reply of {len(reply.text):,} characters was cut at the limit of {most:,}"
    warn(note)
    stop = "length" if reply.stop == "stop" else reply.stop
    return dataclasses.replace(reply, text=reply.text[:most], stop=stop, error=note)


def _bill(answer: Any) -> Reply | None:
    """Return what an attempt was billed, or None if it may have been billed without our learning how much."""
    if not isinstance(answer, Fault):
        usage = read_usage(answer)
        return usage if usage.prompt_tokens else read_completion(answer) or _bill(read_fault(200, {}, answer))
    return None if answer.may_be_billed else Reply(stop="unavailable")


class Server:
    """Answers requests through one server."""

    def __init__(self, payloads: Payloads, connection: Connection, process: ServerProcess | None) -> None:
        self.payloads, self.settings, self.connection, self._process = payloads, payloads.settings, connection, process
        self.limits = TokenLimits(self.settings.thinking_tokens, payloads.is_local)
        self._scorer = ExactScorer(connection, payloads)
        self._description: Description | None = None
        self._describing = asyncio.Lock()
        self._thought_unasked = False

    async def answer(self, request: Request, pacer: Pacer) -> Reply:
        """Return the reply to a request, which may take several calls."""
        described = self._description or await pacer.retrying(self._describe)
        if isinstance(described, Fault):
            return self.reply_of(described)
        is_llama_cpp = described.is_llama_cpp or self.settings.exact_logprobs == "llama_cpp"
        if not (request.options and (self.settings.exact_logprobs or is_llama_cpp)):
            return self.reply_of(await self._complete(request, pacer))
        thought: Reply | None = None
        if request.messages and self.settings.thinking_tokens and self.settings.thinking is not False:
            outcome = await self._complete(dataclasses.replace(request, lead="", options=()), pacer)
            if isinstance(outcome, Fault) or outcome.stop == "refusal" or is_cut_off_thinking(outcome):
                return self.reply_of(outcome)
            thought = outcome
        post = functools.partial(self._post, pacer, request)
        return self.reply_of(await pacer.retrying(lambda: self._scorer.score(request, thought, post, is_llama_cpp)))

    async def _describe(self) -> Description | Fault:
        """Ask what the server serves, at first and whenever it may have restarted. Stop if that has changed."""
        async with self._describing:
            if self._description is None:
                found = await describe(self.connection, self.settings)
                if isinstance(found, Description) and not self._process:
                    self._check_weights(found.weights)
                elif isinstance(found, Fault) and self.settings.served and (found.retryable or found.status is None):
                    await self._check_process()
                    return found
                self._description = found if isinstance(found, Description) else Description()
                self.limits.context = self._description.context
            return self._description

    def _check_weights(self, weights: str) -> None:
        expected = self.settings.served or ""
        found = with_hash(weights, self.settings)
        # Where only one side has a hash, the files were deleted or lie on another machine.
        if found == expected or (weights and (weights == expected or expected.startswith(f"{found}#"))):
            return
        # Composing may be unable to reach the server, as from a cluster's login node, and then goes by this note.
        note_served(self.settings.url, self.settings.model, found)
        raise UserError(
            f"{self.settings.where} now serves {found or 'unnamed weights'}, and served "
            f"{expected or 'none that it named'} when the run began. "
            "Run again, so that the replies of these weights are stored apart. Finished calls are kept."
        )

    async def _check_process(self) -> None:
        if self._process:
            await asyncio.to_thread(self._process.check, _DYING_SECONDS)

    async def _post(self, pacer: Pacer, request: Request, path: str, body: dict[str, Any]) -> Any:
        """Make one attempt that a service may bill. Return the parsed answer, or a Fault."""
        if self._description is None and isinstance(fault := await self._describe(), Fault):
            return fault
        await pacer.admit(request)
        answer = await self.connection.post(path, body)
        if pacer.budget:
            pacer.settle(request, _bill(answer))
        if isinstance(answer, Fault) and answer.status in (None, 502, 503):
            self._description = None
            await self._check_process()
        return answer

    async def _complete(self, request: Request, pacer: Pacer) -> Reply | Fault:
        body, answer = await self.payloads.build(self.payloads.chat, request), None

        async def attempt() -> Reply | Fault:
            nonlocal answer
            while True:
                limit = self.limits.of(request)
                answer = await self._post(pacer, request, _CHAT, self.payloads.with_limit(body, limit))
                if not self.limits.lower(request, limit, answer):
                    return self.read(answer, request)

        outcome: Reply | Fault = await pacer.retrying(attempt)
        cuts_prompts = self.settings.cuts_prompts or mapping(answer).get("system_fingerprint") == "fp_ollama"
        if isinstance(outcome, Reply) and cuts_prompts and cut_prompts.looks_cut(request, outcome):
            longer = await self.payloads.build(self.payloads.chat, cut_prompts.lengthened(request))
            probe = await pacer.retrying(lambda: self._post(pacer, request, _CHAT, self.payloads.with_limit(longer, 1)))
            return probe if isinstance(probe, Fault) else cut_prompts.judged(outcome, read_usage(probe))
        return outcome

    def read(self, body: Any, request: Request) -> Reply | Fault:
        """Return the reply that an answer holds, with the probabilities of the request's options."""
        if isinstance(body, Fault):
            return body
        reply = read_completion(body)
        if reply and request.options and reply.stop != "refusal" and not is_cut_off_thinking(reply):
            return dataclasses.replace(reply, logprobs=option_logprobs(body, reply, request, self.settings.where))
        return self.payloads.finished(reply, request) if reply else read_fault(200, {}, body)

    def reply_of(self, outcome: Reply | Fault) -> Reply:
        """Return an outcome as a reply. Raise UserError for a fault that no other request could escape."""
        if isinstance(outcome, Reply):
            self._check_thinking(outcome)
            return _within_limit(outcome)
        error = self.connection.quotable(outcome.message)
        if outcome.fix:
            raise UserError(f"{self.settings.where} failed with {error}. {outcome.fix}. Finished calls are kept.")
        return Reply(stop=outcome.stop or ("unavailable" if outcome.retryable else "error"), error=error)

    def _check_thinking(self, reply: Reply) -> None:
        if self.settings.thinking is not False or self._thought_unasked:
            return
        if (reply.reasoning or split_thinking(reply.text)[0]).strip():
            self._thought_unasked = True
            warn(
                f"{self.settings.where} thinks although `thinking` is false. "
                "Either the model always does, or the server needs another `thinking_field`"
            )
