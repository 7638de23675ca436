"""score: replies meet their labels, and the run folder is written."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, get_args

from seethink.analysis.scores import estimate
from seethink.analysis.summary import headline
from seethink.benchmarks.protocol import Conversation, Graded, Response, Status, scorer
from seethink.config.schema import Experiment
from seethink.files.writing import write_json, write_json_lines, write_yaml
from seethink.items import Item, Picture, slot
from seethink.models.protocol import Reply
from seethink.pipeline import usage
from seethink.pipeline.artefacts import CAPTIONS, EVALUATED, LABELS, PROMPTS, REPLIES, Prompted
from seethink.pipeline.context import Context

_FAILURES: dict[str, Status] = {"refusal": "refused", "error": "error", "unavailable": "error"}


@dataclass(frozen=True)
class Section:
    experiment: Experiment  # all of it, because config.yaml records all of it


def configure(experiment: Experiment) -> Section:
    return Section(experiment)


def plugins(section: Section) -> list[str]:
    return [f"{section.experiment.dataset.benchmark}.score"]


def _as_text(conversation: Conversation) -> str:
    """The system text and every turn, with `[IMAGE_n]` for the nth picture that was sent."""
    numbers = itertools.count(1)
    turns = [
        "".join(slot(next(numbers)) if isinstance(part, Picture) else part for part in turn)
        for turn in conversation.turns
    ]
    return "\n".join(filter(None, [conversation.system, *turns]))


def _response(prompted: Prompted, reply: Reply | None) -> Response:
    prompt = _as_text(prompted.conversations[0]) if prompted.conversations else ""
    if reply is None:
        return Response(status="error" if prompted.error else "missing", prompt=prompt)
    return Response(reply.text, _FAILURES.get(reply.stop), reply.stop == "length", prompt)


def _prediction(graded: Graded, response: Response, notes: dict[str, Any]) -> dict[str, Any]:
    verdict = graded.verdict
    return {
        "id": graded.item.id,
        "prompt": response.prompt,
        "response": response.text,
        "answer": verdict.answer,
        "label": graded.label.answer,
        "status": verdict.status,
        "score": verdict.score,
        "total": verdict.total,
        "groups": graded.groups,
        "cluster": graded.item.cluster,
        **verdict.details,
        **{key: note for key, note in notes.items() if note},
    }


def _item_row(item: Item, captions: dict[str, str | None]) -> dict[str, Any]:
    pictures = [
        {"name": picture.name, "sha256": picture.sha256, "caption": captions.get(picture.name)}
        for picture in item.pictures
    ]
    return {"id": item.id, "text": item.text, "pictures": pictures, "groups": item.groups}


def _metrics(graded: Sequence[Graded], benchmark: str) -> dict[str, Any]:
    counts = Counter(row.verdict.status for row in graded)
    status = {name: counts[name] for name in get_args(Status)}
    return estimate(graded) | {"status": status} | scorer(benchmark).metrics(graded)


def run(section: Section, context: Context) -> None:
    experiment, work, out = section.experiment, context.work, context.out
    grade = scorer(experiment.dataset.benchmark).grade
    last_replies = {row.id: row.reply for row in REPLIES.read(work) if row.variant == "main"}
    graded: list[Graded] = []

    def predictions() -> Iterator[dict[str, Any]]:
        for item, label, prompted in zip(EVALUATED.read(work), LABELS.read(work), PROMPTS.read(work), strict=True):
            assert item.id == label.id == prompted.id, "the artefacts come from different selections"
            reply = last_replies.get(item.id)
            response = _response(prompted, reply)
            graded.append(Graded(item, label, grade(item, label, response, experiment)))
            notes = {"error": reply.error, "reasoning": reply.reasoning} if reply else {"error": prompted.error}
            yield _prediction(graded[-1], response, notes)

    write_json_lines(out / "predictions.jsonl", predictions())
    captions = {row.name: row.text for row in CAPTIONS.read(work)}
    write_json_lines(out / "items.jsonl", (_item_row(row.item, captions) for row in graded))
    write_yaml(out / "config.yaml", experiment.model_dump())
    calls = {"caption": CAPTIONS.header(work)["calls"], "reason": REPLIES.header(work)["calls"]}
    write_json(out / "usage.json", usage.collect_receipts(work, calls))
    metrics = _metrics(graded, experiment.dataset.benchmark)
    write_json(out / "metrics.json", metrics)  # last, so that a folder with metrics is a whole one
    print(headline(metrics), flush=True)
