"""The adapter for the output of an OpenAI or Anthropic batch, whose `custom_id` must be the item's id."""

from collections.abc import Iterable
from typing import Any

from seethink.benchmarks.protocol import Response
from seethink.files.tables import Row
from seethink.importers.answers import Answer, AnswerSet

_CUT_OFF = ("length", "max_tokens", "max_output_tokens", "model_context_window_exceeded")
_FILTERED = ("content_filter", "refusal")


def _record(holder: Any, key: str) -> dict[str, Any]:
    return holder[key] if isinstance(holder, dict) and isinstance(holder.get(key), dict) else {}


def _records(holder: dict[str, Any], key: str) -> list[dict[str, Any]]:
    held = holder.get(key)
    return [entry for entry in held if isinstance(entry, dict)] if isinstance(held, list) else []


def _body(row: Row) -> dict[str, Any]:
    return _record(_record(row, "response"), "body") or _record(_record(row, "result"), "message")


def is_result(row: Row) -> bool:
    """Return whether a row is one of a batch's results."""
    return "custom_id" in row and any(_record(row, key) for key in ("response", "result", "error"))


def _response(body: dict[str, Any]) -> Response:
    """Return the reply in a chat completion, a response of the Responses API, or a message of Anthropic's."""
    choice = next(iter(_records(body, "choices")), {})
    outputs = [output for output in _records(body, "output") if output.get("type") == "message"]
    message = _record(choice, "message") or next(reversed(outputs), body)
    ending = choice.get("finish_reason") or body.get("stop_reason") or _record(body, "incomplete_details").get("reason")
    if body.get("error") or not (ending or message.get("content")):
        return Response(str(_record(body, "error").get("message", "")), "error")
    parts = _records(message, "content")
    if ending in _FILTERED or any(part.get("refusal") for part in (message, *parts)):
        return Response(str(message.get("refusal") or ""), "refused")
    text = message["content"] if isinstance(message.get("content"), str) else ""
    return Response(text or "".join(str(part.get("text", "")) for part in parts), cut_off=ending in _CUT_OFF)


def read_output(rows: Iterable[tuple[int, Row]]) -> list[AnswerSet]:
    """Return a batch's replies as one set of answers."""
    answers, ids, models = [], [], set()
    for number, row in rows:
        answers.append(Answer(number, _response(body := _body(row))))
        ids.append(str(row.get("custom_id", "")))
        models.add(str(body.get("model", "")))
    model = " + ".join(sorted(filter(None, models)))
    return [AnswerSet(answers, {"custom_id": ids}, {"reasoner": model} if model else {})]
