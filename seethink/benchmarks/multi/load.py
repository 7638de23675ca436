"""Loading MULTI's release. Its files are found by the start of their names, whatever their version."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

from seethink.benchmarks.multi import LEVELS, PICTURE_CLASSES, PICTURE_WORDS
from seethink.benchmarks.multi.problems import Release, picture_name
from seethink.benchmarks.protocol import Dataset, Needs
from seethink.core.errors import UserError, announce, first_few, unknown
from seethink.core.items import Example, Item
from seethink.files.decoding import read_text
from seethink.files.digests import HashedFile
from seethink.files.ids import read_ids
from seethink.files.json_yaml import parse_json
from seethink.files.pictures import SUFFIXES

__all__ = ["hub_patterns", "load", "picture_name", "spellings", "text_files"]

_UNUSED_KEYS = ("problem_analysis_list",)  # the worked solutions, which are half of the file


def hub_patterns(needs: Needs) -> list[str]:
    return ["MULTI_v1.3.1_20251016_release.zip"]


def spellings(item: Item, group: str) -> list[str]:
    """Return every value of `subset.<group>` that selects the item, such as `SI`, `one` and `1`."""
    value = item.groups[group]
    if group == "pictures":
        return [value, PICTURE_WORDS[PICTURE_CLASSES.index(value)], str(PICTURE_CLASSES.index(value))]
    if group == "education":
        return [value, item.details["level"], LEVELS[item.details["level"]]]
    return [value, item.id.partition("_")[0]] if group == "subject" else [value]


def _in_role(files: Sequence[HashedFile], prefix: str, suffix: str) -> list[HashedFile]:
    named = (file for file in files if file.path.name.lower().startswith(prefix) and file.path.suffix.lower() == suffix)
    return list({(file.path.name, file.sha256): file for file in named}.values())


def text_files(files: Sequence[HashedFile], role: str) -> dict[str, HashedFile]:
    """Return the caption or OCR files by the last word of their names, or by whole names if two share that word."""
    found = _in_role(files, {"captioner": "caption", "ocr": "ocr"}[role], ".csv")
    by_word = {file.path.stem.rpartition("_")[2]: file for file in found}
    return by_word if len(by_word) == len(found) else {file.path.stem: file for file in found}


def _one_file(candidates: list[HashedFile], what: str, fix: str) -> HashedFile:
    if len(candidates) != 1:
        names = ", ".join(file.relative for file in candidates)
        found = f"several {what} files ({names}). {fix}" if candidates else f"no {what} file ({what}*.json). Add it."
        raise UserError(f"dataset.source holds {found}")
    return candidates[0]


def _chosen_file(files: Sequence[HashedFile], what: str, needs: Needs) -> HashedFile:
    candidates = _in_role(files, what, ".json")
    if name := needs.options.get(f"{what}_file"):
        named = [file for file in files if file.path.name == PurePath(name).name]
        if not named:
            raise unknown(f"dataset.{what}_file", name, (file.path.name for file in candidates))
        return named[-1]
    if what == "problem":  # the `_release` file is the same problems without their answers
        candidates = [file for file in candidates if not file.path.stem.endswith("_release")] or candidates
    return _one_file(candidates, what, f"Choose one with dataset.{what}_file.")


def _read_object(file: HashedFile, needs: Needs) -> dict[str, Any]:
    content = parse_json(read_text(file.path, encoding=needs.encoding), file.relative, without=_UNUSED_KEYS)
    if isinstance(content, list) and all(isinstance(problem, dict) and "problem_id" in problem for problem in content):
        keyed = {str(problem["problem_id"]): problem for problem in content}
        if len(keyed) < len(content):
            raise UserError(f"{file.relative}: two problems have the same problem_id. Remove one.")
        content = keyed
    if not isinstance(content, dict) or {*map(type, content.values())} != {dict}:
        raise UserError(f"{file.relative}: expected an object of entries by id, as in MULTI's release.")
    return content


def _elite_ids(files: Sequence[HashedFile], needs: Needs) -> list[str] | None:
    candidates = _in_role(files, "hard_list", ".json")
    if "elite" not in needs.named_sets and len(candidates) != 1:
        return None
    path = _one_file(candidates, "hard_list", "Remove all but one.").path
    return [written for _, written in read_ids(path, encoding=needs.encoding)]


def load(files: Sequence[HashedFile], needs: Needs) -> Dataset:
    file = _chosen_file(files, "problem", needs)
    problems, elite = _read_object(file, needs), _elite_ids(files, needs)
    release = Release(
        has_answers=any(any(problem.get("problem_answer_list") or ()) for problem in problems.values()),
        picture_hashes={picture_name(f.relative): f.sha256 for f in files if f.path.suffix.lower() in SUFFIXES},
        knowledge=_read_object(_chosen_file(files, "knowledge", needs), needs) if needs.knowledge else {},
        elite=None if elite is None else frozenset(elite),
    )
    if not release.has_answers:
        announce(f"{file.path.name} has no answers, so this run can be exported but gets no score")
    examples: list[Example] = []
    for problem_id in list(problems):
        try:
            examples += release.examples(problem_id, problems.pop(problem_id))  # popped, to free its memory
        except (KeyError, ValueError, TypeError, AttributeError) as error:
            cause = f"the key {error} is missing" if isinstance(error, KeyError) else error
            raise UserError(f"{file.relative}: the problem {problem_id} is damaged ({cause}). Fix it.") from error
    if unanswered := [example.item.id for example in examples if "unanswered" in example.label.details]:
        announce(f"{file.path.name} lists no answer for {first_few(unanswered)}, so each of them counts 0 of 0 points")
    return Dataset(examples, {"elite": elite} if elite and needs.named_sets else {})
