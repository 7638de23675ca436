"""One MULTI problem becomes one item for each of its sub-questions."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from seethink.benchmarks.multi import KINDS, LEVELS, PICTURE_CLASSES, SUBJECT_LEVELS
from seethink.core.errors import UserError
from seethink.core.items import PICTURE_SLOT, Example, Item, Label, Picture, slot


def picture_name(written: str) -> str:
    """Return a picture's path as the release spells it, from the last folder and the file's name."""
    return "../data/images/" + "/".join(written.strip().replace("\\", "/").split("/")[-2:])


def picture_class(count: int) -> str:
    """Return the leaderboard's class for a question with this many pictures."""
    return PICTURE_CLASSES[min(count, 2)]


def _renumbered(text: str, paths: Sequence[str], names: list[str]) -> str:
    """Number the text's picture tags in the order in which they first appear, and add their pictures to `names`."""

    def renumber(tag: re.Match[str]) -> str:
        if not 1 <= int(tag[1]) <= len(paths):
            raise ValueError(f"{tag[0]} has no picture among the {len(paths)} that are listed")
        name = picture_name(paths[int(tag[1]) - 1])
        if name not in names:
            names.append(name)
        return slot(names.index(name) + 1)

    return PICTURE_SLOT.sub(renumber, text)


def _first(value: Any) -> str:
    """Return a list's first entry. Some problems give a bare string in place of the list."""
    return value if isinstance(value, str) else str(value[0]) if value else ""


def _strings(problem: Mapping[str, Any], key: str, count: int | None = None) -> list[str]:
    values = problem[key]
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise ValueError(f"{key} is not a list of strings")
    if count is not None and len(values) != count:
        raise ValueError(f"{key} has {len(values)} entries for {count} sub-questions")
    return values


@dataclass(frozen=True)
class Release:
    """What the release's other files add to each problem: its pictures, its knowledge and the Elite list."""

    has_answers: bool
    picture_hashes: Mapping[str, str]
    knowledge: Mapping[str, Any]
    elite: frozenset[str] | None

    def _knowledge(self, topic: str, names: list[str]) -> dict[str, str]:
        if topic not in self.knowledge:
            return {}
        try:
            entry = self.knowledge[topic]
            return {"knowledge": _renumbered(entry["knowledge_content"], entry.get("knowledge_images") or [], names)}
        except (KeyError, ValueError, TypeError, AttributeError) as error:
            raise UserError(f"the knowledge file's entry '{topic}' is damaged ({error}). Fix it.") from error

    def examples(self, problem_id: str, problem: Mapping[str, Any]) -> Iterator[Example]:
        """Yield an example for each of the problem's sub-questions."""
        texts = _strings(problem, "problem_content_list")
        kinds = _strings(problem, "problem_type_list", len(texts))
        is_unanswered = self.has_answers and problem.get("problem_answer_list") == []
        answers = _strings(problem, "problem_answer_list", len(texts)) if self.has_answers and not is_unanswered else []
        subject, level, topic = _first(problem["subject"]), problem["education"], _first(problem.get("knowledge"))
        if level not in LEVELS or not set(kinds) <= KINDS.keys():
            raise ValueError(f"its education or a type is none of {', '.join([*LEVELS, *KINDS])}")
        for index, (text, kind) in enumerate(zip(texts, kinds, strict=True)):
            question_id = f"{problem_id}_{index}"
            # Only tagged pictures are ever sent: an untagged one can show the solution.
            names: list[str] = []
            text = _renumbered(f"{problem.get('problem_content') or ''}\n{text}", problem.get("img_paths") or [], names)
            groups = {
                "type": KINDS[kind],
                "pictures": picture_class(len(names)),
                "education": SUBJECT_LEVELS.get(subject, LEVELS[level]),
                "subject": subject,
            }
            if self.elite is not None:
                groups["set"] = "elite" if question_id in self.elite else "other"
            details = {"topic": topic, "level": level} | self._knowledge(topic, names)
            pictures = tuple(Picture(name, self.picture_hashes.get(name)) for name in names)
            item = Item(question_id, text, pictures, groups, problem_id, details)
            if is_unanswered:
                yield Example(item, Label(question_id, "", details={"unanswered": True}))
            else:
                yield Example(item, Label(question_id, answers[index] if answers else None))
