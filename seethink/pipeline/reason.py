"""reason: the reasoner's raw replies. Reading them is left to score, so a better parser costs no call."""

from dataclasses import dataclass, field

from seethink.benchmarks.protocol import Conversation
from seethink.config.schema import Experiment, ModelConfig
from seethink.models.protocol import Message, Reply, Request
from seethink.models.registry import backend_module
from seethink.models.thinking import after_thinking
from seethink.pipeline.artefacts import PROMPTS, REPLIES, Answered
from seethink.pipeline.context import Context
from seethink.pipeline.usage import tally


@dataclass(frozen=True)
class Section:
    benchmark: str
    reasoner: ModelConfig


def configure(experiment: Experiment) -> Section:
    assert isinstance(experiment.reasoner, ModelConfig), "recorded answers enter at score"
    return Section(experiment.dataset.benchmark, experiment.reasoner)


def plugins(section: Section) -> list[str]:
    return [f"{section.benchmark}.load", backend_module(section.reasoner)]


@dataclass
class _Dialogue:
    id: str
    conversation: Conversation
    replies: list[Reply] = field(default_factory=list)

    @property
    def is_open(self) -> bool:
        return len(self.replies) < len(self.conversation.turns) and not any(reply.failed for reply in self.replies)

    def next_request(self, reasoner: ModelConfig, context: Context) -> Request:
        system = self.conversation.system
        messages = [Message("system", (system,))] if system else []
        for number, turn in enumerate(self.conversation.turns[: len(self.replies) + 1]):
            if number:
                messages.append(Message("assistant", (after_thinking(self.replies[number - 1].text) or "",)))
            parts = tuple(part if isinstance(part, str) else context.picture_file(part) for part in turn)
            messages.append(Message("user", parts))
        return Request(tuple(messages), reasoner.generation)


def run(section: Section, context: Context) -> None:
    dialogues = [
        _Dialogue(row.id, conversation) for row in PROMPTS.read(context.work) for conversation in row.conversations
    ]
    with context.calling(section.reasoner, "reasoner", "reason") as caller:
        if context.runtime.shard is not None:
            dialogues = [each for each in dialogues if caller.is_ours(each.next_request(section.reasoner, context))]
        while waiting := [dialogue for dialogue in dialogues if dialogue.is_open]:
            replies = caller.ask([dialogue.next_request(section.reasoner, context) for dialogue in waiting])
            for dialogue, reply in zip(waiting, replies, strict=True):
                dialogue.replies.append(reply)
    rows = (
        Answered(dialogue.id, dialogue.conversation.variant, turn, reply)
        for dialogue in dialogues
        for turn, reply in enumerate(dialogue.replies)
    )
    REPLIES.write(context.work, rows, **tally(caller))
