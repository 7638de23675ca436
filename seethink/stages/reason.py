"""The reason stage: get the reasoner's raw replies. They are read in score, so better marking costs no call."""

import math
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field

from seethink.benchmarks.protocol import MAIN, Conversation
from seethink.core.errors import UserError
from seethink.core.items import Picture, Stack
from seethink.core.messages import Message, Part, Reply, Request
from seethink.core.schema import Experiment, ModelConfig, PredictorConfig
from seethink.core.thinking import after_thinking
from seethink.models.draws import assign_draws
from seethink.models.predictors import predictor_module
from seethink.models.registry import backend_module
from seethink.stages.shared.artefacts import PROMPTS, REPLIES, Answered
from seethink.stages.shared.context import Context
from seethink.stages.shared.predictions import Predicting, predictions
from seethink.stages.shared.usage import tally


@dataclass(frozen=True)
class Section:
    benchmark: str
    reasoner: ModelConfig


def configure(experiment: Experiment) -> Section | Predicting:
    if isinstance(reasoner := experiment.reasoner, PredictorConfig):
        return Predicting(experiment.dataset.benchmark, reasoner, list(experiment.encoders), experiment.prompt.swap)
    assert isinstance(experiment.reasoner, ModelConfig), "recorded answers enter at score"
    return Section(experiment.dataset.benchmark, experiment.reasoner)


def plugins(section: Section | Predicting) -> list[str]:
    if isinstance(section, Predicting):
        return [f"{section.benchmark}.reorder", predictor_module(section.reasoner)]
    return [f"{section.benchmark}.load", backend_module(section.reasoner)]


def _parts(turn: Iterable[str | Picture | Stack], context: Context) -> tuple[Part, ...]:
    return tuple(part if isinstance(part, str) else context.picture_file(part) for part in turn)


@dataclass
class _Dialogue:
    id: str
    conversation: Conversation
    replies: list[Reply] = field(default_factory=list)
    draw: str = ""

    @property
    def is_open(self) -> bool:
        return len(self.replies) < self._calls and not any(reply.failed for reply in self.replies)

    @property
    def _calls(self) -> int:
        return len(self.conversation.turns) or 1  # plain text to score has no turn

    def whole_prompt(self, context: Context) -> Hashable:
        asked = self.conversation
        turns = tuple(_parts(turn, context) for turn in asked.turns)
        return asked.system, turns, asked.lead, frozenset(asked.options.values())

    def next_request(self, reasoner: ModelConfig, context: Context) -> Request:
        system = self.conversation.system
        messages = [Message("system", (system,))] if system else []
        for number, turn in enumerate(self.conversation.turns[: len(self.replies) + 1]):
            if number:
                messages.append(Message("assistant", (after_thinking(self.replies[number - 1].text) or "",)))
            messages.append(Message("user", _parts(turn, context)))
        if len(self.replies) + 1 < self._calls:
            return Request(tuple(messages), reasoner.generation, draw=self.draw)
        # Sorted, so that the same two texts swapped are the same call.
        options = tuple(sorted(set(self.conversation.options.values())))
        return Request(tuple(messages), reasoner.generation, self.conversation.lead, options, self.draw)

    def _probabilities(self, reply: Reply, reasoner: ModelConfig) -> dict[str, float] | None:
        """Return each option's share of the options' probability. It is empty if the reply began with none."""
        options = self.conversation.options
        texts = sorted(set(options.values()))
        if not options or reply.failed or (reply.logprobs is None and reply.stop != "stop"):
            return None
        if reply.logprobs is None or len(reply.logprobs) != len(texts):
            raise UserError(
                f"{reasoner.target} gave no logprobs for a request's options. Use prompt.decide=generate with it."
            )
        listed = zip(texts, reply.logprobs, strict=True)
        known = {text: logprob for text, logprob in listed if logprob is not None and math.isfinite(logprob)}
        if not known:
            return {}
        highest = max(known.values())
        weights = {answer: math.exp(known.get(text, -math.inf) - highest) for answer, text in options.items()}
        return {answer: weight / math.fsum(weights.values()) for answer, weight in weights.items()}

    def rows(self, reasoner: ModelConfig) -> Iterator[Answered]:
        for turn, reply in enumerate(self.replies):
            probabilities = self._probabilities(reply, reasoner) if turn + 1 == self._calls else None
            yield Answered(self.id, self.conversation.variant, turn, reply, probabilities)


def _sample_apart(dialogues: list[_Dialogue], reasoner: ModelConfig, context: Context) -> None:
    # Plain text is only scored. Variants come last, so that prompt.swap changes no main reply.
    chats = [dialogue for dialogue in dialogues if dialogue.conversation.turns and reasoner.temperature != 0]
    chats.sort(key=lambda dialogue: dialogue.conversation.variant != MAIN)
    prompts = ((f"{chat.id}/{chat.conversation.variant}", chat.whole_prompt(context)) for chat in chats)
    for chat, draw in zip(chats, assign_draws(reasoner.generation, prompts), strict=True):
        chat.draw = draw


def run(section: Section | Predicting, context: Context) -> None:
    if isinstance(section, Predicting):
        REPLIES.write(context.work, predictions(section, context), **tally())
        return
    dialogues = [
        _Dialogue(row.id, conversation) for row in PROMPTS.read(context.work) for conversation in row.conversations
    ]
    _sample_apart(dialogues, section.reasoner, context)
    with context.calling(section.reasoner, "reasoner", "reason") as caller:
        if context.runtime.shard is not None:
            dialogues = [
                dialogue for dialogue in dialogues if caller.is_ours(dialogue.next_request(section.reasoner, context))
            ]
        while waiting := [dialogue for dialogue in dialogues if dialogue.is_open]:
            replies = caller.ask([dialogue.next_request(section.reasoner, context) for dialogue in waiting])
            for dialogue, reply in zip(waiting, replies, strict=True):
                dialogue.replies.append(reply)
    rows = (row for dialogue in dialogues for row in dialogue.rows(section.reasoner))
    REPLIES.write(context.work, rows, **tally(caller))
