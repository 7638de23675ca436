"""Requests made ready for the model: rendered, tokenised and measured, with their pictures as tensors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from seethink.core.errors import one_line
from seethink.core.messages import Request
from seethink.core.thinking import open_thought
from seethink.models.local.checkpoint import Checkpoint
from seethink.models.local.loglikelihood import Question, questions
from seethink.models.local.rows import Row


@dataclass(frozen=True, eq=False)
class Job:
    """A request that is ready for the model.

    If it has a `question`, its options are weighed. Otherwise a reply is written, which for a request with options is
    the thought that comes before them.
    """

    request: Request
    rows: list[Row] = field(default_factory=list)
    room: int = 0  # the most tokens that it may still write
    written: tuple[int, ...] = ()  # the start of the reply, from an earlier batch; its row ends with these tokens
    opening: str = ""  # the marker of a thought that the prompt has opened
    question: Question | None = None
    error: str | None = None  # why the model can never answer it

    @cached_property
    def length(self) -> int:
        return max(len(row.tokens) for row in self.rows)

    @cached_property
    def picture_bytes(self) -> int:
        return sum(row.picture_bytes for row in self.rows)

    def continued(self, tokens: list[int]) -> "Job":
        """Return the job that goes on after these further tokens of the reply."""
        rows = [row.extended(tokens) for row in self.rows]
        return replace(self, rows=rows, room=self.room - len(tokens), written=(*self.written, *tokens))


def _too_long(checkpoint: Checkpoint, request: Request, length: int) -> Job:
    fix = "shorten it"
    if len(request.pictures) > 1:
        fix = f"show fewer than its {len(request.pictures)} pictures, as modality=image_stacked does"
    return Job(
        request,
        error=f"the prompt has {length:,} tokens, too many for the model's context of {checkpoint.context_length:,}; "
        f"{fix}, or choose a model with a longer context",
    )


def _decoding(checkpoint: Checkpoint, row: Row, prompt: str) -> Job:
    context, length, limit = checkpoint.context_length, len(row.tokens), row.request.generation.max_new_tokens
    free = context if checkpoint.is_encoder_decoder else context - length
    if not length:
        raise ValueError("its prompt is empty")
    if length > context or not free:
        return _too_long(checkpoint, row.request, length)
    room = min(free, limit + (checkpoint.settings.thinking_tokens or 0)) if limit else free
    return Job(row.request, [row], room, opening=open_thought(prompt) or "")


def _weighing(checkpoint: Checkpoint, request: Request, question: Question) -> Job:
    job = Job(request, list(question.rows.values()), question=question)
    length = job.length + (not checkpoint.is_encoder_decoder)  # with the option's last token
    return _too_long(checkpoint, request, length) if length > checkpoint.context_length else job


def _prepare(checkpoint: Checkpoint, requests: Sequence[Request], thoughts: Mapping[Request, str]) -> list[Job]:
    prompter, first = checkpoint.prompter, requests[0]
    for request in requests:
        checkpoint.check(request)
    thinks_first = first.messages and checkpoint.settings.thinking_room and first not in thoughts
    if first.options and not thinks_first:
        prompts = [prompter.render_for_answer(request, thoughts.get(request)) for request in requests]
        asked = zip(requests, questions(checkpoint, requests, prompts), strict=True)
        return [_weighing(checkpoint, request, question) for request, question in asked]
    prompts = list(map(prompter.render, requests))
    rows = checkpoint.encode(requests, prompts)
    return [_decoding(checkpoint, row, prompt) for row, prompt in zip(rows, prompts, strict=True)]


def prepare(checkpoint: Checkpoint, requests: Sequence[Request], thoughts: Mapping[Request, str]) -> list[Job]:
    """Return a job for each request, with the longest texts first.

    The requests are of one kind. `thoughts` holds the finished thought of any request whose options are weighed next.
    """
    try:
        jobs = _prepare(checkpoint, requests, thoughts)
    except ValueError as error:  # one unfit row, such as a very narrow picture, must not cost the others
        if len(requests) == 1:
            return [Job(requests[0], error=f"the model cannot take this request ({one_line(error)})")]
        jobs = [job for request in requests for job in prepare(checkpoint, [request], thoughts)]
    return jobs if requests[0].pictures else sorted(jobs, key=lambda job: 0 if job.error else -job.length)
