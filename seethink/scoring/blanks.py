"""What a reply writes in each blank."""

import re
from itertools import accumulate

from seethink.scoring.markup import BOX, unwrap, without_markup
from seethink.scoring.refusals import only_declines
from seethink.scoring.replies import ANSWER_IS, REMARK, SIGN_OFF, Position, before

_BLANKS_ANNOUNCEMENT = re.compile(rf"(?:{ANSWER_IS})(?! ?(?:正确的|对的|唯一的|correct\b|based\b))")
_INLINE_NUMBER = re.compile(
    r"(?<![A-Za-z])(?=\(\d\))|(?<=[ ,、。])(?=\d\. |第.{1,2}空)|(?<=[^①-⑩>、,<=→和或])(?=[②-⑩].)"
)
_PROSE = re.compile(r"[^\W\d_]{2}.{0,200}[。!]$|[\u4e00-\u9fff]{2},|(?:[A-Za-z]{2,20} ){3}.{0,200}[.!]$")


def read_blanks(text: str, count: int, position: Position, *, split_at_semicolons: bool) -> list[str]:
    """What was written for each of `count` blanks, in order; fewer if the reply gives fewer."""
    parts = _BLANKS_ANNOUNCEMENT.split(without_markup(text))
    announced = [part for part in parts[1:] if part.strip()]
    section = (announced[-1] if announced else parts[0]).strip()
    section, boxes = unwrap(section, BOX)
    if not announced and not boxes and only_declines(section):
        return []
    if boxes and (len(boxes) >= count or not announced):
        lines = _nonblank_lines("\n".join(boxes[-count:]))
    else:
        lines = _answer_lines(section, count, "start" if announced else position)
    if len(lines) == 1 and only_declines(lines[0]):
        return []
    answers = _one_per_blank(lines, count, split_at_semicolons)
    if len(answers) < count <= len(announced):
        # Each blank has an announcement of its own.
        answers = [unwrap(part, BOX)[0].strip().split("\n")[0] for part in announced[-count:]]
    return _without_list_markers([answer.strip() for answer in answers[:count]])


def _without_list_markers(answers: list[str]) -> list[str]:
    """On its own, "1、" or "- " may be part of an answer; in front of every answer it makes a list."""
    for template in ("{}、", "- "):
        bare = [answer.removeprefix(template.format(number)) for number, answer in enumerate(answers, 1)]
        if len(answers) > 1 and all(map(str.__ne__, bare, answers)):
            return bare
    return answers


def _nonblank_lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]


def _answer_lines(section: str, count: int, position: Position) -> list[str]:
    """The lines that hold answers, without the working before them or the remarks after them."""
    section = before(SIGN_OFF, before(REMARK, section.removeprefix("我的分析如下:")))
    braced = re.fullmatch(r"\{(.*)\}[。.]?", section, re.S)
    if count > 1 and braced and min(accumulate((c == "{") - (c == "}") for c in braced[1]), default=0) >= 0:
        section = braced[1]
    lines = [line for line in _nonblank_lines(section) if not line.endswith(":")]
    if len(lines) <= count:
        return lines
    paragraphs = [
        terse
        for paragraph in re.split(r"\n *+\n", section)
        if (terse := [line for line in _nonblank_lines(paragraph) if line[-1] != ":" and not _is_prose(line)])
    ]
    complete = [paragraph for paragraph in paragraphs if len(paragraph) == count]
    if complete:
        complete = [paragraph for paragraph in complete if paragraph[-1][-1] != "。"] or complete
        return complete[0 if position == "start" else -1]
    return [line for paragraph in paragraphs for line in paragraph] or lines


def _is_prose(line: str) -> bool:
    return len(line) > len("由题意得") and bool(_PROSE.search(line[-200:]))


def _one_per_blank(lines: list[str], count: int, split_at_semicolons: bool) -> list[str]:
    if split_at_semicolons:
        lines = [part for line in lines for part in line.rstrip(";").split(";")]
    if len(lines) >= count:
        return lines
    # Weaker separators also occur inside answers, so they count only if they give the right number.
    for separator in (_INLINE_NUMBER, ",", "[,、]", "。", " +", "[,、和]| and "):
        parts = [part for line in lines for part in _split_outside_brackets(line, separator)]
        if len(parts) == count:
            return parts
    return lines


def _split_outside_brackets(line: str, separator: str | re.Pattern[str]) -> list[str]:
    parts: list[str] = []
    depth = start = counted = 0
    for found in re.finditer(separator, line):
        passed, counted = line[counted : found.start()], found.start()
        depth += sum(map(passed.count, "([{")) - sum(map(passed.count, ")]}"))
        if depth <= 0:
            parts.append(line[start : found.start()])
            start = found.end()
    return [part for part in (*parts, line[start:]) if part.strip()]
