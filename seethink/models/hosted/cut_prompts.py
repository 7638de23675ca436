"""Noticing that a server has cut a prompt to its context without an error, as Ollama does.

The prompt's token count shows it. A suspicious count is confirmed by a call of one token with a longer prompt, whose
count rises only if the server reads all of it.
"""

from seethink.core.messages import Message, Reply, Request
from seethink.models.hosted.faults import Fault

_SMALLEST_CONTEXT = 250
_CONTEXT_STEPS = (250, 256)  # a prompt is cut to the context or to half of it, and contexts are round numbers
_NEAR = 4  # tokens
_MOST_BYTES_A_TOKEN = 6  # of ordinary text
_PADDING = "one two three four five six seven eight "


def looks_cut(request: Request, reply: Reply) -> bool:
    """Return whether the prompt's token count is a round number, or is low for its text."""
    tokens, text = reply.prompt_tokens, request.text
    is_round = any(min(tokens % step, -tokens % step) <= _NEAR for step in _CONTEXT_STEPS)
    is_low = tokens < max(len(text.split()), len(text.encode(errors="replace")) / _MOST_BYTES_A_TOKEN)
    is_dialogue = sum(message.role != "system" for message in request.messages) > 1  # whole turns are dropped from one
    return tokens >= _SMALLEST_CONTEXT and (is_round or is_low or is_dialogue)


def lengthened(request: Request) -> Request:
    """Return the request with a few more words where a server cuts first: before the first turn."""
    messages = list(request.messages)
    first = next((index for index, message in enumerate(messages) if message.role != "system"), 0)
    messages[first] = Message(messages[first].role, (_PADDING, *messages[first].parts))
    return Request(tuple(messages), request.generation)


def judged(reply: Reply, longer: Reply) -> Reply | Fault:
    """Return the reply if the longer prompt had more tokens, and otherwise the item's error."""
    if longer.prompt_tokens > reply.prompt_tokens:
        return reply
    return Fault(
        f"the prompt is too long: the server cut it to {reply.prompt_tokens:,} tokens. "
        "Give the model a longer context, as OLLAMA_CONTEXT_LENGTH does"
    )
