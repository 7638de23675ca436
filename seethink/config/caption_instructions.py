"""Settling what a captioner is asked: one instruction, the extended questions, or a guide's advice."""

from collections.abc import Collection
from typing import Any

from seethink.benchmarks.templates import placeholders
from seethink.core.errors import UserError, unknown
from seethink.core.schema import Experiment, ModelConfig

_ABOUT_THE_ITEM = ("question", "options")


def _settle_questions(captioner: dict[str, Any], summarised: bool) -> None:
    extended = captioner.pop("extended", "auto")
    if extended not in ("auto", True, False):
        raise unknown("captioner.extended", extended, ("auto", "true", "false"))
    if not (summarised if extended == "auto" else extended):
        captioner["questions"] = None
    elif not captioner.get("instruction") or not captioner.get("questions"):
        raise UserError(
            f"captioner={captioner['choice']} has no instruction or no questions, so it cannot give extended "
            "captions. Choose another captioner, or summarise its plain captions with captioner.extended=false."
        )


def _settle_guide(captioner: dict[str, Any]) -> None:
    guided, ending = captioner.pop("guided", False), captioner.pop("guided_ending", "")
    if guided not in (True, False):
        raise unknown("captioner.guided", guided, ("true", "false"))
    if not guided:
        captioner["guide"] = None
        return
    if not captioner.get("instruction") or not captioner.get("guide") or captioner["questions"]:
        raise UserError(
            "captioner.guided needs captioner.instruction and captioner.guide, and cannot go with extended captions. "
            "Set both, and captioner.extended=false."
        )
    if "look_for" not in placeholders(str(captioner["instruction"])):
        captioner["instruction"] = f"{captioner['instruction']}{ending}"


def settle_instructions(captioner: dict[str, Any], summarised: bool) -> None:
    """Remove the questions and the guide from a captioner's settings, unless they will be asked."""
    if "_target_" in captioner:
        _settle_questions(captioner, summarised)
        _settle_guide(captioner)


def _check_template(key: str, template: str | None, offered: Collection[str]) -> None:
    used = placeholders(template or "")
    # {Question} is no placeholder, and would reach the model as it is.
    miscased = placeholders((template or "").lower()) - used
    if stray := sorted(used.difference(offered) | miscased):
        usable = ", ".join(f"{{{name}}}" for name in offered) or "none"
        raise UserError(
            f"{key} has a placeholder that cannot be filled in: {{{stray[0]}}}. It can use, in lower case: {usable}. "
            f"Write {{{{{stray[0]}}}}} for the braces themselves."
        )


def check_instructions(experiment: Experiment) -> None:
    """Raise if an instruction for the captioner or for OCR has a placeholder that cannot be filled in."""
    captioner, ocr = experiment.captioner, experiment.ocr
    if isinstance(ocr, ModelConfig):
        _check_template("ocr.instruction", ocr.instruction, ())
    if not isinstance(captioner, ModelConfig):
        return
    _check_template("captioner.guide", captioner.guide, _ABOUT_THE_ITEM)
    offered = (*_ABOUT_THE_ITEM, "look_for") if captioner.guide else _ABOUT_THE_ITEM
    templates = captioner.questions or [captioner.instruction or ""]
    for template in templates:
        _check_template("captioner.questions" if captioner.questions else "captioner.instruction", template, offered)
    if any(map(placeholders, templates)) and not isinstance(experiment.reasoner, ModelConfig):
        raise UserError(
            f"reasoner={experiment.reasoner.choice} takes one caption for each picture, whatever the question. "
            "Take the placeholders out of captioner.instruction, and unset captioner.guided."
        )
