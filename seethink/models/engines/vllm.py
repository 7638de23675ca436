"""vLLM's server for a transformers checkpoint.

The prompt is written here, by the code that writes it for a local model. vLLM gets a chat template that only passes
that text on, so the two read the same tokens.
"""

import dataclasses
import json
import os
from typing import Any

import transformers

from seethink.core.errors import UserError, one_line
from seethink.core.messages import Reply, Request
from seethink.core.thinking import MARKER_TOKENS, answer_bounds, open_thought
from seethink.models.engines.settings import EngineSettings
from seethink.models.hosted.payload import Body, Payloads
from seethink.models.hosted.settings import PORT, HostedSettings
from seethink.models.local import loading
from seethink.models.local.prompting import Prompter, special_tokens
from seethink.models.local.sampling import with_defaults

_PASS_ON = "{% for part in messages[0].content if part.type == 'text' %}{{ part.text }}{% endfor %}"
_PARALLEL_FLAGS = ("--tensor-parallel-size", "-tp", "--data-parallel-size", "-dp", "--pipeline-parallel-size", "-pp")
_MOST_CALLS_A_GPU = 256


def _gpu_count(device: str) -> int:
    if device not in ("auto", "all"):
        return 1
    visible = [name for name in os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",") if name.strip()]
    return max(1, len(visible) or len(loading.gpus()))


def payloads(local: EngineSettings, program: str, device: str) -> Payloads:
    """Return the bodies to send, whose settings hold the command that starts the server."""
    (source, found_with), gpus = loading.source_of(local), _gpu_count(device)
    # A preset with a device_map is too large for one GPU. Any other runs fastest as a copy on each.
    parallel = "--tensor-parallel-size" if local.device_map else "--data-parallel-size"
    options = {
        "--host": "127.0.0.1",
        "--port": PORT,
        "--served-model-name": local.model,
        "--revision": found_with["revision"],
        "--tokenizer-revision": found_with["revision"],
        "--dtype": local.dtype,
        "--quantization": local.quantisation and "bitsandbytes",
        "--max-model-len": local.context_length or "auto",
        "--generation-config": "vllm",  # each request holds the checkpoint's defaults, as a local model reads them
        "--tokenizer-mode": "hf",
        "--chat-template": _PASS_ON,
        "--chat-template-content-format": "openai",
        "--mm-processor-kwargs": local.processor and json.dumps(local.processor),
        parallel: gpus > 1 and not local.has_argument(*_PARALLEL_FLAGS) and gpus,
    }
    command = [program, "serve", source, *(["--trust-remote-code"] if local.trust_remote_code else [])]
    command += [str(word) for flag, value in options.items() if value for word in (flag, value)]
    return _Payloads(local.hosted(command, exact_logprobs=True, max_concurrency=_MOST_CALLS_A_GPU * gpus), local)


def _generation_defaults(local: EngineSettings, config: Any) -> Any:
    try:
        return transformers.GenerationConfig.from_pretrained(local.folder() or local.model, revision=local.revision)
    except OSError:  # the checkpoint has no such file
        return transformers.GenerationConfig.from_model_config(config)


class _Payloads(Payloads):
    is_local = True

    def __init__(self, settings: HostedSettings, local: EngineSettings) -> None:
        super().__init__(settings)
        loading.configure_libraries()
        try:
            config, processor = loading.load_processor(local)
        except (OSError, ValueError) as error:
            raise UserError(f"cannot load the tokenizer of '{local.model}' ({one_line(error)}).") from error
        if config.is_encoder_decoder:
            raise UserError(f"vLLM does not run encoder-decoder models such as '{local.model}'. Unset `engine`.")
        tokenizer = getattr(processor, "tokenizer", processor)
        self._prompter, self._defaults = Prompter(local, config, processor), _generation_defaults(local, config)
        self._effort = {"reasoning_effort": local.reasoning_effort} if local.reasoning_effort else {}
        self._hidden = set(special_tokens(tokenizer).values()) - MARKER_TOKENS
        # For gpt-oss, vLLM's chat API ignores any template, and writes that model's format itself.
        self._is_harmony = config.model_type == "gpt_oss"

    def chat(self, request: Request) -> Body:
        generation = with_defaults(request.generation, self._defaults)
        if self._is_harmony:
            return super().chat(dataclasses.replace(request, generation=generation)) | self._effort
        # The markers of thinking are special tokens in some vocabularies, and the parser needs them.
        markers = {"skip_special_tokens": False, "spaces_between_special_tokens": False}
        bare = Request((), generation, draw=request.draw)
        return super().chat(bare) | self._passed_on(request, self._prompter.render(request)) | markers

    def prefilled(self, request: Request, text: str, thought: Reply | None = None) -> Body:
        if self._is_harmony:
            raise UserError("vLLM cannot begin a reply of gpt-oss. Use prompt.decide=generate, or unset `engine`.")
        opening = open_thought(self._prompter.render(request)) or ""
        thinking = thought.text[len(opening) : (answer_bounds(thought.text) or (0,))[0]] if thought else None
        prompt = self._prompter.render_for_answer(request, thinking) + self._prompter.inert(text)
        # A space before the answer belongs to its first token.
        return self._passed_on(request, prompt if text else prompt.rstrip(" "))

    def finished(self, reply: Reply, request: Request) -> Reply:
        if self._is_harmony:
            return super().finished(reply, request)
        text = reply.text
        for token in self._hidden:
            text = text.replace(token, "")
        # Without its opening marker, a thought that is cut off would pass for an answer.
        opening = (self._prompter.may_think and open_thought(self._prompter.render(request))) or ""
        return super().finished(dataclasses.replace(reply, text=opening + text), request)

    def _passed_on(self, request: Request, prompt: str) -> Body:
        """Return the fields that make vLLM read this text, which marks the places of the request's pictures."""
        adds_special = self._prompter.lacks_special_tokens(prompt, request)
        message = {"role": "user", "content": [*map(self._part, request.pictures), self._part(prompt)]}
        return {"model": self.settings.model, "messages": [message], "add_special_tokens": adds_special}
