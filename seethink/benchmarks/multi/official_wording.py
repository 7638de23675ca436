"""The official tool's prompt sentences, read from the string constants of a user's own eval/prompts.py."""

import ast
import contextlib
import re
import warnings
from pathlib import Path
from typing import Any

from seethink.benchmarks.templates import escaped
from seethink.core.errors import UserError, announce, first_few, one_line, unknown
from seethink.files.decoding import read_text

_TYPES = {
    "sa": ("单选", "single_choice"),
    "ma": ("多选", "multiple_choices"),
    "fb": ("填空", "fill_in_the_blank"),
    "op": ("解答", "discussion_questions"),
}
_GUIDES = ("image", "image_in_turn", "caption", "no_image", "pure_text", "pure_text_with_blank_image")


def _constants(path: Path) -> dict[str, Any]:
    """Return the file's top-level literals by name, including aliases of them. The code is never run."""
    try:
        with warnings.catch_warnings(action="ignore"):  # its regular expressions hold invalid escapes
            module = ast.parse(read_text(path))
    except (SyntaxError, ValueError, RecursionError) as error:
        raise UserError(f"{path}: not Python ({one_line(error)}). Give MULTI's eval/prompts.py.") from error
    constants: dict[str, Any] = {}
    for node in module.body:
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            with contextlib.suppress(ValueError, TypeError, KeyError):
                value = constants[node.value.id] if isinstance(node.value, ast.Name) else ast.literal_eval(node.value)
                constants[node.targets[0].id] = value
    return constants


def _find(constants: dict[str, Any], pattern: str, language: str, *keys: str) -> str | None:
    """Return the first string under a constant whose name fits the pattern, since the names differ by commit."""
    for name, value in constants.items():
        if re.fullmatch(pattern, name) and isinstance(value, dict):
            entry = value.get(language)
            found = [entry.get(key) for key in keys] if isinstance(entry, dict) else [] if keys else [entry]
            if text := next((text for text in found if isinstance(text, str)), None):
                return escaped(text)
    return None


def _strings(value: Any) -> list[str]:
    if isinstance(value, dict):
        return [text for entry in value.values() for text in _strings(entry)]
    return [value] if isinstance(value, str) else []


def _roles(constants: dict[str, Any], language: str) -> dict[str, str | None]:
    """Return the role sentence, which is the one with slots for the topic and the type. Any third slot is dropped."""
    texts = (text for value in constants.values() if isinstance(value, dict) for text in _strings(value.get(language)))
    template = next((escaped(text) for text in texts if text.count("%s") in (2, 3)), None)
    if template is None:
        return {"role": None}
    start, middle, end, *_ = template.split("%s")
    return {"role": f"{start}{{topic}}{middle}{{type}}{end}", "role_without_topic": f"{start}{middle}{{type}}{end}"}


def official_wording(path: Path, language: str) -> dict[str, str]:
    """Return the templates found in the official repository or its prompts.py, and announce those that are not."""
    language = language or "zh"
    if language not in ("zh", "en"):
        raise unknown("language", language, ("zh", "en"))
    path = path / "eval/prompts.py" if path.is_dir() else path
    constants = _constants(path)

    def find(pattern: str, *keys: str) -> str | None:
        return _find(constants, pattern, language, *keys)

    wording = _roles(constants, language)
    for kind, names in _TYPES.items():
        wording[f"format_{kind}"] = find(r"question_(?:noncot_)?prompts", *names)
        if kind != "op":
            wording[f"format_{kind}_cot"] = find("question_cot_prompts", *names) or wording[f"format_{kind}"]
            wording[f"example_{kind}"] = find("fs_shot_guide_example", *names)
    wording |= {f"guide_{guide}": find(r"image_(?:noncot_)?guide_prompts", guide) for guide in _GUIDES}
    wording |= {
        "example_end": find("fs_end_example"),
        "knowledge_intro": (find("knowledge_prompt") or "").removesuffix("%s") or None,
        "ending_direct": find("ending_prompt"),
        "ending_cot": find("ending_cot_prompt"),
        "ending_confirm": find("ending_cot_doublecheck_prompt"),
    }
    found = {name: text for name, text in wording.items() if text is not None}
    if not found:
        raise UserError(f"{path}: holds none of MULTI's prompt constants. Give the repository's eval/prompts.py.")
    if lacking := [name for name in wording if name not in found]:
        announce(
            f"{path} has no '{language}' text for {first_few(lacking, shown=30)}, so seethink's own is used for those"
        )
    # The official tool names the type in Chinese in both languages.
    return found | ({f"type_{kind}": names[0] for kind, names in _TYPES.items()} if "role" in found else {})
