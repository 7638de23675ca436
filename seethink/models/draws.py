"""Independent samples for items that happen to have the same prompt."""

from collections.abc import Hashable, Iterable

from seethink.core.messages import Generation


def assign_draws(generation: Generation, prompts: Iterable[tuple[str, Hashable]]) -> list[str]:
    """Return the `draw` of each named prompt.

    The first name with a prompt takes the plain request, so that a reply stored for that prompt serves it. Every
    other takes its own name, which stays the same however the selection changes.
    """
    first: dict[Hashable, str] = {}
    return ["" if generation.is_greedy or first.setdefault(prompt, name) == name else name for name, prompt in prompts]
