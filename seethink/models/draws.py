"""Independent samples for items that happen to have the same prompt."""

from collections.abc import Hashable, Iterable

from seethink.core.messages import Generation


def assign_draws(generation: Generation, prompts: Iterable[tuple[str, Hashable]]) -> list[str]:
    """The `draw` of each named prompt.

    The first name with a prompt takes the plain request, so that a reply stored for that prompt serves it. Every
    other takes its own name, which stays the same however the selection changes.
    """
    is_greedy = generation.temperature == 0 or generation.top_k == 1  # with no temperature, most models sample
    first: dict[Hashable, str] = {}
    return ["" if is_greedy or first.setdefault(prompt, name) == name else name for name, prompt in prompts]
