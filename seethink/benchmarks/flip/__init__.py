"""FLIP (Plesner, Kuzhagaliyev and Wattenhofer, 2025): which of two orders of four pictures tells a story?"""

from seethink.benchmarks.protocol import Benchmark
from seethink.core.errors import UserError, announce
from seethink.core.schema import Experiment

SPLITS = ("train", "validation", "test")
SIDES = ("Left", "Right")  # answers 1 and 2
CONSENSUS = ("Strong", "Weak")
STACK_SIZE = 4


def _refine(experiment: Experiment) -> Experiment:
    prompt, modality = experiment.prompt, experiment.modality
    if modality.choice == "text" and "reasoner" in experiment.models:
        announce("a flip has no text of its own, so modality=text only measures which side the model prefers")
    if modality.choice == "recorded":
        return experiment
    if prompt.style != "plain" and not (modality.captions or modality.ocr):
        raise UserError(
            f"prompt={prompt.choice} cannot work with modality={modality.choice}, since it quotes the pictures' "
            "texts. Valid choices: caption, ocr, caption_ocr."
        )
    if prompt.style != "plain" and prompt.reasoning:
        raise UserError(f"prompt={prompt.choice} has no wording that asks for reasoning. Use prompt=cot.")
    if prompt.decide == "likelihood" and (prompt.style != "plain" or not (modality.captions or modality.ocr)):
        raise UserError(
            "prompt.decide=likelihood compares two orders of the pictures' texts and asks nothing. "
            "Use prompt=likelihood, with modality=caption, ocr or caption_ocr."
        )
    if prompt.style == "history" and not (prompt.run and prompt.k):
        raise UserError("prompt=history needs exemplars. Set prompt.run to a finished run's name, and prompt.k.")
    return experiment


BENCHMARK = Benchmark(
    wording=lambda prompt: "flip",
    short_reply_tokens=lambda prompt: 512 if prompt.reasoning else 32,
    answer_pattern=r"Solution\W{1,5}[12]",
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
    prompt_options=frozenset({"seed", "run", "k", "decide", "swap"}),
    prompt_styles=("reframed", "reframed_wording", "history"),
    imports_cover_recorded_items=True,
    optional_placeholders=frozenset({"position"}),
    item_set_key="flip_set",
    refine=_refine,
    paper="Plesner, Kuzhagaliyev and Wattenhofer, “FLIP Reasoning Challenge”, 2025, arXiv:2504.12256",
    citation="""@inproceedings{plesner2025flip,
  author = {Plesner, Andreas and Kuzhagaliyev, Turlan and Wattenhofer, Roger},
  title = {{FLIP} Reasoning Challenge},
  booktitle = {First Workshop on Open Science for Foundation Models at ICLR 2025},
  year = {2025},
  note = {arXiv:2504.12256}
}""",
    scoring=(
        "Fixed rules read the side that a reply plainly chose, leaving out its thinking, and it was marked against "
        "the side that the voters agreed on. Flips are clustered by author."
    ),
    reference_scores={"target": 71.0, "human": 95.3},
    sides=SIDES,
    thumbnail_pixels=128,
)
