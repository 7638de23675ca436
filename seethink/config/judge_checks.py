"""Whether an experiment's judge can do its work."""

from seethink.benchmarks.protocol import scorer
from seethink.benchmarks.templates import placeholders
from seethink.core.errors import UserError
from seethink.core.schema import Experiment

# For each template: the placeholders that it must hold, and those that it may.
_PLACEHOLDERS = {
    "choose": ({"options", "reply"}, {"question", "several"}),
    "mark": ({"reference", "reply"}, {"question"}),
}


def check_judge(experiment: Experiment) -> None:
    """Raise if the benchmark cannot use a judge, or if the judge's wording has the wrong placeholders."""
    if not (judge := experiment.judge):
        return
    if not hasattr(scorer(experiment.dataset.benchmark), "referral"):
        raise UserError(
            f"judge={judge.choice} cannot work with dataset={experiment.dataset.choice}, whose module `score` has no "
            "function `referral`. Add one, or use judge=none."
        )
    for name, (needed, optional) in _PLACEHOLDERS.items():
        if not needed <= placeholders(getattr(judge.wording, name)) <= needed | optional:
            must, may = (", ".join(f"{{{key}}}" for key in sorted(keys)) for keys in (needed, optional))
            raise UserError(f"judge.wording.{name} must hold {must}. It may hold {may}, and no other placeholder.")
