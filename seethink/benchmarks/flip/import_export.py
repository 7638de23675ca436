"""Reading the result files of the FLIP authors' scripts. Their own `acc` marks are never used."""

import functools
from pathlib import Path
from typing import Any

from seethink.benchmarks.flip import SIDES
from seethink.benchmarks.flip.tasks import item_id
from seethink.benchmarks.protocol import Recording, Response
from seethink.core.errors import UserError
from seethink.files.json_yaml import read_json

RESULT_SUFFIXES = (".json", ".json.gz")
RUN_COLUMNS = ("flip_set", "context_size")
_ANSWERS = {"left": SIDES[0], "1": SIDES[0], "right": SIDES[1], "2": SIDES[1]}


@functools.lru_cache(maxsize=64)
def recorded_response(guess: str) -> Response:
    """Return the response for a recorded guess, which is a side, a note of failure or a model's whole reply."""
    word = guess.strip().lower()
    if word in _ANSWERS:
        return Response(guess, answer=_ANSWERS[word])
    # Only the tail of a failed reply survives, and a digit in a tail is no answer.
    if word == "unparsed" or word.startswith("failed, model_response"):
        return Response(guess, "unparsed")
    return Response(guess, "error") if word.startswith(("error", "failed")) else Response(guess)


def _recording(reasoner: str, texts: str, results: Any, path: Path) -> Recording:
    if not isinstance(results, dict):
        raise UserError(f"{path}: flips_res of {reasoner} with {texts} is not an object of flips. Fetch it again.")
    responses = {}
    for flip, result in results.items():
        guess = result.get("guess") if isinstance(result, dict) else None
        if not isinstance(guess, str | int) or item_id(flip) in responses:
            raise UserError(f"{path}: {flip} has no guess, or has two, under {reasoner} with {texts}. Fix it.")
        # Whatever is not a side is the script's note of a failure, never a reply to read.
        response = recorded_response(str(guess))
        responses[item_id(flip)] = response if response.answer or response.status else Response(str(guess), "error")
    summariser, _, captioner = texts.rpartition("__")
    roles = {"captioner": captioner, "summariser": summariser, "reasoner": reasoner}
    return Recording(responses, {role: name for role, name in roles.items() if name})


def read_recordings(path: Path) -> list[Recording]:
    """Return a run for each reasoner and captioner in the file."""
    content = read_json(path)
    recordings = [
        _recording(reasoner, texts, run["flips_res"], path)
        for reasoner, runs in (content.items() if isinstance(content, dict) else ())
        for texts, run in (runs.items() if isinstance(runs, dict) else ())
        if isinstance(run, dict) and "flips_res" in run
    ]
    if not recordings:
        raise UserError(
            f'{path}: not a FLIP result file, which has {{"<reasoner>": {{"<captioner>": {{"flips_res": ...}}}}}}. '
            "If it answers other questions, name them, as in dataset=multi or dataset=table dataset.source=FILE."
        )
    return recordings
