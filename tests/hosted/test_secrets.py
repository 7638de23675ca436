import json

import pytest
from batch_service import BatchService
from faulty_server import Answer, completion, failure

KEY = "sk-test-0123456789abcdefghij"


def files_with(folder, secret):
    return [path for path in folder.rglob("*") if path.is_file() and secret.encode() in path.read_bytes()]


@pytest.mark.parametrize("variable", [None, "OTHER_KEY"])
def test_openai_variables_never_reach_another_server(ask, server, monkeypatch, variable):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private\nAuthorization: Bearer private")
    monkeypatch.setenv("OTHER_KEY", KEY + "\n")

    ask(api_key_env=variable)

    (request,) = server.requests
    assert "private" not in str(request.headers)
    assert request.headers.get("authorization") == (variable and f"Bearer {KEY}")


@pytest.mark.slow
def test_a_key_that_the_server_echoes_reaches_no_file_and_no_message(lab, server, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    echoes = [
        completion(f"you sent {KEY}", reasoning=KEY, model=KEY),
        failure(400, "x" * 475 + KEY),
        Answer(f"<p>{KEY}</p>".encode()),
    ]
    server.script = lambda request: echoes[request.item - 1]

    run = lab.run(*server.role(api_key_env="MY_KEY", accept_errors=1), "subset.limit=3")

    assert "you sent [key]" in [row["response"] for row in run.predictions]
    assert files_with(lab.root, KEY[:10]) == [] and KEY[:10] not in lab.out + lab.err

    server.script = lambda request: failure(401, f"bad key {KEY}, also known as sk-test-01******ghij")
    assert "bad key [key], also known as [key]." in lab.fails("run", *server.role(api_key_env="MY_KEY"))


@pytest.mark.parametrize("batch", [False, True])
def test_every_known_secret_that_a_server_echoes_is_redacted(ask, server, monkeypatch, tmp_path, batch):
    monkeypatch.setenv("PROXY_USER", own := 'pa"ss-01234')
    monkeypatch.setenv("ANOTHER_API_KEY", KEY)
    echoes = [completion(f"{own} {KEY}", reasoning=json.dumps(own), model=own), failure(400, "x" * 483 + own)]
    server.route = service = BatchService()
    server.script = service.script = lambda *request: echoes.pop()

    replies = ask(2, batch=batch, extra_body={"user": "${oc.env:PROXY_USER}"})

    assert "[key] [key]" in [reply.text for reply in replies] and 'pa"' not in str(replies)
    assert files_with(tmp_path, "ss-01234") == files_with(tmp_path, KEY) == []


def test_a_stand_in_key_leaves_answers_alone(ask, monkeypatch):
    monkeypatch.setenv("MY_KEY", "1")

    assert ask(api_key_env="MY_KEY")[0].text == "Solution: 1"


@pytest.mark.parametrize("where", ["user", "query", "api_key_env"])
def test_a_key_in_the_config_is_refused_in_compose_and_not_repeated(lab, server, where):
    settings = {
        "user": {"base_url": server.url.replace("//", f"//me:{KEY}@")},
        "query": {"base_url": f"'{server.url}?key={KEY}'"},
        "api_key_env": {"api_key_env": KEY},
    }[where]

    message = lab.fails("run", *server.role(**settings))

    assert "reasoner.api_key_env" in message and KEY not in message + lab.err
    assert (lab.calls(), server.requests, files_with(lab.root, KEY)) == ([], [], [])


@pytest.mark.parametrize(("key", "said"), [("", "MY_KEY is not set"), (f"{KEY}\n{KEY}", "characters that no key has")])
def test_a_missing_or_malformed_key_sends_nothing(lab, server, monkeypatch, key, said):
    monkeypatch.setenv("MY_KEY", key)

    message = lab.fails("run", *server.role(api_key_env="MY_KEY"), "subset.limit=1")

    assert said in message and KEY not in message
    assert server.requests == []
    assert lab.err.startswith("note: MY_KEY is not set") == (not key)


def test_stored_replies_need_no_key(ask, server, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    first = ask(2, api_key_env="MY_KEY")
    monkeypatch.delenv("MY_KEY")

    assert (ask(2, api_key_env="MY_KEY"), len(server.requests)) == (first, 2)
