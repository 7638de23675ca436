"""A run's result in a line, and its warnings."""

from collections.abc import Mapping
from typing import Any

from seethink.core.errors import notify, warn
from seethink.runs.aggregates import score_text


def _swap(metrics: Mapping[str, Any]) -> str:
    swap = metrics.get("swap")
    if not swap or swap["consistency"] is None:
        return ""
    # A question with fewer options has fewer orders.
    _, *others = (
        f"{variant} {figures['score']:.1f}%" + (f" of {figures['n']:,}" if figures["n"] != metrics["n"] else "")
        for variant, figures in swap["orders"].items()
    )
    return f"; {', '.join(others)}, consistent on {swap['consistency']:.1f}%, combined {swap['combined']['score']:.1f}%"


def headline(metrics: Mapping[str, Any]) -> str:
    statuses = ", ".join(f"{count:,} {status}" for status, count in metrics["status"].items() if count)
    items = f"{metrics['n']:,} items ({statuses})"
    if metrics["score"] is None:
        return f"cannot score: the dataset has no answers or points for these {items}"
    interval = f"95% interval {metrics['ci_low']:.1f} to {metrics['ci_high']:.1f}"
    careful = f"; read carefully, {metrics['careful']['score']:.1f}%" if "careful" in metrics else ""
    by_row = f"; mean of rows {metrics['mean_of_rows']['score']:.1f}%" if "mean_of_rows" in metrics else ""
    by_row = f"; aggregate {metrics['aggregate']}{by_row}" if by_row else ""
    kind = "supervised " * bool(metrics.get("supervised")) + "judged " * ("judge" in metrics) + "score"
    rules = (
        f"; by the rules alone, {score_text(metrics['rules']['score'], metrics.get('maximum'))}"
        if "judge" in metrics
        else ""
    )
    score = score_text(metrics["score"], metrics.get("maximum"))
    return f"{kind} {score} ({interval}) on {items}{rules}{careful}{by_row}{_swap(metrics)}"


def warning_lines(warnings: Mapping[str, str], run: str = "") -> list[str]:
    return [f"{run}{': ' * bool(run)}{sentence} [{name}]" for name, sentence in warnings.items()]


def show_warnings(warnings: Mapping[str, str], run: str = "") -> None:
    for line in warning_lines(warnings, run):
        warn(line)


def show_result(metrics: Mapping[str, Any]) -> None:
    notify("result", headline(metrics))
    show_warnings(metrics.get("warnings", {}))
