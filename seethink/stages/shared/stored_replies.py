"""Bringing into the store the replies that are already paid for, before an experiment makes its first call."""

import functools
from collections.abc import Iterable

from seethink.core import migrations
from seethink.core.errors import announce
from seethink.core.schema import Experiment
from seethink.core.workspace import Workspace
from seethink.models import registry
from seethink.store import upkeep
from seethink.store.packs import absent_packs, receive_packs
from seethink.store.replies import ReplyStore


def gather_replies(experiments: Iterable[Experiment], workspace: Workspace) -> None:
    """Add the replies that co-authors shared, that were set aside as unused, or that an earlier release stored."""
    if absent := absent_packs(workspace):
        announce(f"{absent} packs of shared replies are not here. Run `dvc pull`, or their calls are made again")
    receive_packs(workspace)
    former_limits = functools.cache(lambda: migrations.former_limits(workspace))
    for config in (config for experiment in experiments for config in experiment.models.values()):
        identity = registry.identity(config)
        upkeep.restore_from_trash(workspace.store, identity)
        replies = ReplyStore(workspace.store, identity)
        has_adopted = migrations.adopt_earlier_replies(workspace.store, identity, registry.identity_in_0_2(config))
        if has_adopted or replies.lacks_limits:
            replies.note_limits(former_limits(), is_earlier=True)
