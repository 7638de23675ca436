"""score: replies meet their labels, and the run folder is written."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seethink.analysis.summary import headline
from seethink.benchmarks.protocol import Conversation, Response, Status
from seethink.config.schema import Experiment
from seethink.files.writing import write_json
from seethink.items import slot
from seethink.pipeline import usage
from seethink.pipeline.artefacts import CAPTIONS, EVALUATED, LABELS, OCR, PROMPTS, REPLIES, SUMMARIES, Artefact
from seethink.pipeline.context import Context
from seethink.pipeline.run_folder import Outcome, write_run

_FAILURES: dict[str, Status] = {"refusal": "refused", "error": "error", "unavailable": "error"}
_TEXTS = {"caption": CAPTIONS, "summary": SUMMARIES, "ocr": OCR}
_MODEL_STAGES: dict[str, tuple[str, Artefact[Any]]] = {
    "caption": ("captioner", CAPTIONS),
    "summarise": ("summariser", SUMMARIES),
    "ocr": ("ocr", OCR),
    "reason": ("reasoner", REPLIES),
}


@dataclass(frozen=True)
class Section:
    experiment: Experiment  # all of it, because config.yaml records all of it


def configure(experiment: Experiment) -> Section:
    return Section(experiment)


def plugins(section: Section) -> list[str]:
    return [f"{section.experiment.dataset.benchmark}.score"]


def as_text(conversation: Conversation) -> str:
    """The system text and every turn. A picture shows as `[IMAGE_n]`, unless the text just named it so."""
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
    return "\n".join(filter(None, [conversation.system, *turns]))


def _outcomes(work: Path) -> Iterator[Outcome]:
    last_replies = {row.id: row.reply for row in REPLIES.read(work) if row.variant == "main"}
    for item, label, prompted in zip(EVALUATED.read(work), LABELS.read(work), PROMPTS.read(work), strict=True):
        assert item.id == label.id == prompted.id, "the artefacts come from different selections"
        prompt = as_text(prompted.conversations[0]) if prompted.conversations else ""
        if reply := last_replies.get(item.id):
            response = Response(reply.text, _FAILURES.get(reply.stop), reply.stop == "length", prompt)
            yield Outcome(item, label, response, {"error": reply.error, "reasoning": reply.reasoning})
        else:
            response = Response(status="error" if prompted.error else "missing", prompt=prompt)
            yield Outcome(item, label, response, {"error": prompted.error})


def _plot_rows(metrics: dict[str, Any]) -> list[dict[str, Any]]:
    """For `dvc plots show`, which needs a list."""
    groups = {
        f"{key.removeprefix('by_')}: {value}": figures
        for key, by_value in metrics.items()
        if key.startswith("by_")
        for value, figures in by_value.items()
    }
    return [
        {"items": name, "score": each["score"], "n": each["n"]} for name, each in ({"all": metrics} | groups).items()
    ]


def run(section: Section, context: Context) -> None:
    work = context.work
    texts = {kind: {row.name: row.text for row in artefact.read(work)} for kind, artefact in _TEXTS.items()}
    tallies = {stage: artefact.header(work) for stage, (_, artefact) in _MODEL_STAGES.items()}
    served = {
        role: section.experiment.models[role].model_copy(update={"served_models": ids})
        for stage, (role, _) in _MODEL_STAGES.items()
        if (ids := tallies[stage]["served_models"])
    }
    experiment = section.experiment.model_copy(update=served)
    metrics = write_run(context.out, experiment, _outcomes(work), texts, usage.collect_receipts(work, tallies))
    write_json(work / "breakdown.json", _plot_rows(metrics))
    print(headline(metrics), flush=True)
