import pytest
from faulty_server import listing


@pytest.mark.parametrize(
    ("tokens", "answer_at"),
    [
        (["Solution", ":", " ", "2"], 3),
        (["**", "Sol", "ution", ":**", " ", "2", "."], 5),
        (["2"], 0),
        (["<think>", "1", "</think>", "\n", "Solution", ":", "2"], 6),
        (["[THINK]", "1", "[/", "THINK]", "2"], 4),
    ],
)
def test_the_probabilities_are_those_at_the_answers_place(lab, server, tokens, answer_at):
    server.script = lambda request: listing(tokens, answer_at, {"2": 0.4, " 2": 0.2, "1": 0.2, "The": 0.1})
    (row,) = lab.run(*server.role(), "prompt=choice", "subset.limit=1").predictions

    assert (row["answer"], row["probabilities"]) == ("Right", pytest.approx({"Left": 0.25, "Right": 0.75}))
    assert (server.requests[0].body["logprobs"], server.requests[0].body["top_logprobs"]) == (True, 20)


def test_an_option_that_is_not_listed_has_no_probability(lab, server):
    server.script = lambda request: listing(["2"], 0, {"2": 1.0})
    (row,) = lab.run(*server.role(), "prompt=choice", "subset.limit=1").predictions

    assert row["probabilities"] == {"Left": 0, "Right": 1}


@pytest.mark.parametrize("tokens", [["Sequence", " ", "2", " is", " odd"], ["2", "0"], ["2", " cats"]])
def test_a_reply_that_does_not_begin_with_an_option_is_unparsed(lab, server, tokens):
    server.script = lambda request: listing(tokens, None, {})
    (row,) = lab.run(*server.role(), "prompt=choice", "subset.limit=1").predictions

    assert (row["status"], row["score"], row["response"]) == ("unparsed", 0, "".join(tokens))


def test_a_server_without_logprobs_stops_the_run_at_once(lab, server, stored_replies):
    assert "returns no logprobs" in lab.fails("run", *server.role(), "prompt=choice", "runtime.concurrency=1")
    assert (len(server.requests), stored_replies()) == (1, 0)


@pytest.mark.slow
def test_what_a_server_is_known_not_to_do_fails_before_any_call(lab, server):
    assert "local reasoner" in lab.fails("run", *server.role(), "prompt=likelihood")
    assert "no logprobs" in lab.fails("run", *server.role(preset="anthropic", model="m"), "prompt=choice")
    assert not server.requests and not lab.calls()


def test_options_are_weighed_after_a_thought_that_the_server_returns_apart(lab, server):
    answer = listing(["1", " or", " 2", "?", "2"], 4, {"2": 0.75, "1": 0.25})
    answer.body["choices"][0]["message"] = {"content": "2", "reasoning": "1 or 2?"}
    cut_off = listing(["<think>", "1"], 1, {"1": 1.0})
    cut_off.body["choices"][0]["finish_reason"] = "length"
    server.script = lambda request: answer if request.item == 1 else cut_off

    rows = lab.run(*server.role(), "prompt=choice", "subset.limit=2").predictions

    assert {(row["status"], row["answer"]) for row in rows} == {("ok", "Right"), ("truncated", None)}
