"""A run's result in a line."""

from collections.abc import Mapping
from typing import Any


def headline(metrics: Mapping[str, Any]) -> str:
    statuses = ", ".join(f"{count:,} {status}" for status, count in metrics["status"].items() if count)
    items = f"{metrics['n']:,} items ({statuses})"
    if metrics["score"] is None:
        return f"no score: there are no answers or points for these {items}"
    interval = f"95% interval {metrics['ci_low']:.1f} to {metrics['ci_high']:.1f}"
    return f"score {metrics['score']:.1f}% ({interval}) on {items}"
