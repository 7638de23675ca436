import math

import pytest
from faulty_server import completion


def listing(tokens, answer_at, alternatives):
    """A completion of these tokens. All but the answer's list "1" as likely, which must not count."""
    answer = completion("".join(tokens))
    tops = [alternatives if index == answer_at else {token: 0.5, "1": 0.5} for index, token in enumerate(tokens)]
    content = [
        {
            "token": token,
            "logprob": math.log(top[token]),
            "top_logprobs": [{"token": other, "logprob": math.log(share)} for other, share in top.items()],
        }
        for token, top in zip(tokens, tops, strict=True)
    ]
    answer.body["choices"][0]["logprobs"] = {"content": content}
    return answer


@pytest.mark.parametrize(
    ("tokens", "answer_at"),
    [
        (["Solution", ":", " ", "2"], 3),
        (["**", "Sol", "ution", ":**", " ", "2", "."], 5),
        (["2"], 0),
        (["<think>", "1", "</think>", "\n", "Solution", ":", "2"], 6),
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


def test_what_a_server_is_known_not_to_do_fails_before_any_call(lab, server):
    assert "local reasoner" in lab.fails("run", *server.role(), "prompt=likelihood")
    assert "no logprobs" in lab.fails("run", *server.role(preset="anthropic", model="m"), "prompt=choice")
    assert not server.requests and not lab.calls()
