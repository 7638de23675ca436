"""The stage `score`: it marks the replies against their labels, and writes the run folder."""

import dataclasses
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seethink.benchmarks.protocol import MAIN, Conversation, Response, Status
from seethink.core.items import slot
from seethink.core.schema import Experiment
from seethink.core.workspace import Workspace
from seethink.files.digests import digest
from seethink.files.writing import write_json
from seethink.models.registry import backend_module
from seethink.runs.summary import show_result
from seethink.scoring.metrics import named_metrics
from seethink.stages.shared import judge, people, usage
from seethink.stages.shared.artefacts import (
    CAPTION_VECTORS,
    CAPTIONS,
    EVALUATED,
    LABELS,
    OCR,
    PICTURE_VECTORS,
    PROMPTS,
    REPLIES,
    SUMMARIES,
    Answered,
    Artefact,
    PictureTexts,
    all_inferred,
)
from seethink.stages.shared.context import Context
from seethink.stages.shared.grading import Outcome, grade, write_run

_FAILURES: dict[str, Status] = {"refusal": "refused", "error": "error", "unavailable": "error"}
_TEXTS = {"caption": CAPTIONS, "summary": SUMMARIES, "ocr": OCR}
_MODEL_STAGES: dict[str, tuple[str, Artefact[Any]]] = {
    "caption": ("captioner", CAPTIONS),
    "summarise": ("summariser", SUMMARIES),
    "ocr": ("ocr", OCR),
    "embed_captions": ("text_encoder", CAPTION_VECTORS),
    "embed_pictures": ("picture_encoder", PICTURE_VECTORS),
    "reason": ("reasoner", REPLIES),
}


@dataclass(frozen=True)
class Section:
    experiment: Experiment  # all of it, because config.yaml records all of it
    verdicts: str  # the digest of people's verdicts, so that DVC scores again when one changes


def configure(experiment: Experiment) -> Section:
    return Section(experiment, digest(people.read_verdicts(Workspace.current())))


def plugins(section: Section) -> list[str]:
    experiment = section.experiment
    modules = [f"{experiment.dataset.benchmark}.{module}" for module in ("score", "reorder")]
    modules += [name.rpartition(".")[0] for name in named_metrics(experiment.dataset.options) if "." in name]
    return [*modules, backend_module(experiment.judge)] if experiment.judge else modules


def as_text(conversation: Conversation) -> str:
    """Return the system text and the turns as one text, with `[IMAGE_n]` once in the place of each picture."""
    numbers = itertools.count(1)
    turns = []
    for turn in conversation.turns:
        text = ""
        for part in turn:
            if isinstance(part, str):
                text += part
            else:
                tag = slot(next(numbers))
                text += "" if text.endswith(tag) else tag
        turns.append(text)
    plain_texts = [] if turns else [conversation.lead + text for text in conversation.options.values()]
    return "\n".join(filter(None, [conversation.system, *turns, *plain_texts]))


def _response(row: Answered, prompt: str) -> Response:
    reply = row.reply
    if row.probabilities is not None:
        return Response.deciding(row.probabilities, reply.text, prompt)
    return Response(reply.text, _FAILURES.get(reply.stop), reply.stop == "length", prompt)


def read_outcomes(work: Path) -> Iterator[Outcome]:
    """Yield each evaluated item with its label and its last replies, from the earlier stages' files."""
    last_turns: dict[str, dict[str, Answered]] = defaultdict(dict)
    for row in REPLIES.read(work):
        last_turns[row.id][row.variant] = row
    for item, label, prompted in zip(EVALUATED.read(work), LABELS.read(work), PROMPTS.read(work), strict=True):
        assert item.id == label.id == prompted.id, "the artefacts come from different selections"
        prompts = {conversation.variant: as_text(conversation) for conversation in prompted.conversations}
        rows = last_turns.pop(item.id, {})
        responses = {variant: _response(row, prompts.get(variant, "")) for variant, row in rows.items()}
        if MAIN in rows:
            notes = {"error": rows[MAIN].reply.error, "reasoning": rows[MAIN].reply.reasoning}
            yield Outcome(item, label, responses.pop(MAIN), notes, responses)
        else:
            response = Response(status="error" if prompted.error else "missing", prompt=prompts.get(MAIN, ""))
            yield Outcome(item, label, response, {"error": prompted.error})


def preview_judge(experiment: Experiment, context: Context, is_to_come: Callable[[str], object]) -> None:
    """Count the judge's calls for `seethink plan`, supposing that every reply still to come needs one."""
    assert experiment.judge
    requests = []
    for outcome in read_outcomes(context.work):
        if is_to_come(outcome.response.text):
            graded = grade(dataclasses.replace(outcome, response=Response(status="unparsed")), experiment)
        else:
            graded = grade(outcome, experiment)
        if case := judge.case_of(graded, outcome.response, experiment):
            requests.append(case.request(experiment.judge))
    with context.calling(experiment.judge, "judge", "judge") as caller:
        caller.ask(requests)


def _plot_rows(metrics: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the scores by group as a list, which `dvc plots show` needs."""
    groups = {
        f"{key.removeprefix('by_')}: {value}": figures
        for key, by_value in metrics.items()
        if key.startswith("by_")
        for value, figures in by_value.items()
    }
    return [
        {"items": name, "score": figures["score"], "n": figures["n"]}
        for name, figures in ({"all": metrics} | groups).items()
    ]


def run(section: Section, context: Context) -> None:
    work = context.work
    texts = {kind: PictureTexts(artefact.read(work)) for kind, artefact in _TEXTS.items()}
    tallies = {stage: artefact.header(work) for stage, (_, artefact) in _MODEL_STAGES.items()}
    ids = {role: tallies[stage]["served_models"] for stage, (role, _) in _MODEL_STAGES.items()}
    if guide := tallies["caption"].get("guide"):
        tallies["guide"] = guide
        ids["reasoner"] = sorted({*ids["reasoner"], *guide["served_models"]})
    models = section.experiment.models
    served = {role: models[role].model_copy(update={"served_models": ids[role]}) for role in ids if ids[role]}
    experiment = section.experiment.model_copy(update=served | {"inferred": all_inferred(work)})
    spent = usage.collect_receipts(work, tallies)
    metrics = write_run(context.out, experiment, read_outcomes(work), texts, spent, context)
    write_json(work / "breakdown.json", _plot_rows(metrics))
    show_result(metrics)
