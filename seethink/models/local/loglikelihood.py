"""The log-likelihood of each of a request's options, as a continuation of its prompt."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch

from seethink.core.messages import Reply, Request
from seethink.models.local.checkpoint import OVERFLOWED, Checkpoint
from seethink.models.local.prefix_cache import PrefixCache, common_length
from seethink.models.local.rows import Row, model_inputs, padded

Tokens = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Question:
    """A request cut where its options part. A token that spans lead and option counts to the option."""

    prefix: Tokens  # what the decoder reads before an option, without special tokens and pictures
    continuations: tuple[Tokens, ...]
    rows: dict[Tokens, Row]  # by branch: a continuation without its last token, which need not be read
    prompt_tokens: int


def _cut(checkpoint: Checkpoint, tokens: list[Tokens], prompt: str) -> tuple[str, Tokens, tuple[Tokens, ...]]:
    """Return the prompt, the tokens that all options share, and each option's own.

    `tokens` holds the text before an option, and then that text with each option.
    """
    tokenizer, start = checkpoint.tokenizer, common_length(tokens)
    if not (start or checkpoint.is_encoder_decoder or tokenizer("")["input_ids"]):
        prompt = (tokenizer.bos_token or tokenizer.eos_token) + prompt  # the first token needs one to follow
    if any(len(row) == start for row in tokens[1:]):
        raise ValueError("one of its options has no tokens")
    return prompt, tokens[0][:start], tuple(row[start:] for row in tokens[1:])


def _question(
    checkpoint: Checkpoint, prefix: Tokens, continuations: tuple[Tokens, ...], rows: dict[Tokens, Row]
) -> Question:
    if checkpoint.is_encoder_decoder:
        return Question(prefix, continuations, rows, len(next(iter(rows.values())).tokens))
    for branch, row in rows.items():
        if tuple(row.tokens[-len(branch) - 1 : -1]) != branch:
            raise ValueError("its tokenizer does not end a text with the text's own tokens")
        rows[branch] = replace(row, tokens=row.tokens[:-1], wanted=len(branch) + 1)
    return Question(prefix, continuations, rows, len(row.tokens) - len(branch) - 1)


def questions(checkpoint: Checkpoint, requests: Sequence[Request], prompts: Sequence[str]) -> list[Question]:
    """Return each request's question. Its prompt is all of the text before its lead."""
    inert, read_first, texts = checkpoint.prompter.inert, [], []
    for request, prompt in zip(requests, prompts, strict=True):
        lead = inert(request.lead)
        if not checkpoint.is_encoder_decoder:
            before = prompt = prompt + lead
        else:
            prompt, before = (prompt, lead) if request.messages else (lead, "")
        read_first.append(prompt)
        texts += [before, *(before + inert(option) for option in request.options)]
    tokens = map(tuple, checkpoint.tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"])
    cuts, owners, texts = [], [], []
    for request, prompt in zip(requests, read_first, strict=True):
        own = [next(tokens) for _ in range(len(request.options) + 1)]
        prompt, prefix, continuations = _cut(checkpoint, own, prompt)
        branches = {
            continuation[:-1]: option for continuation, option in zip(continuations, request.options, strict=True)
        }
        cuts.append((prefix, continuations, branches))
        owners += [request] * len(branches)
        texts += [prompt if checkpoint.is_encoder_decoder else prompt + inert(option) for option in branches.values()]
    rows = iter(checkpoint.encode(owners, texts))
    return [
        _question(checkpoint, prefix, continuations, {branch: next(rows) for branch in branches})
        for prefix, continuations, branches in cuts
    ]


def _plain_logits(checkpoint: Checkpoint, owners: dict[Row, tuple[Question, Tokens]]) -> Any:
    """Return the wanted logits of the rows, one after another. Padding at the end changes nothing before it."""
    model, rows = checkpoint.model, list(owners)
    inputs = model_inputs(rows, model.device, left=False, fill=checkpoint.tokenizer.pad_token_id)
    wanted = [range(len(row.tokens) - row.wanted, len(row.tokens)) for row in rows]
    skipped = 0
    if checkpoint.is_encoder_decoder:
        start = model.generation_config.decoder_start_token_id or model.config.get_text_config().decoder_start_token_id
        decoded = [[start, *question.prefix, *branch] for question, branch in owners.values()]
        inputs["decoder_input_ids"] = padded(decoded, model.device, left=False)
        wanted = [
            range(len(question.prefix), len(question.prefix) + len(branch) + 1) for question, branch in owners.values()
        ]
    elif checkpoint.takes("logits_to_keep"):
        skipped = min(own.start for own in wanted)
        inputs["logits_to_keep"] = inputs["input_ids"].shape[1] - skipped
    logits = model(**inputs, use_cache=False).logits
    places = [(index, position - skipped) for index, own in enumerate(wanted) for position in own]
    return logits[[index for index, _ in places], [position for _, position in places]]


def _sums(owners: Sequence[tuple[Question, Tokens]], logits: Any) -> Iterator[tuple[Question, Tokens, float]]:
    """Yield the log-likelihood of each continuation on these branches. They leave the device in one transfer."""
    found, places, first = [], list[tuple[int, int]](), 0
    for question, branch in owners:
        for continuation in question.continuations:
            if continuation[:-1] == branch:
                found.append((question, continuation))
                places += enumerate(continuation, first)
        first += len(branch) + 1
    positions, tokens = torch.tensor(places, device=logits.device).T
    logprobs = iter(logits.log_softmax(dim=-1, dtype=torch.float32)[positions, tokens].tolist())
    for question, continuation in found:
        yield question, continuation, sum(next(logprobs) for _ in continuation)


@torch.inference_mode()  # type: ignore[untyped-decorator]
def weigh(checkpoint: Checkpoint, prefix_cache: PrefixCache | None, asked: Sequence[Question]) -> list[Reply]:
    owners = {row: (question, branch) for question in asked for branch, row in question.rows.items()}
    if prefix_cache:
        passes = prefix_cache.prefill(prefix_cache.plan(list(owners)))
    else:
        passes = iter([(list(owners), _plain_logits(checkpoint, owners))])
    totals = {
        (question, continuation): total
        for rows, logits in passes
        for question, continuation, total in _sums([owners[row] for row in rows], logits)
    }

    def reply(question: Question) -> Reply:
        sums = [totals[question, continuation] for continuation in question.continuations]
        if not all(map(math.isfinite, sums)):
            return OVERFLOWED
        weighed = sum(map(len, question.continuations))
        return Reply(prompt_tokens=question.prompt_tokens, completion_tokens=weighed, logprobs=[*sums])

    return list(map(reply, asked))
