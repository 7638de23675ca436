"""MULTI (Zhu, Xu, Chen, Yu and others, 2025): Chinese exam questions with and without pictures."""

from typing import Any, Literal

from seethink.benchmarks.multi.points import Kind
from seethink.benchmarks.protocol import Benchmark
from seethink.core.errors import UserError, announce
from seethink.core.schema import Experiment, Strict
from seethink.scoring.replies import Position

KINDS: dict[str, Kind] = {"单选": "SA", "多选": "MA", "填空": "FB", "解答": "OP", "其他": "other"}
PICTURE_CLASSES = ("NI", "SI", "MI")  # none, one, several
PICTURE_WORDS = ("none", "one", "several")
LEVELS = {"初中": "JuH", "高中": "SeH", "大学": "Uni", "社会": "Society", "其他": "Other"}
SUBJECT_LEVELS = {"驾考": "Driv", "行测": "AAT"}  # the leaderboard counts these apart, whatever their level


class Options(Strict):
    """MULTI's own keys under `dataset`."""

    answer_position: Position | None = None
    problem_file: str | None = None
    knowledge_file: str | None = None


class PromptSettings(Strict):
    """MULTI's own keys under `prompt`."""

    language: Literal["zh", "en"] | None = None
    system: Literal["separate", "merged", "none"] = "separate"
    background: bool = True
    knowledge: bool = False
    example: bool = False
    captions: Literal["appended", "inline"] = "appended"
    in_turn: bool = False
    blank_picture: bool = False


def _refine(experiment: Experiment) -> Experiment:
    """Refuse the settings that only FLIP takes, and fill in the language and the answer's position."""
    prompt, modality = experiment.prompt, experiment.modality
    if modality.pictures == "stacked":
        raise UserError(
            f"modality={modality.choice} cannot work with dataset={experiment.dataset.choice}, whose pictures form "
            "no stories. Valid choices: text, caption, ocr, caption_ocr, image."
        )
    if prompt.decide == "likelihood":
        raise UserError("prompt.decide=likelihood compares FLIP's two orders. Valid choices here: generate, choice.")
    if prompt.decide == "choice" and experiment.questions.types != ["SA"]:
        announce("prompt.decide=choice applies only to single-choice questions. The other replies are generated")
    applies = {
        "in_turn": modality.pictures != "none",
        "blank_picture": modality.pictures != "none",
        "captions": modality.captions or modality.ocr,
    }
    settled: dict[str, Any] = {"language": prompt.language or "zh"}
    for key in sorted(prompt.options.keys() & applies.keys()):
        if not applies[key]:  # the key is reset, so that a sweep over it runs this experiment only once
            announce(f"prompt.{key} changes nothing with modality={modality.choice}")
            settled[key] = PromptSettings.model_fields[key].default
    position = experiment.dataset.options.get("answer_position") or ("end" if prompt.reasoning else "start")
    dataset = experiment.dataset.model_copy(update={"answer_position": position})
    return experiment.model_copy(update={"prompt": prompt.model_copy(update=settled), "dataset": dataset})


BENCHMARK = Benchmark(
    wording=lambda prompt: f"multi_{prompt.language}",
    named_sets={"elite": ()},
    filters={
        "type": tuple(KINDS.values()),
        "pictures": (*PICTURE_CLASSES, *PICTURE_WORDS, "0", "1", "2"),
        "subject": (),
        "education": (*LEVELS, *LEVELS.values(), *SUBJECT_LEVELS.values()),
    },
    options=Options,
    prompt_options=frozenset({"decide"}),
    prompt_settings=PromptSettings,
    ships_texts=True,
    ocr_separator="、",
    optional_placeholders=frozenset({"topic", "type"}),
    voting_types=("SA", "MA"),
    refine=_refine,
    paper="Zhu and others, “MULTI: Multimodal Understanding Leaderboard with Text and Images”, 2025, arXiv:2402.03173",
    citation="""@article{zhu2025multi,
  author = {Zhu, Zichen and Xu, Yang and Chen, Lu and others},
  title = {{MULTI}: Multimodal Understanding Leaderboard with Text and Images},
  journal = {Science China Information Sciences},
  volume = {68},
  year = {2025},
  note = {arXiv:2402.03173}
}""",
    scoring=(
        "Replies were read and marked by the rules of MULTI's official scorer, with partial credit for multiple "
        "choice and ROUGE for open answers. The sub-questions of a problem form a cluster."
    ),
    reference_scores={"human expert on Elite": 73.1, "human expert": 86.1},
    further_scores={"careful": "read carefully", "elite": "Elite only"},
    value_names={
        "type": {"SA": "single choice", "MA": "multiple choice", "FB": "fill in the blank", "OP": "open answer"},
        "pictures": {"NI": "no picture", "SI": "one picture", "MI": "several pictures"},
        "education": {"JuH": "junior high", "SeH": "senior high", "Uni": "university"}
        | {"Driv": "driving test", "AAT": "aptitude test"},
    },
    blank_marker="[MASK]",
)
