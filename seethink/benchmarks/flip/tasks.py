"""One FLIP task, in the schema of the authors' folders or in that of the hub."""

from dataclasses import dataclass
from typing import Any

from seethink.benchmarks.flip import CONSENSUS, SIDES, STACK_SIZE
from seethink.core.errors import UserError
from seethink.files.pictures import SUFFIXES


@dataclass(frozen=True, slots=True)
class Task:
    id: str
    pictures: tuple[str, ...]  # the left stack from the top, then the right one
    answer: str
    consensus: str
    votes: dict[str, int]
    author: str | None


def _last_step(path: str) -> str:
    return path.strip().replace("\\", "/").rpartition("/")[2]


def item_id(written: str) -> str:
    """Return the `<id>` in `/flip/<id>`, `_flip_<id>` or `_flip_<id>.json`."""
    return _last_step(written).removeprefix("_flip_").removesuffix(".json")


def picture_name(written: str) -> str:
    """Return `<uuid>.png` for a blob address, a bare uuid or a path, whatever the picture's real format."""
    name = _last_step(written)
    stem, dot, suffix = name.rpartition(".")
    return f"{stem if dot + suffix.lower() in SUFFIXES else name}.png"


def _stacks(task: dict[str, Any]) -> list[list[Any]]:
    if "left_stack" in task:
        return [[task["images"][str(index)] for index in task[key]] for key in ("left_stack", "right_stack")]
    # The keys give the positions, since the order of a JSON object means nothing.
    return [[task[key][str(row)] for row in range(len(task[key]))] for key in ("image_lst1", "image_lst2")]


def _vote_count(written: object) -> int:
    count = "0" if written in (None, "", "-") else str(written).strip()
    if not count.isdecimal():
        raise ValueError(f"a vote count is {written!r}, not a number or '-'")
    return int(count)


def _author(task: dict[str, Any]) -> str | None:
    author = str((task.get("details") or {}).get("Author:") or "").strip()
    # An address of zeros is a placeholder, not one very busy author.
    return author if author.removeprefix("0x").strip("0-") else None


def _parse(task: object) -> Task:
    if not isinstance(task, dict):
        raise ValueError("it is not a JSON object")
    stacks = _stacks(task)
    names = [name for stack in stacks for name in stack]
    if any(len(stack) != STACK_SIZE for stack in stacks) or not all(isinstance(n, str) and n for n in names):
        raise ValueError(f"each stack must name {STACK_SIZE} pictures")
    agreed = task["agreed_answer"]
    if not isinstance(agreed, list) or len(agreed) != 2 or agreed[0] not in SIDES or agreed[1] not in CONSENSUS:
        raise ValueError(f"agreed_answer is {agreed!r}, not [Left or Right, Strong or Weak]")
    flip_id = item_id(task["task_id"] if "task_id" in task else task["name"])
    if not flip_id:
        raise ValueError("its name is empty")
    votes = {side: _vote_count((task.get("votes") or {}).get(side)) for side in SIDES}
    return Task(flip_id, tuple(map(picture_name, names)), agreed[0], agreed[1], votes, _author(task))


def parse_task(content: object, where: str) -> Task:
    """Return the task in a file's or a row's JSON, or say what is wrong with it."""
    try:
        return _parse(content)
    except (KeyError, ValueError, TypeError, AttributeError) as error:
        cause = f"the key {error} is missing" if isinstance(error, KeyError) else error
        raise UserError(f"{where}: not a FLIP task ({cause}). Fix the file or remove it.") from error
