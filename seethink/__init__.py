"""Measure multimodal reasoning. Only the names exported here are public."""

from seethink.errors import UserError
from seethink.models.protocol import Backend, Generation, Message, PictureFile, Reply, Request
from seethink.pipeline.runner import run_stage

__all__ = ["Backend", "Generation", "Message", "PictureFile", "Reply", "Request", "UserError", "run_stage"]
