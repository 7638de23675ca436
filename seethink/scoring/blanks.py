"""What a reply writes in each blank, and the text of an open answer."""

import re
from itertools import accumulate

from seethink.scoring.excerpts import Excerpt
from seethink.scoring.markup import box_contents, plain, unwrapped, without_markup
from seethink.scoring.refusals import only_refuses
from seethink.scoring.replies import ANNOUNCEMENT, CLOSING_TAG, COURTESY, OPENING_TAG, REMARK

_PROSE = re.compile(r"[^\W\d_]{2}.{0,200}[。!]$|[\u4e00-\u9fff]{2},|(?:[A-Za-z]{2,20} ){3}.{0,200}[.!]$")
# These also occur inside answers, so each counts only if it gives the right number of parts.
_SEPARATOR = re.compile(
    r"(?P<numbered>(?<![A-Za-z])(?=\(\d\))|(?<=[ ,、。])(?=\d\. |第.{1,2}空)|(?<=[^①-⑩>、,<=→和或])(?=[②-⑩].))"
    r"|(?P<comma>,)|(?P<pause>、)|(?P<stop>。)|(?P<and>和| and )|(?P<space> +)"
)
_SEPARATORS = ({"numbered"}, {"comma"}, {"comma", "pause"}, {"stop"}, {"space"}, {"comma", "pause", "and"})
_LONGEST_LIST = 2000  # characters
_OPEN_ANSWER = re.compile(
    r"我的分析如下[:：]|my analysis is as follows[:：]|答案为[:：]|the answer to this question is:|<answer>"
    r"|\A(?:答案?|(?:the )?answer(?: is)?)[:：]",
    re.I,
)


def read_open_answer(text: str) -> str:
    """Return every paragraph of an open answer, without the set opening and the sign-off. A refusal gives ""."""
    sections = [section for section in _OPEN_ANSWER.split(text.replace(CLOSING_TAG, "\n\n")) if section.strip()]
    prose = Excerpt.of(sections[-1] if sections else "")
    said = (unwrapped(unwrapped(prose, "style")) if "\\boxed" in prose.text else prose).before(COURTESY).text
    return said if any(map(str.isalnum, said)) and not only_refuses(said) else ""


def read_blanks(text: Excerpt, count: int, *, split_at_semicolons: bool) -> tuple[list[str], str]:
    """Return what was written for each of `count` blanks, in order, and the name of the extractor that found it."""
    parts = ANNOUNCEMENT.split(plain(text).text.replace(OPENING_TAG, "答案:").replace(CLOSING_TAG, "\n\n"))
    announced = [part for part in parts[1:] if part.strip()]
    section = (announced[-1] if announced else parts[0]).strip()
    boxes = box_contents(section)
    if boxes and (len(boxes) >= count or not announced):
        lines, extractor = _nonblank_lines("\n".join(map(without_markup, boxes[-count:]))), "box"
    else:
        lines = _answer_lines(unwrapped(Excerpt.of(section)), count)
        extractor = "announcement" if announced else "bare_line"
    if only_refuses(section if extractor == "bare_line" else lines[0] if len(lines) == 1 else ""):
        return [], ""
    answers = _one_per_blank(lines, count, split_at_semicolons)
    if len(answers) < count <= len(announced):  # each blank has an announcement of its own
        answers = [without_markup(part).split("\n")[0] for part in announced[-count:]]
    return _without_list_markers([answer.strip() for answer in answers[:count]]), extractor


def _without_list_markers(answers: list[str]) -> list[str]:
    """Return the answers without "1、" or "- ", if it stands before each of them and so makes a list."""
    for template in ("{}、", "- "):
        bare = [answer.removeprefix(template.format(number)) for number, answer in enumerate(answers, 1)]
        if len(answers) > 1 and all(map(str.__ne__, bare, answers)):
            return bare
    return answers


def _nonblank_lines(text: str) -> list[str]:
    return [line.strip() for line in text.replace("\\\\", "\n").split("\n") if line.strip()]


def _answer_lines(section: Excerpt, count: int) -> list[str]:
    """Return the lines that hold answers, without the working before them or the remarks after them."""
    text = section.before(REMARK).before(COURTESY).text
    if count > 1 and text.startswith("{") and (braced := text.rstrip("。.")).endswith("}"):
        text = braced[1:-1] if min(accumulate((c == "{") - (c == "}") for c in braced[:-1])) > 0 else text
    lines = [line for line in _nonblank_lines(text) if not line.endswith(":")]
    terse = [line for line in lines if not _PROSE.search(line[-200:])]
    return terse if terse and len(lines) > count else lines


def _one_per_blank(lines: list[str], count: int, split_at_semicolons: bool) -> list[str]:
    """Return the lines, split further if some separator then gives one part for each blank."""
    if split_at_semicolons:
        lines = [part for line in lines for part in line.rstrip(";").split(";")]
    for kinds in _SEPARATORS if len(lines) < count and sum(map(len, lines)) < _LONGEST_LIST else ():
        if len(parts := [part for line in lines for part in _split_outside_brackets(line, kinds)]) == count:
            return parts
    return lines


def _split_outside_brackets(line: str, kinds: set[str]) -> list[str]:
    parts: list[str] = []
    depth = start = counted = 0
    for found in _SEPARATOR.finditer(line):
        passed, counted = line[counted : found.start()], found.start()
        depth += sum(map(passed.count, "([{")) - sum(map(passed.count, ")]}"))
        if depth <= 0 and found.lastgroup in kinds:
            parts.append(line[start : found.start()])
            start = found.end()
    return [part for part in (*parts, line[start:]) if part.strip()]
