import base64
import hashlib
import io
import random

import pytest
from faulty_server import FaultyServer, completion
from PIL import Image

from seethink.config.catalogue import Catalogue
from seethink.config.experiment import compose_unpinned
from seethink.config.overrides import read_overrides
from seethink.core.errors import UserError
from seethink.core.messages import Generation, Message, PictureFile, Request
from seethink.core.workspace import Workspace
from seethink.models import registry
from seethink.models.hosted import payload
from seethink.models.hosted.settings import HostedSettings

PAYLOADS = payload.Payloads(HostedSettings(model="m"))
GREEDY, ROOMY = {"max_tokens": 32, "temperature": 0}, 32 + 16384
PRESETS = {
    "openai_compatible": (None, GREEDY),
    "vllm": (None, GREEDY),
    "llama_cpp": (None, GREEDY),
    "ollama": (None, GREEDY),
    "anthropic": ("ANTHROPIC_API_KEY", GREEDY),
    "anthropic_reasoning": ("ANTHROPIC_API_KEY", {"max_tokens": ROOMY}),
    "openrouter": ("OPENROUTER_API_KEY", GREEDY | {"provider": {"require_parameters": True}}),
    "azure": ("AZURE_OPENAI_API_KEY", {"max_completion_tokens": 32, "temperature": 0}),
    "azure_reasoning": ("AZURE_OPENAI_API_KEY", {"max_completion_tokens": ROOMY}),
    "gemini": ("GEMINI_API_KEY", {"max_tokens": ROOMY, "temperature": 0}),
    "openai": ("OPENAI_API_KEY", {"max_completion_tokens": 32, "temperature": 0}),
    "openai_reasoning": ("OPENAI_API_KEY", {"max_completion_tokens": ROOMY}),
    "gpt_4_turbo": (
        "OPENAI_API_KEY",
        {"model": "gpt-4-turbo-2024-04-09", "max_completion_tokens": 32, "temperature": 0},
    ),
    "o3_mini": (
        "OPENAI_API_KEY",
        {"model": "o3-mini-2025-01-31", "max_completion_tokens": ROOMY, "reasoning_effort": "low"},
    ),
    "gemini_1_5_pro": ("GEMINI_API_KEY", {"model": "gemini-1.5-pro-002", "max_tokens": 32}),
    "gemini_1_5_flash": ("GEMINI_API_KEY", {"model": "gemini-1.5-flash-002", "max_tokens": 32}),
}


@pytest.fixture(scope="module")
def catalogue(new_workspace):
    return Catalogue(Workspace(new_workspace))


@pytest.fixture
def send(server, new_workspace, catalogue):
    """Composes a reasoner, asks it one question, and returns what the server received."""

    def send(*overrides, **settings):
        workspace = Workspace(new_workspace)
        asked = read_overrides(workspace, [*server.role(**{"max_new_tokens": 32} | settings), *overrides])
        experiment, runtime = compose_unpinned(workspace, catalogue, asked)
        config = experiment.reasoner
        room = config.settings["thinking_tokens"] or 8192 * bool(config.settings["thinking"])
        backend = registry.build(config.model_copy(update={"thinking_tokens": room}), runtime)
        list(backend.generate([Request((Message("user", ("Hello",)),), config.generation)]))
        return server.requests[-1]

    return send


def settings_sent(request):
    return {key: value for key, value in request.body.items() if key != "messages"}


def decoded(part):
    kind, _, content = part["image_url"]["url"].removeprefix("data:").partition(";base64,")
    image = Image.open(io.BytesIO(base64.b64decode(content)))
    assert kind == image.get_format_mimetype()
    return image


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_sends_its_own_key_and_only_what_it_sets(send, monkeypatch, preset):
    variable, expected = PRESETS[preset]
    for name in {name for name, _ in PRESETS.values() if name}:
        monkeypatch.setenv(name, f"value-of-{name}")
    model = {} if "model" in expected else {"model": "m"}

    request = send(preset=preset, **model)

    assert (request.path, request.headers["content-type"]) == ("/v1/chat/completions", "application/json")
    assert settings_sent(request) == model | expected
    assert request.headers.get("authorization") == (variable and f"Bearer value-of-{variable}")
    assert all(isinstance(message["content"], str) for message in request.body["messages"])


def test_draws_of_one_prompt_are_sent_different_seeds():
    requests = [Request((), Generation(seed=seed), draw=draw) for seed in (1, 2) for draw in ("", "a", "b")]

    seeds = [PAYLOADS.chat(request)["seed"] for request in requests]

    assert (seeds[0], seeds[3], len(set(seeds))) == (1, 2, 6)


def test_every_setting_reaches_the_server(send):
    sampling = {"temperature": 0.5, "top_p": 0.9, "top_k": 5, "repetition_penalty": 1.1, "seed": 0}
    settings = sampling | {"max_new_tokens": 7, "thinking_tokens": 100, "reasoning_effort": "none"}

    request = send("reasoner.extra_body.chat_template_kwargs.enable_thinking=false", **settings)

    assert settings_sent(request) == sampling | {
        "model": "m",
        "max_tokens": 107,
        "reasoning_effort": "none",
        "chat_template_kwargs": {"enable_thinking": False},
    }


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"model": "null"}, "reasoner.model is not set"),
        ({"base_url": "null"}, "reasoner.base_url is not set"),
        ({"base_url": "127.0.0.1/v1"}, "not the root of an API"),
        ({"base_url": "http://127.0.0.1:port/v1"}, "not the root of an API"),
        ({"base_url": "'http://127.0.0.1/openai/deployments/m?api-version=2024-10-21'"}, "/openai/v1"),
        ({"thinking": "false", "reasoning_effort": "low"}, "contradict"),
        ({"serve": "[server]"}, "must pass the port"),
        ({"retries": -1}, "reasoner.retries"),
        ({"extra_body.stream": "true"}, "cannot work"),
        ({"extra_body.temperature": 1}, "own settings"),
        ({"preset": "anthropic", "model": "m", "api_key_env": "null", "reasoning_effort": "low"}, "`reasoning_effort`"),
        ({"preset": "gemini", "model": "m", "api_key_env": "null", "seed": 1, "temperature": 1}, "vary `attempt`"),
    ],
)
def test_settings_that_cannot_work_are_refused_before_any_request(send, server, settings, said):
    with pytest.raises(UserError, match=said):
        send(**settings)
    assert server.requests == []


@pytest.mark.parametrize(
    ("preset", "model", "thinking", "sent"),
    [
        ("anthropic", "claude-3-5-haiku-20241022", "null", {"temperature": 0}),
        ("anthropic", "claude-opus-4-20250514", "false", {"temperature": 0, "thinking": {"type": "disabled"}}),
        ("anthropic", "claude-sonnet-4-6", "true", {"thinking": {"type": "enabled", "budget_tokens": 8192}}),
        ("anthropic", "claude-opus-4-7", "null", {}),
        ("anthropic", "claude-opus-5", "true", {"thinking": {"type": "adaptive"}}),
        ("anthropic_reasoning", "claude-opus-4-8", "true", {"thinking": {"type": "adaptive"}}),
        ("anthropic_reasoning", "claude-haiku-4-5", "true", {"thinking": {"type": "enabled", "budget_tokens": 16384}}),
    ],
)
def test_anthropics_models_get_only_what_they_accept(send, preset, model, thinking, sent):
    body = send(preset=preset, model=model, thinking=thinking, api_key_env="null").body

    assert {key: body[key] for key in ("temperature", "thinking") if key in body} == sent


def test_the_store_misses_on_what_can_change_a_reply_and_hits_on_the_rest(ask, server, monkeypatch):
    def is_asked(at=server, **settings):
        before = len(at.requests)
        ask(**{"base_url": at.url} | settings)
        return len(at.requests) > before

    monkeypatch.setenv("SOME_KEY", "some-key-123")
    assert is_asked()
    assert not is_asked(
        concurrency=2,
        base_url=server.url + "/",
        api_key_env="SOME_KEY",
        timeout=99,
        retries=1,
        requests_per_minute=5,
        give_up_after=3,
        unsupported=["seed"],
        extra_body={},
        stop_after="answer",
        thinking_field="reasoning",
        max_concurrency=9,
        price_input=1,
        price_output=2,
    )
    changes = {
        "model": "other",
        "thinking": False,
        "max_picture_side": 64,
        "reasoning_effort": "low",
        "token_limit_key": "max_completion_tokens",
        "extra_body": {"min_p": 0},
    }
    assert [key for key, value in changes.items() if not is_asked(**{key: value})] == []
    with FaultyServer() as other:
        assert is_asked(at=other)


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
def test_thinking_is_kept_apart_from_the_answer(ask, server, field):
    server.script = lambda request: completion([{"type": "text", "text": "2"}], **{field: "也许 Solution: 1"})

    (reply,) = ask()

    assert (reply.text, reply.reasoning) == ("2", "也许 Solution: 1")


@pytest.mark.slow
def test_a_reasoner_is_sent_the_same_pictures_in_the_same_order_as_a_local_one(lab, server):
    lab.run("modality=image", "subset.limit=1")
    (local,) = lab.calls()
    files = {hashlib.sha256(path.read_bytes()).hexdigest(): path for path in lab.root.glob("data/sample/*/*/*")}

    lab.run(*server.role(), "modality=image", "subset.limit=1")

    parts = server.requests[0].body["messages"][-1]["content"]
    assert [decoded(part).tobytes() for part in parts if part["type"] == "image_url"] == [
        PictureFile(sha256, files[sha256], "").open().tobytes() for sha256 in local["pictures"]
    ]


def rotation():
    exif = Image.Exif()
    exif[0x0112] = 6
    return exif


@pytest.mark.parametrize(
    ("mode", "saved", "sent", "size", "colour"),
    [
        ("RGB", {"format": "JPEG"}, "JPEG", (4, 2), 0),
        ("RGB", {"format": "JPEG", "exif": rotation()}, "PNG", (2, 4), 0),
        ("CMYK", {"format": "JPEG"}, "PNG", (4, 2), 255),
        ("RGBA", {"format": "PNG"}, "PNG", (4, 2), 255),
        ("L", {"format": "TIFF"}, "PNG", (4, 2), 0),
    ],
)
def test_a_picture_goes_upright_in_rgb_on_white_with_its_true_type(tmp_path, mode, saved, sent, size, colour):
    path = tmp_path / "misnamed.gif"
    Image.new(mode, (4, 2)).save(path, **saved)
    request = Request((Message("user", (" ", PictureFile("hash", path, path.name), "What is it?")),))

    picture, text = PAYLOADS.chat(request)["messages"][0]["content"]

    image = decoded(picture)
    assert (image.format, image.mode, image.size, image.getpixel((0, 0))) == (sent, "RGB", size, (colour,) * 3)
    assert text == {"type": "text", "text": "What is it?"}


@pytest.mark.parametrize(
    ("saved", "side", "size"),
    [
        ({"format": "JPEG", "exif": rotation()}, None, (400, 600)),
        ({"format": "JPEG", "icc_profile": b"profile", "quality": 60}, None, (600, 400)),
        ({"format": "MPO", "save_all": True, "append_images": [Image.new("RGB", (8, 8))]}, None, (600, 400)),
        ({"format": "WEBP", "quality": 90}, None, (600, 400)),
        ({"format": "JPEG"}, 450, (450, 300)),
    ],
)
def test_a_photograph_goes_at_about_its_own_size(tmp_path, saved, side, size):
    path = tmp_path / "photograph"
    Image.frombytes("RGB", (150, 100), random.Random(0).randbytes(45_000)).resize((600, 400)).save(path, **saved)

    url = payload.data_url(PictureFile("hash", path, path.name), side)

    image = decoded({"image_url": {"url": url}})
    assert (image.format, image.size, dict(image.getexif())) == ("JPEG", size, {})
    assert len(url) * 3 / 4 < 1.5 * path.stat().st_size


def test_a_high_concurrency_waits_for_a_first_answer(ask, server):
    server.script = lambda request: completion(None, "length")

    with pytest.raises(UserError, match=r"reasoner\.thinking_tokens"):
        ask(200, concurrency=200)
    assert len(server.requests) < 24 + 32


@pytest.mark.slow
def test_the_concurrency_is_reached_and_never_passed_and_pictures_wait_their_turn(lab, server, monkeypatch):
    encoded, encoded_when_full, encode = [], [], payload.data_url
    monkeypatch.setattr(payload, "data_url", lambda picture, *_, **__: encoded.append(picture) or encode(picture, None))

    def script(request):
        if request.number == 32:
            encoded_when_full.append(len(encoded))
        # All but one stay open to the end, so the rest must pass through the one free place.
        server.await_requests(48 if request.number <= 31 else 32)
        return completion("a drawing")

    server.script = script
    lab.run(*server.role("captioner"), "runtime.concurrency=32")

    assert (server.most_in_flight, encoded_when_full, len(server.requests)) == (32, [32], 48)


def test_the_rate_limit_spaces_requests(ask, waits):
    ask(4, requests_per_minute=0.1)

    assert sorted(waits) == pytest.approx([600, 1200, 1800], abs=60)
