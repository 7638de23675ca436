"""Exact log-probabilities of a request's options, through the fields that vLLM adds to the chat API."""

import dataclasses
from collections.abc import Hashable, Sequence
from typing import Any

from seethink.core.messages import Message, Reply, Request
from seethink.core.thinking import CLOSE, OPEN, split_thinking
from seethink.models.hosted.completions import first_choice, mapping, read_usage
from seethink.models.hosted.connection import Connection
from seethink.models.hosted.faults import Fault, read_fault
from seethink.models.hosted.logprobs import listed_tokens
from seethink.models.hosted.payload import prefilled_body
from seethink.models.hosted.settings import HostedSettings

_ONE_TOKEN = {"max_tokens": 1, "temperature": 0}
_MOST_CHARACTERS_A_TOKEN = 20
_SHORT_THOUGHT = 200  # characters; the loss of a shorter one cannot be told from a template's own few tokens


def _shared_length(rows: Sequence[Sequence[Hashable]]) -> int:
    differing = (index for index, column in enumerate(zip(*rows, strict=False)) if len(set(column)) > 1)
    return next(differing, min(map(len, rows)))


def _prompt_logprobs(body: Any) -> list[tuple[int, float]] | None:
    """The id and log-probability of each prompt token after the first, which has none."""
    entries = mapping(body).get("prompt_logprobs") or first_choice(body).get("prompt_logprobs")
    try:
        # An entry lists the prompt's own token first.
        own = [next(iter(entry.items())) for entry in entries[1:]]  # type: ignore[index]
        return [(int(token), float(scored["logprob"])) for token, scored in own]
    except (TypeError, ValueError, KeyError, AttributeError, StopIteration):
        return None


class ExactScorer:
    """Tokens that all options begin with are left out of the sums, which leaves the options' shares as they are."""

    def __init__(self, connection: Connection, settings: HostedSettings) -> None:
        self._connection, self._settings = connection, settings
        self._branches: dict[tuple[str, tuple[str, ...]], tuple[str, list[int]] | None] = {}

    def score(self, request: Request, thought: Reply | None) -> Reply | Fault:
        """`thought` is the model's free reply to the request. The options are weighed after its thinking."""
        thinking = (thought.reasoning or split_thinking(thought.text)[0]).strip() if thought else ""
        start = f"{OPEN}\n{thinking}\n{CLOSE}\n\n" if thinking else ""
        reply = self._by_next_token(request, start) or self._by_prompt(request, start)
        if isinstance(reply, Fault) or not thought:
            return reply
        added_tokens = reply.prompt_tokens - thought.prompt_tokens
        if len(thinking) > _SHORT_THOUGHT and added_tokens < len(thinking) / _MOST_CHARACTERS_A_TOKEN:
            return Fault(
                "a chat template that drops the thought before the options are weighed",
                fix="Use prompt.decide=generate, or set `exact_logprobs` to false",
            )
        return dataclasses.replace(
            reply,
            reasoning=thinking or None,
            prompt_tokens=reply.prompt_tokens + thought.prompt_tokens,
            completion_tokens=reply.completion_tokens + thought.completion_tokens,
        )

    def _tokens(self, prefill: str) -> list[int]:
        """Of a short chat whose reply begins so. Empty where the server has no tokenizer to ask."""
        body = prefilled_body(Request((Message("user", ("?",)),)), prefill, self._settings)
        answer = self._connection.post(f"{self._settings.base_url.rstrip('/').removesuffix('/v1')}/tokenize", body)
        tokens = mapping(answer).get("tokens")
        return tokens if isinstance(tokens, list) else []

    def _branch(self, lead: str, options: tuple[str, ...]) -> tuple[str, list[int]] | None:
        """The text after which each option is one more token, and those tokens.

        The server is asked, since a template may trim the text's end, and a token may span lead and option.
        """
        rows = [self._tokens(lead + option) for option in options]
        shared = _shared_length(rows)
        if any(len(row) != shared + 1 for row in rows):
            return None
        common = lead + options[0][: _shared_length(options)]
        prefill = next((text for text in (common.rstrip(), common) if self._tokens(text) == rows[0][:shared]), None)
        return None if prefill is None else (prefill, [row[-1] for row in rows])

    def _by_next_token(self, request: Request, start: str) -> Reply | Fault | None:
        """One call, which can use the server's prefix cache. None where that cannot be exact."""
        asked = (request.lead, request.options)
        if request.messages and asked not in self._branches:
            self._branches[asked] = self._branch(*asked)
        if not (branch := request.messages and self._branches[asked]):
            return None
        prefill, token_ids = branch
        fields = {"logprobs": True, "logprob_token_ids": token_ids, "return_tokens_as_token_ids": True} | _ONE_TOKEN
        body = self._post("/chat/completions", prefilled_body(request, start + prefill, self._settings) | fields)
        if isinstance(body, Fault):
            return body
        first = listed_tokens(mapping(first_choice(body).get("logprobs")).get("content"))[:1]
        listed = {top["token"]: top["logprob"] for token in first for top in listed_tokens(token.get("top_logprobs"))}
        logprobs = [listed.get(f"token_id:{token_id}") for token_id in token_ids]
        if None in logprobs:  # an older vLLM ignores the field
            self._branches[asked] = None
            return None
        return dataclasses.replace(read_usage(body), logprobs=logprobs)

    def _by_prompt(self, request: Request, start: str) -> Reply | Fault:
        """A call for each option, with the option as the end of the prompt."""
        scored, usages = [], []
        for option in request.options:
            text = start + request.lead + option
            if request.messages:
                path, asked = "/chat/completions", prefilled_body(request, text, self._settings)
            else:
                path, asked = "/completions", {"model": self._settings.model, "prompt": text}
            body = self._post(path, asked | {"prompt_logprobs": 0} | _ONE_TOKEN)
            if isinstance(body, Fault):
                return body
            if (tokens := _prompt_logprobs(body)) is None:
                return Fault("no `prompt_logprobs`", fix="Unless the server is vLLM, set `exact_logprobs` to false")
            scored.append(tokens)
            usages.append(read_usage(body))
        shared = _shared_length([[token for token, _ in tokens] for tokens in scored])
        return dataclasses.replace(
            usages[0],
            prompt_tokens=sum(usage.prompt_tokens for usage in usages),
            completion_tokens=sum(usage.completion_tokens for usage in usages),
            logprobs=[sum(logprob for _, logprob in tokens[shared:]) for tokens in scored],
        )

    def _post(self, path: str, body: dict[str, Any]) -> Any:
        answer = self._connection.post(path, body)
        return answer if isinstance(answer, Fault) or first_choice(answer) else read_fault(200, {}, answer)
