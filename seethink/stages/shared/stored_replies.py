"""Bringing into the store the replies that are already paid for, before an experiment makes its first call."""

from collections.abc import Iterable

from seethink.core.schema import Experiment
from seethink.core.workspace import Workspace
from seethink.files import secrets
from seethink.models import registry
from seethink.store.adoption import adopt_earlier_replies
from seethink.store.layout import open_store
from seethink.store.packs import receive_packs


def gather_replies(experiments: Iterable[Experiment], workspace: Workspace) -> None:
    """Those that co-authors shared, and those that an earlier release stored."""
    receive_packs(workspace)
    for config in (config for experiment in experiments for config in experiment.models.values()):
        if registry.is_users_own(config) or secrets.variables(config.settings):
            adopt_earlier_replies(open_store(workspace.store), registry.identity(config))
