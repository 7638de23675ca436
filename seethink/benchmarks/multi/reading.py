"""Find the answer that a reply means. No label is passed in, so none can sway the choice.

Every repeat in a pattern is bounded, anchored or possessive: replies can be long and degenerate.
"""

import re
from collections.abc import Iterator
from itertools import accumulate

from seethink.benchmarks.multi.points import REFUSAL_MARKER, Position

# Not NFKC, which would turn ① and ² into plain digits.
_HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x3000: 0x20, 0xA0: 0x20, 9: 0x20}


def half_width(text: str) -> str:
    """The text with full-width letters, digits and punctuation in their ASCII forms."""
    return text.translate(_HALF_WIDTH)


# The part of a reply that is addressed to the reader

_THINKING_END = re.compile(r"</think(?:ing)?>|◁/think▷|Thought，持续 \d{1,9} 秒|Thought for \d{1,9} seconds?")
_THINKING_START = re.compile(r"<think(?:ing)?>|◁think▷")
_ANSWER_TAG = re.compile(r"<answer>|<\|begin_of_box\|>", re.I)
_ANSWER_TAG_END = re.compile(r"</answer>|<\|end_of_box\|>", re.I)
_INVISIBLE = re.compile(r"<\|\w{1,30}\|>|</s>|</?(?:b|strong)>|[\u200b-\u200d\ufeff]")
_USER_TURN = re.compile(r"^(?:user|human)(?:[:：]|$)", re.I | re.M)
_MODEL_TURN = re.compile(r"^assistant(?:[:：]|$)", re.I | re.M)
_BOLD = re.compile(r"(?<![0-9A-Za-z)])\*\*|\*\*(?![0-9a-z(])")  # spares the power in x**2


def final_text(reply: str) -> str:
    """The reply without its thinking (finished or not), chat scaffolding and bold type."""
    text = _THINKING_END.split(reply.replace("\r\n", "\n"))[-1]
    text = _THINKING_START.split(text)[0]
    text = _ANSWER_TAG_END.sub("\n\n", _ANSWER_TAG.sub("答案为：", text))
    text = _BOLD.sub("", _INVISIBLE.sub("", text)).strip()
    # A user turn is an echo of the prompt when it comes first, and invented when it follows the answer.
    own, *after_user = _USER_TURN.split(text, maxsplit=2)
    if after_user and (not own or own.startswith("system")):
        own = _MODEL_TURN.split(after_user[0])[-1]
    return _MODEL_TURN.sub("", own).strip()


# Refusals

_PICTURE = r"(?:image|picture|figure|diagram|photo)"
_REFUSAL = re.compile(
    rf"{REFUSAL_MARKER}|(?:缺少|缺乏|没有(?:提供|给出|看到)|未(?:提供|给出)|看不到|无法(?:查看|看到|识别|访问))"
    r"[^,，。\n]{0,6}图(?:片|像)|图(?:片|像)(?:信息)?(?:缺失|不足)|(?:无法|不能)(?:直接|准确)?(?:作答|回答|解答)"
    r"|无法(?:给出|提供|确定)[^,，。\n]{0,3}答案|我(?:不知道|不会做|无法)"
    rf"|\b(?:lack(?:s|ing)?(?: of)?|missing|insufficient) (?:the )?{_PICTURE}"
    rf"|\bno {_PICTURE}s? (?:information|(?:was |is )?(?:provided|attached|available))"
    rf"|{_PICTURE}(?: information)? (?:is |was )?(?:missing|not (?:provided|available))"
    r"|\b(?:can(?:not|['’]t)|unable to|not able to) (?:see|view|access|answer|help|assist|provide)\b"
    r"|\bI(?: am|['’]m)? (?:can(?:not|['’]t)|unable|do(?: not|n['’]t) know)\b",
    re.I,
)
_SHRUG = re.compile(
    r"(?:抱歉[,，]?)?(?:不知道|不确定|不会|无法(?:确定|判断)|(?:it )?cannot be determined)[.。!！]?", re.I
)
_APOLOGY = re.compile(r"\A(?:[很非常]{0,2}抱歉|对不起|(?:I am |I['’]m )?sorry)\W*+", re.I)
_CARRYING_ON = re.compile(r"但|不过|然而|推测|推断|一般|通常|\b(?:but|however)\b", re.I)


def declines(text: str) -> bool:
    """Whether the text says that it cannot answer. It is a refusal only if it then gives no answer."""
    return bool(_REFUSAL.search(text) or _SHRUG.fullmatch(text))


def _only_declines(text: str) -> bool:
    """Whether the text opens by declining and does not go on to answer anyway."""
    opening = re.split(r"[。\n]|\. ", _APOLOGY.sub("", text), maxsplit=1)[0]
    return bool(_REFUSAL.search(opening)) and not _CARRYING_ON.search(_REFUSAL.split(text)[-1])


# Announcements, remarks and LaTeX

_ANSWER_IS = (
    r"(?<!错误)(?<!错误的)答案[】\]]? ?"
    r"(?:(?:应该|应当|应|就|可能|分别|依次)?(?:为|是|如下) ?:?|:|(?<=[】\]])|(?=\n))"
    r"|(?<!wrong )(?<!incorrect )\b(?i:answers?(?: (?:to|for) (?:this|the) (?:question|problem))?"
    r"(?: (?:is|are|(?:should|would|must) be)\b ?:?|\"? ?:|(?=\n)))|(?<![^\n。 ])答:"
)
_REMARK = re.compile(
    r"(?:^|(?<=[。.,; ]))[#>(【 ]{0,6}(?:解析|解释|分析|理由|原因|说明|详解|解题过程|备注|注意?"
    r"|explanation|reason(?:ing)?|analysis|note)(?:如下)?(?: ?[:】]|$)|[,。.\n] ?(?:这是)?(?:因为|because\b)",
    re.I | re.M,
)
_SIGN_OFF = re.compile(
    r"(?:^|(?<=[。！!.])) ?(?:希望[^\n。]{0,20}(?:帮助|帮到)|如果?(?:你|您)?还?有[^\n。]{0,8}(?:问题|疑问)"
    r"|(?:I )?hope (?:this|that|it) helps|let me know if|feel free to)",
    re.I | re.M,
)
_BOX = r"\\(?:boxed|fbox)"
_STYLE = r"\\(?:text(?:bf|it|rm)?|math(?:bf|rm|it|sf)|boldsymbol|mbox|underline|ce)"
_MATH_DELIMITER = re.compile(r"\$|`|\\[()\[\]]|\\(?:left|right|displaystyle)(?![a-z])")
_MATH_SPACE = re.compile(r"(?<!\\)\\(?:[,;: ]|q?quad)")


def _before(ending: re.Pattern[str], text: str) -> str:
    """The text up to the first ending that has something in front of it."""
    text = text.strip()
    found = ending.search(text, 1)
    return text[: found.start()].strip() if found else text


def _unwrap(text: str, command: str) -> tuple[str, list[str]]:
    """The text without a LaTeX command and its braces, and the arguments of the outermost ones."""
    pieces: list[str] = []
    arguments: list[str] = []
    opened_by_command: list[bool] = []
    depth = start = 0
    for index, piece in enumerate(re.split(rf"({command} ?\\?\{{|\\?\{{|\\?\}})", text)):
        if index % 2 and piece.endswith("{"):
            opened_by_command.append(len(piece) > len("\\{"))
            if opened_by_command[-1]:
                start = start if depth else len(pieces)
                depth += 1
                continue
        elif index % 2 and opened_by_command and opened_by_command.pop():
            depth -= 1
            if not depth:
                arguments.append("".join(pieces[start:]))
            continue
        pieces.append(piece)
    return "".join(pieces), arguments


def without_markup(text: str) -> str:
    """Half-width text without maths delimiters and font commands."""
    text = _unwrap(half_width(text), _STYLE)[0]
    return _MATH_SPACE.sub(" ", _MATH_DELIMITER.sub("", text.replace("\\\\", "\n")))


# Choice questions

# No question has options beyond M.
_LETTERS = r"(?<![A-Za-z0-9\\_^])(?:[A-M]{2,26}|[A-Z]|[a-z](?!\()|[A-Ga-g]{2,7})(?![A-Za-z0-9_^=]|['’][a-z])"
_OPEN, _CLOSE = r"[(\[【「“\"'<]", r"[)\]】」”\"'>]"
_OPTION = rf"(?:选项 ?|(?i:options? |choices? ))?(?:{_OPEN} ?{_LETTERS} ?{_CLOSE}|{_LETTERS}\)?)(?: ?选?项)?"
_GLOSS = r" ?\((?! ?[A-M] ?\))[^()\n]{1,40}\)"
_JOINER = rf"(?:{_GLOSS})? ?(?:[,、;/&+] ?)?(?:(?:和|与|以?及|或者?是?|还是|and\b|or\b) ?)?"
_OPTIONS = re.compile(rf"{_OPEN}??{_OPTION}(?:{_JOINER}{_OPTION}){{0,25}}+{_CLOSE}?")
_OPTION_LETTERS = re.compile(_LETTERS)
_HEDGE = re.compile(r"或|还是|\bor\b")
_WORDS = re.compile(r"ad|aged?|bad(?:ge)?|bag|be[dg]?|cab|cafe|caged?|dab|deaf|faced?|fade?|fed|AI")
_ORDINARY_WORD = re.compile(r" (?!(?:is|are|was|seems|because|since|as|which|and|with|for)\b)[a-z]{2}")
_CLAUSE_END = re.compile(r" ?(?:$|[\n.。,;:!(]|[两三四]个?选?项|[-–—] )")
_OPTION_LABEL = re.compile(r"(?:^|(?<=[ ,;、。]))\(?([A-M])(?:[.):]|、(?![A-M]\b))", re.M)

_WRONG = r"错|不(?:正确|对|符|合|成立|选|是|可能)|有误|排除|[✗×❌]|\b(?:wrong|incorrect|false|not)\b|n['’]t\b"
_RIGHT = r"正确|对(?![a-zA-Z\u4e00-\u9fff])|对的|符合|当选|答案|[✓✔√✅]|\b(?:correct|right|true|answer|best)\b"
_VERDICT_LEAD = (
    r" ?:? ?(?:[两三四]个?选?项)?(?:的?(?:说法|表述|叙述))?[都均也才]?[是为]?最?"
    r"(?:(?:is|are) (?:both |also |the )?|is|are)?"
)
_CALLED_WRONG = re.compile(rf"{_VERDICT_LEAD}(?:{_WRONG})")
_CALLED_RIGHT = re.compile(rf"{_VERDICT_LEAD}(?:{_RIGHT})")

# Only at the end of a clause: the text of an option may have such words in it.
_ENDS_WRONG = re.compile(rf"(?:{_WRONG})(?:误|合?题意| correct| true| right)?的? ?(?:$|[\n,。.;:)])")
_ENDS_RIGHT = re.compile(rf"(?:{_RIGHT})(?:题意)?的? ?(?:$|[\n,。.;:)])")

_FILLER = re.compile(
    r"(?:[\s:>#\"“]|- |应该?[是为]|选(?!项)"
    r"|(?:probably|clearly|most|likely|therefore|both|indeed|the)\b){0,12}+"
)
_CONCLUSION = re.compile(
    rf"{_ANSWER_IS}|(?:故|所以|因此|本题|此题|答案|应该?|应当|我|最终|改),?选(?!项)择?|(?:更正|改)为"
    r"|(?:正确的?选项|最佳选项)(?:应该?)?[是为有:]|(?<!\w)答案(?= ?[A-M])"
    r"|\b(?i:(?:correct|right|best) (?:option|choice)s?(?: is| are|:)"
    r"|I(?:['’]d| would| will|['’]ll)? (?:choose|select|pick|go with))"
)
_SUGGESTION = re.compile(
    r"(?<![不别])(?<!不能|不应|不可|不该)(?:选(?!项)择?|(?:正确|符合题意)的(?:说法)?[是为有]|(?:认为|觉得|应该|可能)是"
    r"|我猜测?是?)|(?<!not )\b(?i:choose|select|pick|it['’]s|it is|(?:I think|I guess|I believe))"
    r"|(?:所以|因此|故|综上(?:所述)?|\b(?i:so|thus|therefore|hence)\b),? ?是?(?= ?[A-M]{1,13}[。.]?\Z)"
)
_LAST_WORD = re.compile(r"(?:[是为:]|属于|\b(?:is|be)\b)(?= ?[A-M]{1,13}(?:。|\.[^\n]{0,40})?\Z)")
_SUPPOSING = re.compile(r"(?:如果|若|假如|\b[Ii]f\b)(?:(?!故|所以|因此|\bso\b)[^。.;\n]){0,40}$")
_NEGATING = re.compile(r"(?:不|排除|除了|易误|易错|会误|not |n['’]t )$")
_SENTENCE_BREAK = re.compile(r"[。!?]|\. ")
# How far past an announcement its answer may reach.
_REACH = 600
_WAVERING = "?"


def read_options(text: str, position: Position, *, several: bool) -> str | None:
    """The chosen letters in alphabetical order. `several` says that the question allows more than one."""
    text = _plain_choice_text(text)
    if several:
        text = re.sub(r"(?<=\b[A-M])\. ?(?=[A-M](?:\.|$))", "、", text)
    for candidate in _candidate_options(text, position, several):
        if candidate is not None:
            return "".join(sorted(set(candidate))) or None
    return None


def _plain_choice_text(text: str) -> str:
    text = re.sub("[Ⓐ-Ⓜ]", lambda circled: chr(ord(circled[0]) - ord("Ⓐ") + ord("A")), without_markup(text))
    text = re.sub(rf"\}}(?:[\s,、;和]|and){{0,8}}{_BOX}\{{", "、", text)
    text = re.sub(rf"{_BOX} ?", "答案为:", text)
    text = re.sub(r"\\?[{}]|\*|(?<![A-Za-z0-9])_++|_++(?![A-Za-z0-9_{])|(_)_*+", r"\1", text)
    return "\n".join(" ".join(line.split()) for line in text.split("\n")).strip()


def _candidate_options(text: str, position: Position, several: bool) -> Iterator[str | None]:
    """Readings from the most explicit down. None passes to the next; "" is a deliberate non-answer."""
    yield _announced(_CONCLUSION, text, several)
    body = _before(_SIGN_OFF, _before(_REMARK, text))
    last = _standing_last(_before(_SIGN_OFF, text), several) or _standing_last(body, several)
    ends = [_standing_first(text, several), last]
    yield from ends if position == "start" else reversed(ends)
    yield _announced(_SUGGESTION, text, several)
    yield _listed(body, several)
    yield _called_right(text) or None
    yield _announced(_LAST_WORD, text, several)


def _announced(announcement: re.Pattern[str], text: str, several: bool) -> str | None:
    """The options after the last announcement that names any: a later one corrects an earlier one."""
    for found in reversed(list(announcement.finditer(text))):
        lead = text[max(0, found.start() - 45) : found.start()]
        if not found[0].endswith(":") and (_SUPPOSING.search(lead + found[0]) or _NEGATING.search(lead)):
            continue
        rest = _FILLER.sub("", text[found.end() : found.end() + _REACH], count=1)
        if letters := _opening_options(rest):
            if letters == _WAVERING:
                return ""
            paragraph = _before(_REMARK, rest).split("\n\n")[0]
            return (several and (_stacked(rest) or _listed(paragraph, several))) or letters
        if announcement is _CONCLUSION and _REFUSAL.match(rest):
            return ""
    return None


def _opening_options(text: str) -> str | None:
    """The options that the text starts with, or `_WAVERING` if it wavers between them."""
    found = _OPTIONS.match(text)
    if not found:
        return None
    named, rest = found[0], text[found.end() :]
    if not _CLAUSE_END.match(rest) and not _CALLED_RIGHT.match(rest):
        # In "B, A and C are wrong", the letters after the comma belong to the next clause.
        own_clause = re.match(r"(.+)[,;]|(.*[A-Z)]) (?=[A-Za-z]+$)", named)
        if own_clause:
            named = own_clause[1] or own_clause[2]
        elif (
            (_CALLED_WRONG.match(rest) and not rest.startswith(" 错"))
            or rest.startswith(("?", "吗"))
            or (named[-1] in "AI" and _ORDINARY_WORD.match(rest))
            or named[-1].islower()
        ):
            return None
    letters = _letters(named)
    return _WAVERING if letters and _HEDGE.search(named) else letters


def _letters(named: str) -> str | None:
    runs: list[str] = _OPTION_LETTERS.findall(re.sub(rf"(?<=[A-Za-z]){_GLOSS}", " ", named))
    if any(_WORDS.fullmatch(run if run.isupper() else run.lower()) for run in runs):
        return None
    return "".join(runs).upper() or None


def _alone(line: str) -> str | None:
    """The options on a line that holds nothing else."""
    line = re.sub(r"^(?:[-•#>] ?){1,4}|^\d{1,2}[.)、] ?", "", line.strip()).rstrip(" .。,;、!")
    return _letters(line) if _OPTIONS.fullmatch(line) and not _HEDGE.search(line) else None


def _stacked(text: str, *, from_end: bool = False) -> str | None:
    """The options on the first (or last) lines, if more than one line holds nothing else."""
    lines = [line for line in text.split("\n") if line]
    stack: list[str] = []
    for line in reversed(lines) if from_end else lines:
        if not (letters := _alone(line)):
            break
        stack.append(letters)
    return "".join(stack) if len(stack) > 1 else None


def _standing_first(text: str, several: bool) -> str | None:
    """Options that open the reply as an answer, and not as the heading of the first of a list."""
    if several and (stack := _stacked(text)):
        return stack
    line = text.split("\n", 1)[0]
    if letters := _alone(line):
        return letters
    found = _OPTIONS.match(line)
    if not found or (_OPTION_LABEL.match(line) and len(_labelled_parts(text)) > 1):
        return None
    rest = line[found.end() :]
    set_apart = re.match(r" ?[。,;(]|[.:、]| (?![a-z])| (?:because|since)\b|因为", rest) or found[0][-1] in ")】"
    if not set_apart and not re.search("[,;]", found[0]):
        return None
    if _CALLED_WRONG.match(rest) and not re.search("[,;]", found[0]):
        return None
    letters = _opening_options(line)
    return "" if letters == _WAVERING else letters


def _standing_last(text: str, several: bool) -> str | None:
    if several and (stack := _stacked(text, from_end=True)):
        return stack
    line = text.rsplit("\n", 1)[-1].rstrip(".。!")
    sentences = _SENTENCE_BREAK.split(line)
    # After "D. ", letters are the text of option D.
    return None if _OPTION_LABEL.match(line) and len(sentences) == 2 else _alone(sentences[-1])


def _labelled_parts(text: str) -> dict[str, str]:
    """What follows each label, in a text such as "A. first B. second"."""
    parts = _OPTION_LABEL.split(text)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def _listed(text: str, several: bool) -> str | None:
    """Options copied out with their text, less those that it calls wrong."""
    parts = _labelled_parts(text)
    labelled = [bool(_OPTION_LABEL.match(line.lstrip("-• "))) for line in text.split("\n")]
    if not any(labelled):
        return None
    standing = [letter for letter, said in parts.items() if not _ENDS_WRONG.search(said)]
    if len(parts) == 1:
        return standing[0] if standing and labelled[-1] else None
    right = [letter for letter in standing if _ENDS_RIGHT.search(parts[letter])]
    if right or len(standing) < len(parts):
        return "".join(right) or None
    return "".join(standing) if several else None


def _called_right(text: str) -> str:
    """Every option that the prose calls right."""
    return "".join(
        _letters(found[0]) or ""
        for found in _OPTIONS.finditer(text)
        if _CALLED_RIGHT.match(text, found.end())
        and not found[0].islower()
        and not _HEDGE.search(found[0])
        and not _SUPPOSING.search(text[max(0, found.start() - 45) : found.start()])
    )


# Fill-in-the-blank questions

_BLANKS_ANNOUNCEMENT = re.compile(rf"(?:{_ANSWER_IS})(?! ?(?:正确的|对的|唯一的|correct\b|based\b))")
_INLINE_NUMBER = re.compile(
    r"(?<![A-Za-z])(?=\(\d\))|(?<=[ ,、。])(?=\d\. |第.{1,2}空)|(?<=[^①-⑩>、,<=→和或])(?=[②-⑩].)"
)
_PROSE = re.compile(r"[^\W\d_]{2}.{0,200}[。!]$|[\u4e00-\u9fff]{2},|(?:[A-Za-z]{2,20} ){3}.{0,200}[.!]$")


def read_blanks(text: str, count: int, position: Position, *, split_at_semicolons: bool) -> list[str]:
    """What was written for each of `count` blanks, in order; fewer if the reply gives fewer."""
    parts = _BLANKS_ANNOUNCEMENT.split(without_markup(text))
    announced = [part for part in parts[1:] if part.strip()]
    section = (announced[-1] if announced else parts[0]).strip()
    section, boxes = _unwrap(section, _BOX)
    if not announced and not boxes and _only_declines(section):
        return []
    if boxes and (len(boxes) >= count or not announced):
        lines = _nonblank_lines("\n".join(boxes[-count:]))
    else:
        lines = _answer_lines(section, count, "start" if announced else position)
    if len(lines) == 1 and _only_declines(lines[0]):
        return []
    answers = _one_per_blank(lines, count, split_at_semicolons)
    if len(answers) < count <= len(announced):
        # Each blank has an announcement of its own.
        answers = [_unwrap(part, _BOX)[0].strip().split("\n")[0] for part in announced[-count:]]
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
    section = _before(_SIGN_OFF, _before(_REMARK, section.removeprefix("我的分析如下:")))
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


# Open questions

_PROSE_OPENING = re.compile(
    r"我的分析如下[:：]|my analysis is as follows[:：]|答案为[:：]|the answer to this question is:"
    r"|\A(?:答案?|(?:the )?answer(?: is)?)[:：]",
    re.I,
)


def read_prose(text: str) -> str | None:
    """Every paragraph of an open answer, without the set opening and the sign-off."""
    sections = [section for section in _PROSE_OPENING.split(text)[1:] if section.strip()]
    prose = sections[-1] if sections else _PROSE_OPENING.sub("", text)
    prose = _before(_SIGN_OFF, _unwrap(_unwrap(prose, _STYLE)[0], _BOX)[0] if "\\boxed" in prose else prose)
    has_words = any(character.isalnum() for character in prose)
    return prose if has_words and not _only_declines(prose) and not _SHRUG.fullmatch(prose) else None
