"""What Anthropic's models accept, which changed with Claude 4.7."""

import re
from typing import Any

_FIRST_CURRENT = (4, 7)
_VERSION = re.compile(r"claude\D*(\d)(?:[-.](\d)(?!\d))?")  # as in claude-3-5-haiku and claude-opus-4-20250514


def is_current(model: str) -> bool | None:
    """Return whether a model takes no temperature and only adaptive thinking, or None if its name does not tell."""
    if version := _VERSION.search(model):
        return (int(version[1]), int(version[2] or 0)) >= _FIRST_CURRENT
    return True if "claude" in model else None


def temperature(settings: dict[str, Any]) -> int | None:
    """Return what `temperature: auto` stands for: 0 where the model accepts it, which none does while it thinks."""
    own_switch = (settings.get("extra_body") or {}).get("thinking")
    thinks = own_switch.get("type") != "disabled" if isinstance(own_switch, dict) else settings.get("thinking")
    return None if thinks or is_current(str(settings.get("model"))) else 0
