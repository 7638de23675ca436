"""A batch's output keeps what became of each request."""

import json


def chat(content, finish_reason="stop", **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish_reason}
    return {"response": {"status_code": 200, "body": {"model": "m", "choices": [choice]}}, "error": None}


def responses(text, **body):
    output = [{"type": "reasoning"}, {"type": "message", "content": [{"type": "output_text", "text": text}]}]
    return {"response": {"body": {"output": output, "error": None, **body}}}


def anthropic(text, stop_reason="end_turn"):
    content = [{"type": "thinking", "thinking": "cat"}, {"type": "text", "text": text}]
    return {"result": {"type": "succeeded", "message": {"content": content, "stop_reason": stop_reason}}}


REQUESTS = [
    *((reply, "ok") for reply in (chat("dog"), responses("dog"), anthropic("dog"))),
    (chat("dog", "length"), "truncated"),
    (responses("dog", incomplete_details={"reason": "max_output_tokens"}), "truncated"),
    (anthropic("dog", "max_tokens"), "truncated"),
    (anthropic("dog", "model_context_window_exceeded"), "truncated"),
    (chat(None, refusal="No."), "refused"),
    ({"response": {"status_code": 400, "body": {"error": {"message": "Too large."}}}}, "error"),
    ({"response": None, "error": {"code": "batch_expired"}}, "error"),
    ({"result": {"type": "expired"}}, "error"),
]


def test_each_request_keeps_its_status(marks):
    questions = "id,question,answer" + "".join(f"\n{number},Which?,dog" for number in range(len(REQUESTS)))
    rows = [{"id": "batch_req", "custom_id": str(number)} | row for number, (row, _) in enumerate(REQUESTS)]

    verdicts = marks("\n".join(map(json.dumps, reversed(rows))), questions, "batch.jsonl").values()

    assert [(verdict.status, verdict.score) for verdict in verdicts] == [(own, own == "ok") for _, own in REQUESTS]
