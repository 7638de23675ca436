"""The words in which a captioner, or the reasoner that guides it, is told an item's question."""

import re

from seethink.core.items import PICTURE_SLOT, Item, Picture

_LEADING_SLOTS = re.compile(rf"\A(?:\s*{PICTURE_SLOT.pattern})+")


def question_values(item: Item, shown: Picture | None = None) -> dict[str, str]:
    """Return the values of `{question}` and `{options}`, for a model that sees only the picture `shown`."""

    def named(slot: re.Match[str]) -> str:
        if shown is None:
            return f"[picture {slot[1]}]"
        return "[this picture]" if shown in item.pictures[int(slot[1]) - 1 : int(slot[1])] else "[another picture]"

    # The letters are left out. A caption that named one would mislead once the swap control moves the options.
    options = "\n".join(f"- {option}" for option in item.details.get("options", ()) if option)
    texts = {"question": _LEADING_SLOTS.sub("", item.text).strip(), "options": options}
    return {name: PICTURE_SLOT.sub(named, text) for name, text in texts.items()}
