"""A new commit on the hub keeps its replies unless it changes the model."""

import pytest

from seethink import Reply, UserError
from seethink.core.workspace import Workspace
from seethink.files import hub
from seethink.models.hosted.served import named_weights
from seethink.models.local.commits import note_commit
from seethink.models.local.identity import checkpoint_identity
from seethink.store.replies import ReplyStore

OLD, NEW = "a" * 40, "b" * 40
FILES = {"README.md": "1", "model.safetensors": "2", "tokenizer.json": "3", "chat_template.jinja": "4"}


def served_identity(commit):
    command = ["vllm", "serve", "lab/model", "--revision", commit]
    return {"backend": "openai", "settings": {"model": "lab/model", "served": named_weights(command)}}


def local_identity(commit):
    note_commit("lab/model", commit)
    return {"backend": "transformers", "settings": checkpoint_identity({"model": "lab/model", "revision": commit})}


@pytest.mark.parametrize(
    ("changes", "is_same"),
    [
        ({"README.md": "new", ".gitattributes": "new", "assets/plot.png": "new"}, True),
        ({"model.safetensors": "new"}, False),
        ({"model-Q4_K_M.gguf": "new"}, False),
        ({"tokenizer.json": "new"}, False),
        ({"chat_template.jinja": "new"}, False),
        ({"generation_config.json": "new"}, False),
        (None, False),
    ],
)
@pytest.mark.parametrize("identity", [local_identity, served_identity])
def test_only_a_commit_with_the_same_model_files_keeps_the_replies(tmp_path, monkeypatch, identity, changes, is_same):
    def listing(repo, commit):
        if changes is None:
            raise UserError("the hub no longer has it")
        return FILES | (changes if commit == NEW else {})

    monkeypatch.setattr(hub, "model_listing", listing)
    monkeypatch.setattr(hub, "resolve_commit", lambda repo, kind, revision: revision)
    with Workspace(tmp_path).active():
        with ReplyStore(tmp_path / ".seethink", identity(OLD)).writer() as append:
            append("0" * 64, Reply())

        assert (identity(NEW) == identity(OLD)) == is_same
        changes = None  # without the hub, what was found out still holds
        assert (identity(NEW) == identity(OLD)) == is_same
