"""Exact log-probabilities of a request's options, from servers that can continue a reply: vLLM and llama.cpp."""

import dataclasses
from collections.abc import Awaitable, Callable, Hashable, Sequence
from typing import Any

from seethink.core.messages import Message, Reply, Request
from seethink.models.hosted.completions import first_choice, mapping, read_completion, read_usage
from seethink.models.hosted.connection import Connection
from seethink.models.hosted.faults import Fault, read_fault
from seethink.models.hosted.logprobs import listed_tokens, option_logprobs
from seethink.models.hosted.payload import Body, Payloads, thinking_of

Post = Callable[[str, Body], Awaitable[Any]]

_CHAT = "/chat/completions"
_ONE_TOKEN = {"max_tokens": 1, "temperature": 0}
_LISTED_BY_LLAMA_CPP = (100, 20_000)  # it cannot be asked for given tokens, so the list grows until it holds them all
_VLLM_ONLY = ("add_generation_prompt", "continue_final_message")
_PASSING = (None, 429, 503)  # after these, a server may yet have a tokenizer to ask
_PROBE = "some words"
_TOKENS_BEFORE_AN_OPTION = 4
_MOST_CHARACTERS_A_TOKEN = 20
_SHORT_THOUGHT = 200  # characters; the loss of a shorter one cannot be told from a template's own few tokens


def _shared_length(rows: Sequence[Sequence[Hashable]]) -> int:
    differing = (index for index, column in enumerate(zip(*rows, strict=False)) if len(set(column)) > 1)
    return next(differing, min(map(len, rows)))


def _prompt_logprobs(body: Any) -> list[tuple[int, float]] | None:
    """Return the id and log-probability of each prompt token after the first, which has none."""
    entries = mapping(body).get("prompt_logprobs") or first_choice(body).get("prompt_logprobs")
    try:
        # An entry lists the prompt's own token first.
        own = [next(iter(entry.items())) for entry in entries[1:]]  # type: ignore[index]
        return [(int(token), float(scored["logprob"])) for token, scored in own]
    except (TypeError, ValueError, KeyError, AttributeError, StopIteration):
        return None


async def _completion(post: Post, path: str, body: Body) -> Any:
    answer = await post(path, body)
    return answer if isinstance(answer, Fault) or first_choice(answer) else read_fault(200, {}, answer)


def _listed_by_id(body: Any, token_ids: list[int]) -> list[float | None]:
    """Return the log-probabilities of these tokens as the reply's first. The two servers write an id differently."""
    first = listed_tokens(mapping(first_choice(body).get("logprobs")).get("content"))[:1]
    tops = [top for token in first for top in listed_tokens(token.get("top_logprobs"))]
    listed = {f"token_id:{top['id']}" if "id" in top else top["token"]: top["logprob"] for top in tops}
    return [listed.get(f"token_id:{token_id}") for token_id in token_ids]


class ExactScorer:
    """Weighs options. It leaves out the tokens that all of them begin with, which changes no option's share."""

    def __init__(self, connection: Connection, payloads: Payloads) -> None:
        self._connection, self._payloads = connection, payloads
        self._branches: dict[tuple[str, tuple[str, ...]], tuple[str, list[int]] | None] = {}
        self._known_gap: str | None = None

    async def score(self, request: Request, thought: Reply | None, post: Post, is_llama_cpp: bool) -> Reply | Fault:
        """Weigh the options. If `thought` is the model's free reply to the request, they follow its thinking."""
        if is_llama_cpp and not thought and not (request.lead or request.options[0])[:1].isspace():
            if isinstance(gap := await self._gap(), Fault):
                return gap
            request = dataclasses.replace(request, lead=gap + request.lead)
        asked = (request.lead, request.options)
        if request.messages and asked not in self._branches:
            if isinstance(found := await self._branch(*asked, is_llama_cpp), Fault):
                return found
            self._branches[asked] = found
        branch = self._branches[asked] if request.messages else None
        if is_llama_cpp:
            reply = await self._on_llama_cpp(request, thought, post, branch)
        else:
            by_next_token = branch and await self._by_next_token(request, thought, post, branch)
            reply = by_next_token or await self._by_prompt(request, thought, post)
        if isinstance(reply, Fault) or not thought:
            return reply
        thinking, added_tokens = thinking_of(thought), reply.prompt_tokens - thought.prompt_tokens
        if len(thinking) > _SHORT_THOUGHT and added_tokens < len(thinking) / _MOST_CHARACTERS_A_TOKEN:
            return Fault(
                "a chat template that drops the thought before the options are weighed",
                fix="Use prompt.decide=generate, or set `thinking` to false",
            )
        return dataclasses.replace(
            reply,
            reasoning=thinking or None,
            prompt_tokens=reply.prompt_tokens + thought.prompt_tokens,
            completion_tokens=reply.completion_tokens + thought.completion_tokens,
        )

    async def _gap(self) -> str | Fault:
        """Return the space that the chat template writes before a reply, which llama.cpp leaves out of a prefill."""
        if self._known_gap is None:
            question, answer = {"role": "user", "content": "?"}, {"role": "assistant", "content": _PROBE}
            starts = []
            for messages in ([question, answer], [question, answer, question]):
                rendered = await self._connection.post("../apply-template", self._for_llama_cpp({"messages": messages}))
                if isinstance(rendered, Fault) and rendered.status in _PASSING:
                    return rendered
                starts.append(str(mapping(rendered).get("prompt")).partition(_PROBE)[0])
            gap = starts[1].removeprefix(starts[0])
            self._known_gap = gap if gap.isspace() else ""
        return self._known_gap

    async def _tokens(self, request: Request, prefill: str, is_llama_cpp: bool) -> list[int] | Fault:
        """Return the tokens of a chat whose reply begins so, or none if the server has no tokenizer to ask."""
        body = self._payloads.prefilled(request, prefill)
        if is_llama_cpp:
            rendered = await self._connection.post("../apply-template", self._for_llama_cpp(body))
            body = {"content": mapping(rendered).get("prompt"), "parse_special": True}
        answer = await self._connection.post("../tokenize", body)
        if isinstance(answer, Fault) and answer.status in _PASSING:
            return answer
        tokens = mapping(answer).get("tokens")
        return tokens if isinstance(tokens, list) else []

    async def _branch(
        self, lead: str, options: tuple[str, ...], is_llama_cpp: bool
    ) -> tuple[str, list[int]] | Fault | None:
        """Return the text after which each option is one more token, and those tokens.

        The server is asked, since a template may trim the text's end, and a token may span lead and option.
        """
        request = Request((Message("user", ("?",)),), lead=lead, options=options)
        common = lead + options[0][: _shared_length(options)]
        tokens: dict[str, list[int]] = {}
        for text in {common.rstrip(), common, *(lead + option for option in options)}:
            if isinstance(found := await self._tokens(request, text, is_llama_cpp), Fault):
                return found
            tokens[text] = found
        rows = [tokens[lead + option] for option in options]
        shared = _shared_length(rows)
        if any(len(row) != shared + 1 for row in rows):
            return None
        prefill = next((text for text in (common.rstrip(), common) if tokens[text] == rows[0][:shared]), None)
        return None if prefill is None else (prefill, [row[-1] for row in rows])

    async def _prefilled(self, request: Request, text: str, thought: Reply | None) -> Body:
        return await self._payloads.build(self._payloads.prefilled, request, text, thought) | _ONE_TOKEN

    async def _by_next_token(
        self, request: Request, thought: Reply | None, post: Post, branch: tuple[str, list[int]]
    ) -> Reply | Fault | None:
        """Weigh the options in one call, which can use vLLM's prefix cache. Return None if it is too old for that."""
        prefill, token_ids = branch
        fields = {"logprobs": True, "logprob_token_ids": token_ids, "return_tokens_as_token_ids": True}
        body = await _completion(post, _CHAT, await self._prefilled(request, prefill, thought) | fields)
        if isinstance(body, Fault):
            return body
        if None in (logprobs := _listed_by_id(body, token_ids)):
            self._branches[request.lead, request.options] = None
            return None
        return dataclasses.replace(read_usage(body), logprobs=logprobs)

    async def _by_prompt(self, request: Request, thought: Reply | None, post: Post) -> Reply | Fault:
        """Weigh the options on vLLM in a call for each, with the option as the end of the prompt."""
        scored, usages = [], []
        for option in request.options:
            if request.messages:
                path, asked = _CHAT, await self._prefilled(request, request.lead + option, thought)
            else:
                path, asked = "/completions", {"model": self._payloads.settings.model, "prompt": request.lead + option}
            body = await _completion(post, path, asked | {"prompt_logprobs": 0} | _ONE_TOKEN)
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

    @staticmethod
    def _for_llama_cpp(body: Body) -> Body:
        """Return a prefilled body in llama.cpp's form. It continues a final assistant message if thinking is off."""
        body = {key: value for key, value in body.items() if key not in _VLLM_ONLY}
        if not body["messages"][-1]["content"]:  # after an empty message it would leave out the assistant's header
            body["messages"] = body["messages"][:-1]
        return body | {"chat_template_kwargs": body.get("chat_template_kwargs", {}) | {"enable_thinking": False}}

    async def _on_llama_cpp(
        self, request: Request, thought: Reply | None, post: Post, branch: tuple[str, list[int]] | None
    ) -> Reply | Fault:
        """Weigh the options by the tokens that llama.cpp lists after the start of the reply."""
        if not request.messages:
            return Fault("a request for a text's likelihood", fix="llama.cpp cannot give one. Use prompt.decide=choice")
        asked = self._for_llama_cpp(await self._prefilled(request, branch[0] if branch else request.lead, thought))
        for listed in _LISTED_BY_LLAMA_CPP:
            room = {} if branch else {"max_tokens": _TOKENS_BEFORE_AN_OPTION}
            body = await _completion(post, _CHAT, asked | {"logprobs": True, "top_logprobs": listed} | room)
            if isinstance(body, Fault):
                return body
            if not branch:  # the options are not single tokens, so they are looked for in the reply, as on any server
                reply = read_completion(body) or Reply()
                return dataclasses.replace(reply, logprobs=option_logprobs(body, reply, request, "llama.cpp"))
            if None not in (logprobs := _listed_by_id(body, branch[1])):
                break
        return dataclasses.replace(read_usage(body), logprobs=logprobs)
