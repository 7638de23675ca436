"""A run's result in a line, and its warnings."""

from collections.abc import Mapping
from typing import Any

from seethink.core.errors import notify, warn
from seethink.runs.aggregates import score_text

_WIDE_RANGE = 0.05  # of the highest possible score


def _swap(metrics: Mapping[str, Any]) -> str:
    """Return the headline's words on `prompt.swap`, if the run used it."""
    swap = metrics.get("swap")
    if not swap or swap["consistency"] is None:
        return ""
    # A question with fewer options has fewer orders.
    _, *others = (
        f"{variant} {figures['score']:.1f}%" + (f" of {figures['n']:,}" if figures["n"] != metrics["n"] else "")
        for variant, figures in swap["orders"].items()
    )
    return f"; {', '.join(others)}, consistent on {swap['consistency']:.1f}%, combined {swap['combined']['score']:.1f}%"


def is_wide_range(metrics: Mapping[str, Any]) -> bool:
    """Return whether the replies that the rules could not decide leave enough points open to show the range."""
    high = metrics.get("score_high")
    return high is not None and bool(high - metrics["score"] >= _WIDE_RANGE * metrics.get("maximum", 100))


def _people(metrics: Mapping[str, Any]) -> str:
    if not (figures := metrics.get("people")):
        return ""
    agreed = [
        f"the {marker} agreed on {figures[marker]['agreed']:,} of {figures[marker]['n']:,}"
        for marker in ("rules", "judge")
        if marker in figures
    ]
    marks = "1 mark is" if figures["marks"] == 1 else f"{figures['marks']:,} marks are"
    return f"; {marks} a person's" + (f", and in their sample {' and '.join(agreed)}" if agreed else "")


def headline(metrics: Mapping[str, Any]) -> str:
    """Return the run's score with its interval, its statuses and the figures that stand beside it, in one line."""
    statuses = ", ".join(f"{count:,} {status}" for status, count in metrics["status"].items() if count)
    items = f"{metrics['n']:,} items ({statuses})"
    if metrics["score"] is None:
        return f"cannot score: the dataset has no answers or points for these {items}"
    maximum = metrics.get("maximum")
    kind = ("supervised " if metrics.get("supervised") else "") + ("judged " if "judge" in metrics else "")
    interval = f"95% interval {metrics['ci_low']:.1f} to {metrics['ci_high']:.1f}"
    line = f"{kind}score {score_text(metrics['score'], maximum)} ({interval}) on {items}"
    if is_wide_range(metrics):
        line += f"; up to {score_text(metrics['score_high'], maximum)} if the undecided replies are right"
    if "rules" in metrics:
        line += f"; by the rules alone, {score_text(metrics['rules']['score'], maximum)}"
    if "careful" in metrics:
        line += f"; read carefully, {metrics['careful']['score']:.1f}%"
    if "mean_of_rows" in metrics:
        line += f"; aggregate {metrics['aggregate']}; mean of rows {metrics['mean_of_rows']['score']:.1f}%"
    return line + _swap(metrics) + _people(metrics)


def warning_lines(warnings: Mapping[str, str], run: str = "") -> list[str]:
    """Return each warning's sentence followed by its name, and preceded by `run` if that is given."""
    return [f"{run}: {text} [{name}]" if run else f"{text} [{name}]" for name, text in warnings.items()]


def show_warnings(warnings: Mapping[str, str], run: str = "") -> None:
    for line in warning_lines(warnings, run):
        warn(line)


def show_result(metrics: Mapping[str, Any]) -> None:
    notify("result", headline(metrics))
    show_warnings(metrics.get("warnings", {}))
