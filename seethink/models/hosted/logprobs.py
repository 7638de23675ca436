"""The probabilities of a request's options, from the tokens that a server lists with its reply."""

import bisect
import itertools
import math
import re
from typing import Any

from seethink.core.errors import UserError
from seethink.core.messages import Reply, Request
from seethink.core.thinking import after_thinking, answer_bounds
from seethink.models.hosted.completions import first_choice, mapping

TOP_LOGPROBS = 20  # the most that OpenAI gives
_DECORATION = re.compile(r"[\s*_`#:：(\[]+")
# "A man" and "12" begin with an option's token, and choose nothing.
_CONTINUES = re.compile(r"[A-Za-z0-9]| [a-z]")


def _bare(text: str) -> str:
    return _DECORATION.sub("", text).casefold()


def listed_tokens(value: Any) -> list[dict[str, Any]]:
    entries = map(mapping, value if isinstance(value, list) else ())
    return [
        entry
        for entry in entries
        if isinstance(entry.get("token"), str) and isinstance(entry.get("logprob"), int | float)
    ]


def _first_after_thinking(texts: list[str], reply: Reply) -> int:
    """Return the index of the answer's first token. A server may list the thought's tokens too, even unmarked."""
    whole, answer = "".join(texts), (after_thinking(reply.text) or "").strip()
    start = whole.rfind(answer) if answer in whole else (answer_bounds(whole) or (len(whole),))[0]
    return bisect.bisect_right(list(itertools.accumulate(map(len, texts))), start)


def _answer_token(tokens: list[dict[str, Any]], reply: Reply, request: Request) -> dict[str, Any] | None:
    """Return the token that chooses an option. A service cannot be made to write the lead, so it may be absent."""
    options, lead = {option.strip() for option in request.options}, _bare(request.lead)
    texts = [token["token"] for token in tokens]
    before = ""
    for index in range(_first_after_thinking(texts, reply), len(texts)):
        if before in ("", lead) and texts[index].strip() in options:
            return None if _CONTINUES.match("".join(texts[index + 1 : index + 3])) else tokens[index]
        before += _bare(texts[index])
        if not lead.startswith(before):
            break
    return None


def option_logprobs(body: Any, reply: Reply, request: Request, where: str) -> list[float | None]:
    """Return each option's log-probability. All are None if the reply does not begin with one of the options."""
    tokens = listed_tokens(mapping(first_choice(body).get("logprobs")).get("content"))
    if not any(listed_tokens(token.get("top_logprobs")) for token in tokens):
        raise UserError(f"{where} returns no logprobs, which prompt.decide=choice needs. Use prompt.decide=generate.")
    chosen = _answer_token(tokens, reply, request)
    listed = {
        entry["token"]: entry["logprob"]
        for entry in ([*listed_tokens(chosen.get("top_logprobs")), chosen] if chosen else ())
    }
    # " 1" and "1" are different tokens, and the same answer.
    masses = (
        math.fsum(math.exp(min(logprob, 0)) for token, logprob in listed.items() if token.strip() == option.strip())
        for option in request.options
    )
    return [math.log(mass) if mass > 0 else None for mass in masses]
