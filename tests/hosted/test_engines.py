"""Local presets on an engine: a real llama.cpp, and the command and the requests that vLLM gets."""

import itertools
import json
import math
import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from local_models import (
    TEXTS,
    blotches,
    built,
    composed,
    edit_json,
    load,
    picture_file,
    request,
    scoring,
    texts,
    together,
)

from seethink.core.errors import UserError
from seethink.core.messages import Reply
from seethink.models import registry
from seethink.models.engines.settings import EngineSettings

pytestmark = pytest.mark.slow

IN_FLOAT32 = "[-t,1,-ctk,f32,-ctv,f32,--flash-attn,'off']"  # by default llama.cpp's cache is in float16


@pytest.fixture(scope="module")
def llama_server():
    given = os.environ.get("SEETHINK_LLAMA_SERVER", "llama-server")
    return shutil.which(given) or pytest.skip("needs llama.cpp: put llama-server on PATH, or set SEETHINK_LLAMA_SERVER")


@pytest.fixture(scope="module")
def checkpoints(tmp_path_factory):
    from gguf_files import write_gguf
    from tiny_checkpoints import save_checkpoint

    root = tmp_path_factory.mktemp("engines")
    for architecture in ("llama", "llava"):
        save_checkpoint(architecture, root / architecture)
    write_gguf(root / "llama", root / "llama.gguf")
    return root


def shares(reply):
    weights = [math.exp(value) for value in reply.logprobs]
    return [weight / sum(weights) for weight in weights]


def test_llama_cpp_gives_a_local_models_replies_and_probabilities(lab, checkpoints, llama_server):
    asked = [request(text) for text in TEXTS] + [request(TEXTS[1], repetition_penalty=1.5)]
    asked += [scoring(text, lead="Solution:", options=[" 1", " 2"]) for text in TEXTS]
    asked += [scoring(TEXTS[2], options="AB")]
    local = together(load("reasoner", "transformers", model=checkpoints / "llama"), asked)
    settings = {"model": checkpoints / "llama.gguf", "engine_program": llama_server}

    with closing(load("reasoner", "transformers", engine_args=IN_FLOAT32, **settings)) as backend:
        served = together(backend, asked)
        (stopped,) = together(backend, [request(TEXTS[0], stop_after="..")])
        (too_long,) = together(backend, [request("word " * 500)])

    assert texts(served[:5]) == texts(local[:5]) and len(set(texts(local[:5]))) > 2
    assert [reply.prompt_tokens for reply in served[:5]] == [reply.prompt_tokens for reply in local[:5]]
    assert [shares(reply) for reply in served[5:]] == [pytest.approx(shares(reply), abs=0.001) for reply in local[5:]]
    assert (stopped.text, too_long.stop) == (local[0].text[:2], "error")


def test_llama_cpp_weighs_options_that_begin_the_reply(lab, checkpoints, llama_server):
    from gguf_files import write_gguf

    folder, asked = shutil.copytree(checkpoints / "llama", lab.root / "no_space"), [scoring("Which?", options="AB")]
    turns = "{% for message in messages %}{{ message.role }}:{{ message.content }}</s>{% endfor %}"
    (folder / "chat_template.jinja").write_text(turns + "{% if add_generation_prompt %}assistant:{% endif %}")
    settings = {"model": write_gguf(folder, lab.root / "no_space.gguf"), "engine_program": llama_server}

    with closing(load("reasoner", "transformers", engine_args=IN_FLOAT32, **settings)) as backend:
        (served,) = together(backend, asked)

    assert shares(served) == pytest.approx(shares(together(built(folder), asked)[0]), abs=0.001)


def test_a_run_on_llama_cpp_weighs_flips_and_is_repeated_without_the_engine(lab, checkpoints, llama_server):
    model = ("reasoner=transformers", f"reasoner.model={checkpoints / 'llama.gguf'}", "reasoner.engine_args=[-t,1]")
    overrides = (*model, "prompt=choice", "subset.limit=3")

    run = lab.run(*overrides, f"reasoner.engine_program={llama_server}")
    again = lab.run(*overrides, "reasoner.engine_program=absent")

    assert [row["status"] for row in run.predictions] == ["ok"] * 3
    assert (again.path, again.usage["reason"]["cached"]) == (run.path, 3)
    assert "needs the program absent" in lab.fails("run", *model, "subset.limit=1", "reasoner.engine_program=absent")


def test_a_file_that_llama_cpp_cannot_load_gives_its_reason(lab, llama_server):
    lab.write("broken.gguf", "not a model")
    model = ("reasoner=transformers", "reasoner.model=broken.gguf", f"reasoner.engine_program={llama_server}")

    assert "ended with status 1 before it answered" in (message := lab.fails("run", *model, "subset.limit=1"))
    assert "model" in message.partition("ends with")[2]


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"model": "a.gguf", "engine": "vllm"}, "vllm takes a hub id or a folder"),
        ({"model": "folder", "engine": "llama.cpp"}, "llama_cpp takes a .gguf file"),
        ({"model": "folder", "engine": "vllm", "quantisation": "8bit"}, "cannot apply reasoner.quantisation"),
        ({"model": "absent.gguf"}, "does not exist"),
    ],
)
def test_what_an_engine_cannot_do_is_refused_before_it_starts(lab, settings, said):
    with pytest.raises(UserError, match=said):
        composed("reasoner", "transformers", **settings)


def for_vllm(preset="transformers", **settings):
    from seethink.models.engines import vllm

    config, _ = composed("reasoner", preset, "modality=text", engine="vllm", **settings)
    payloads = vllm.payloads(EngineSettings(**config.settings), "vllm", "auto")
    return config, dict(itertools.pairwise(payloads.settings.serve)), payloads


def test_vllm_is_sent_the_tokens_that_a_local_model_reads(lab, checkpoints, tmp_path):
    import jinja2

    pictures = [picture_file(blotches(seed, (24, 24)), tmp_path / f"{seed}.png") for seed in range(2)]
    asked = request("First </s> ", pictures[0], " then ", pictures[1], system="Be brief.", top_k=7)
    _, flags, payloads = for_vllm(model=checkpoints / "llava")
    checkpoint = load("reasoner", "transformers", model=checkpoints / "llava")._generator.checkpoint

    body = payloads.chat(asked)

    prompt = jinja2.Template(flags["--chat-template"]).render(messages=body["messages"])
    images = [[picture.open() for picture in pictures]]
    tokens = checkpoint.processor(text=[prompt], images=images, add_special_tokens=body["add_special_tokens"])
    assert list(tokens["input_ids"][0]) == checkpoint.encode([asked], [checkpoint.prompter.render(asked)])[0].tokens
    assert (len(body["messages"][0]["content"]), body["top_k"], body["temperature"]) == (3, 7, 0)
    assert payloads.finished(Reply("<think>a</think><pad>b"), asked).text == "<think>a</think>b"


def test_vllm_samples_at_the_users_temperature_where_a_checkpoint_makes_itself_greedy(lab, checkpoints):
    folder = shutil.copytree(checkpoints / "llama", lab.root / "greedy")
    edit_json(folder / "generation_config.json", do_sample=True, top_k=1, top_p=0.001, repetition_penalty=1.1)

    body = for_vllm(model=folder)[2].chat(request("Hi", temperature=0.7))

    assert (body["temperature"], body["repetition_penalty"], body.keys() & {"top_k", "top_p"}) == (0.7, 1.1, set())


@pytest.mark.parametrize(("device_map", "flag"), [(None, "--data-parallel-size"), ("auto", "--tensor-parallel-size")])
def test_vllm_gets_the_presets_picture_settings_and_every_gpu(lab, checkpoints, monkeypatch, device_map, flag):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "2,3,5")
    model = {"model": checkpoints / "llava"}

    config, flags, _ = for_vllm("smolvlm_256m", device_map=device_map, **model)

    assert (json.loads(flags["--mm-processor-kwargs"]), flags[flag]) == ({"do_image_splitting": False}, "3")
    assert (flags["--dtype"], Path(flags["serve"])) == ("float32", checkpoints / "llava")
    assert registry.identity(config) != registry.identity(composed("reasoner", "smolvlm_256m", **model)[0])
