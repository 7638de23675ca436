"""Measure multimodal reasoning. Only the names exported here are public."""

from seethink.benchmarks.protocol import Benchmark, Conversation, Dataset, PromptContext, Response, Verdict
from seethink.errors import UserError
from seethink.items import Example, Item, Label, Picture
from seethink.models.protocol import Backend, Generation, Message, PictureFile, Reply, Request
from seethink.pipeline.runner import run_stage

__all__ = [
    "Backend",
    "Benchmark",
    "Conversation",
    "Dataset",
    "Example",
    "Generation",
    "Item",
    "Label",
    "Message",
    "Picture",
    "PictureFile",
    "PromptContext",
    "Reply",
    "Request",
    "Response",
    "UserError",
    "Verdict",
    "run_stage",
]
