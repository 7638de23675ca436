"""FLIP (Plesner, Kuzhagaliyev and Wattenhofer, 2025): which of two orders of four pictures tells a story?"""

from seethink.benchmarks.protocol import Benchmark
from seethink.config.schema import Experiment
from seethink.errors import announce

SPLITS = ("train", "validation", "test")
SIDES = ("Left", "Right")  # answers 1 and 2
CONSENSUS = ("Strong", "Weak")
STACK_SIZE = 4


def _refine(experiment: Experiment) -> Experiment:
    if experiment.modality.choice == "text":
        announce("a flip has no text of its own, so modality=text only measures which side the model prefers")
    return experiment


BENCHMARK = Benchmark(
    wording=lambda prompt: "flip",
    reply_tokens=lambda prompt: 512 if prompt.reasoning else 32,
    splits=SPLITS,
    named_sets={
        "val_half_1": ("validation",),
        "val_half_2": ("train",),
        "history_pool_1": ("train",),
        "history_pool_2": ("train",),
        "short_train": SPLITS,
        "short_validation": SPLITS,
    },
    filters={"consensus": CONSENSUS},
    optional_placeholders=frozenset({"position"}),
    refine=_refine,
)
