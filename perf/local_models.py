"""seethink beside a plain loop and lm-eval, on the same model and prompts. It fails if their answers differ.

Times are CPU seconds. Loading is left out, and each model has made one call before its clock starts.
"""

import argparse
import dataclasses
import json
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from harness import real_flips, reference, seethink, workspace

from seethink import Message, PictureFile, Request
from seethink.config.experiment import compose
from seethink.core.workspace import Workspace
from seethink.files.archives import unpack
from seethink.files.digests import file_digest
from seethink.models import registry

_LEAD, _OPTIONS = "Solution:", (" 1", " 2")
_ITEMS_A_TURN = 16
_WARM_UP = Request((Message("user", ("Hello.",)),), options=("A", "B"))


def _race(title: str, count: int, ways: dict[str, Callable[[slice], list[Any]]]) -> bool:
    """Return whether all agree with seethink. They take turns, so that a machine's slow spell slows them all."""
    answers: dict[str, list[Any]] = {name: [] for name in ways}
    seconds = dict.fromkeys(ways, 0.0)
    for start in range(0, count, _ITEMS_A_TURN):
        for name, work in ways.items():
            started = time.process_time()
            answers[name] += work(slice(start, start + _ITEMS_A_TURN))
            seconds[name] += time.process_time() - started
    print(title)
    for name in ways:
        same = sum(answer == ours for answer, ours in zip(answers[name], answers["seethink"], strict=True))
        against = f"; seethink is {seconds[name] / seconds['seethink']:.2f} x as fast; {same} of {count} answers agree"
        own = f"  {name:<10} {seconds[name] / count:6.3f} CPU s each"
        print(own if name == "seethink" else own + against, flush=True)
    return all(each == answers["seethink"] for each in answers.values())


def _ours(role: str, overrides: Sequence[str]) -> tuple[Any, Callable[[list[Request]], list[Any]]]:
    experiment, runtime = compose(Workspace.current(), ["runtime.device=cpu", *overrides])
    backend = registry.build(experiment.models[role], runtime)
    list(backend.generate([_WARM_UP]))

    def ask(requests: list[Request]) -> list[Any]:
        replies = dict(backend.generate(requests))
        return [replies[request] for request in requests]

    return experiment.models[role], ask


def _generated(model: Any, words: Any, inputs: Any, limit: int) -> str:
    output = model.generate(**inputs, max_new_tokens=limit, do_sample=False)
    return str(words.decode(output[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True))


def reasoning(count: int, preset: str) -> bool:
    from lm_eval.api.instance import Instance
    from lm_eval.models.huggingface import HFLM

    overrides = [*real_flips(), f"subset.limit={count}", f"reasoner={preset}"]
    seethink(["plan", *overrides, "--prompts", "prompts.jsonl"])
    prompts = [json.loads(line)["prompt"] for line in Path("prompts.jsonl").read_text().splitlines()]
    config, ask = _ours("reasoner", overrides)
    # Both harnesses sort a run by length, so each turn gets neighbours in that order.
    count_tokens = transformers.AutoTokenizer.from_pretrained(config.settings["model"]).tokenize
    prompts.sort(key=lambda prompt: len(count_tokens(prompt)))
    requests = [Request((Message("user", (prompt,)),), config.generation) for prompt in prompts]
    other = HFLM(config.settings["model"], dtype="float32", device="cpu", batch_size=8)
    model, words, limit = other.model, other.tokenizer, config.max_new_tokens
    chats = [other.apply_chat_template([{"role": "user", "content": prompt}]) for prompt in prompts]
    _generated(model, words, words("Hello.", return_tensors="pt"), 2)
    tokens = sum(len(words(chat)["input_ids"]) for chat in chats) / count

    def lm_eval(kind: str, arguments: list[tuple[str, Any]]) -> list[Any]:
        return list(
            getattr(other, kind)([Instance(kind, {}, argument, 0) for argument in arguments], disable_tqdm=True)
        )

    def lm_eval_choices(turn: slice) -> list[bool]:
        scores = lm_eval("loglikelihood", [(chat + _LEAD, option) for chat in chats[turn] for option in _OPTIONS])
        return [first[0] > second[0] for first, second in zip(scores[::2], scores[1::2], strict=True)]

    settings = {"max_gen_toks": limit, "do_sample": False, "until": []}
    weighings = [dataclasses.replace(request, lead=_LEAD, options=_OPTIONS) for request in requests]
    return _race(
        f"generation: {config.label}, {count} flips of {tokens:.0f} tokens",
        count,
        {
            "seethink": lambda turn: [reply.text for reply in ask(requests[turn])],
            "lm-eval": lambda turn: lm_eval("generate_until", [(chat, settings) for chat in chats[turn]]),
            "loop": lambda turn: [
                _generated(model, words, words(chat, return_tensors="pt"), limit) for chat in chats[turn]
            ],
        },
    ) & _race(
        "choice",
        count,
        {
            "seethink": lambda turn: [reply.logprobs[0] > reply.logprobs[1] for reply in ask(weighings[turn])],
            "lm-eval": lm_eval_choices,
        },
    )


def captioning(count: int) -> bool:
    unpack(reference("flips_with_images.tar.gz"), Path("flips"))
    paths = sorted(Path("flips").glob("*/validation/images/*"))[:count]
    pictures = [PictureFile(file_digest(path), path, path.name) for path in paths]
    config, ask = _ours("captioner", [])
    requests = [Request((Message("user", (shown, config.instruction)),), config.generation) for shown in pictures]
    model = transformers.AutoModelForImageTextToText.from_pretrained(config.settings["model"], dtype="float32")
    processor = transformers.AutoProcessor.from_pretrained(config.settings["model"])
    content = [{"type": "image"}, {"type": "text", "text": config.instruction}]
    chat = processor.apply_chat_template([{"role": "user", "content": content}], add_generation_prompt=True)

    def caption(picture: PictureFile) -> str:
        inputs = processor(text=chat, images=[picture.open()], do_image_splitting=False, return_tensors="pt")
        return _generated(model, processor, inputs, config.max_new_tokens)

    caption(pictures[0])
    return _race(
        f"captioning: {config.label}, {count} pictures",
        count,
        {
            "seethink": lambda turn: [reply.text for reply in ask(requests[turn])],
            "loop": lambda turn: list(map(caption, pictures[turn])),
        },
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--flips", type=int, default=48, help="0 leaves reasoning out")
    parser.add_argument("--pictures", type=int, default=16, help="0 leaves captioning out")
    parser.add_argument("--reasoner", default="smollm2_360m", help="the preset of a chat model")
    arguments = parser.parse_args()
    print(f"float32 on {torch.get_num_threads()} threads")
    with workspace():
        reasons_alike = not arguments.flips or reasoning(arguments.flips, arguments.reasoner)
        captions_alike = not arguments.pictures or captioning(arguments.pictures)
    sys.exit(not (reasons_alike and captions_alike))


if __name__ == "__main__":
    main()
