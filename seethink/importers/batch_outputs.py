"""The files that OpenAI's and Anthropic's batch endpoints return, with each item's id as its `custom_id`."""

from collections.abc import Sequence
from typing import Any

from seethink.benchmarks.protocol import Response
from seethink.files.tables import Row
from seethink.importers.answers import Answer, AnswerSet

_CUT_OFF = ("length", "max_tokens", "max_output_tokens")
_FILTERED = ("content_filter", "refusal")


def _record(holder: Any, key: str) -> dict[str, Any]:
    return holder[key] if isinstance(holder, dict) and isinstance(holder.get(key), dict) else {}


def _records(holder: dict[str, Any], key: str) -> list[dict[str, Any]]:
    held = holder.get(key)
    return [entry for entry in held if isinstance(entry, dict)] if isinstance(held, list) else []


def _body(row: Row) -> dict[str, Any]:
    return _record(_record(row, "response"), "body") or _record(_record(row, "result"), "message")


def is_output(rows: Sequence[tuple[int, Row]]) -> bool:
    return all("custom_id" in row for _, row in rows) and any(_body(row) for _, row in rows)


def _response(body: dict[str, Any]) -> Response:
    """Of a chat completion, a response of the Responses API, or a message of Anthropic's."""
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


def read_output(rows: Sequence[tuple[int, Row]]) -> list[AnswerSet]:
    models = sorted({str(model) for _, row in rows if (model := _body(row).get("model"))})
    return [
        AnswerSet(
            [Answer(number, _response(_body(row))) for number, row in rows],
            {"custom_id": [str(row["custom_id"]) for _, row in rows]},
            {"reasoner": " + ".join(models)} if models else {},
        )
    ]
