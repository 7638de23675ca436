"""llama.cpp's server for a GGUF file, which brings its own chat template."""

from seethink.core.messages import Request
from seethink.core.workspace import Workspace
from seethink.models.engines.settings import EngineSettings
from seethink.models.hosted.payload import Body, Payloads
from seethink.models.hosted.settings import PORT

# By default it samples from a short list of tokens, and penalises only the last 64.
_PLAIN_SAMPLING = ("--top-k", "0", "--top-p", "1", "--min-p", "0", "--repeat-last-n", "-1")


def payloads(local: EngineSettings, program: str, device: str) -> Payloads:
    """Return the bodies to send, whose settings hold the command that starts the server."""
    weights = Workspace.current().locate(local.model, "model")
    command = [program, "-m", str(weights), "--host", "127.0.0.1", "--port", PORT, "--jinja", *_PLAIN_SAMPLING]
    command += ["--ctx-size", str(local.context_length)] if local.context_length else []
    command += ["--device", "none"] if device == "cpu" else []
    effort = {"chat_template_kwargs": {"reasoning_effort": local.reasoning_effort}} if local.reasoning_effort else None
    return _Payloads(local.hosted(command, exact_logprobs="llama_cpp", extra_body=effort, served=local.served))


class _Payloads(Payloads):
    is_local = True

    def chat(self, request: Request) -> Body:
        body = super().chat(request)
        return {"repeat_penalty" if key == "repetition_penalty" else key: value for key, value in body.items()}
