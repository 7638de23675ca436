"""The option letters that a reply names outright: announced, alone on a line, or marked in a list."""

import re
from collections.abc import Callable

from seethink.scoring.excerpts import Excerpt, Reading
from seethink.scoring.refusals import NO_OPTION, REFUSAL, UNDECIDED, declines
from seethink.scoring.replies import ADVERB, ANSWER_IS, DISOWNED, REMARK, announcements, is_conditional

# No question has options beyond M.
_LETTERS = r"(?<![A-Za-z0-9\\_^])(?:[A-M]{2,26}|[A-Z]|[a-z](?!\()|[A-Ga-g]{2,7})(?![A-Za-z0-9_^=]|['’][a-z])"
_OPEN, _CLOSE = r"[(\[【「“\"'<]", r"[)\]】」”\"'>]"
_OPTION = rf"(?:选项 ?|(?i:options? |choices? ))?(?:{_OPEN} ?{_LETTERS} ?{_CLOSE}|{_LETTERS}\)?)(?: ?选?项)?"
_GLOSS = r" ?\((?! ?[A-M] ?\))[^()\n]{1,40}\)"
_JOINER = rf"(?:{_GLOSS})? ?(?:[,、;/&+] ?)?(?:(?:和|与|以?及|或者?是?|还是|and\b|as well as\b|or\b) ?)?"
_OPTIONS = re.compile(rf"{_OPEN}??{_OPTION}(?:{_JOINER}{_OPTION}){{0,25}}+{_CLOSE}?")
_OPTION_LETTERS = re.compile(_LETTERS)
_HEDGE = re.compile(r"或|还是|\bor\b")
_WORDS = re.compile(r"ad|aged?|bad(?:ge)?|bag|be[dg]?|cab|cafe|caged?|dab|deaf|faced?|fade?|fed|AI")
# What follows the article in "A dog" or "A CT scan shows".
_ORDINARY_WORD = re.compile(
    r" (?!(?:is|are|was|seems|because|since|as|which|and|with|for)\b)"
    r"(?:[a-z]{2}|(?!(?:The|This|It|Both)\b)[A-Z\d][\w-]{1,20}(?: [A-Z]\w{1,20}){0,3} (?!is\b)[a-z]{2})"
)
_CLAUSE_END = re.compile(
    r" ?(?:$|[^\w\s?'’]|\n|[两三四]个?选?项|仅?供参考|即可|(?:respectively|only|because|since)\b)(?<![✗×❌=])"
)
_RIVAL = re.compile(
    r"[^\n.。]{0,40}?(?:\bor|\b(?:or|and) (?:maybe|perhaps|possibly|equally)"
    r"|\b(?:could|might|may) also be|或者?[是选]?"
    r"|也有?可能是|也可以?选),? ?(?:(?i:option) )?\(?[A-M](?![A-Za-z0-9_'’点]| [a-z]{2}(?<!is))"
    r"|\. [^\n.。]{1,40} or \(?[A-M][.)] |[-–~][B-M](?:$|[\n.。])"
    r"|,? (?:(?:al)?though|but) \(?[A-M]\)? (?:is|seems) (?:equally|just as|also) (?:likely|possible|plausible)"
    r"|,? (?:if|unless) [^\n.]{1,200}?(?:[,;]|\band|\bbut|\botherwise)(?: it is| it['’]s)? \(?[A-M]\b"
)
_BULLET = re.compile(r"(?:[-•#>*👉✅] ?){1,4}|\d{1,2}[.)、] ?")
_LABEL = rf"(?:Option |选项 ?)?[(\"]?([A-M])(?:[.):]|\":|、(?![A-M](?:\b|[两三四]|选?项))|(?:{_GLOSS}|选?项):)"
_OPTION_LABEL = re.compile(rf"(?:^|(?<=[ ,;、。])){_LABEL}", re.M)
_SENTENCE_END = re.compile(r" [A-M]\.(?:$| (?:The|This|It|In)\b)")

_WRONG = (
    r"错|不(?:正确|对|符|合|成立|选|是|可能)|有误|排除|[并绝]非|[✗×❌]"
    r"|\b(?:[Ww]rong|[Ii]ncorrect|false|not)\b|n['’]t\b"
)
_RIGHT = r"正确|对(?![a-zA-Z\u4e00-\u9fff])|对的|符合|当选|答案|[✓✔√✅]|\b(?:[Cc]orrect|right|true|answer|best)\b"
_FURTHER_ENTRY = re.compile(
    rf"[A-M(]{{1,2}}[.)] [^\n.。]{{1,40}}(?:,| and|[和、]) ?\(?[A-M][.)] (?![^\n]{{0,60}}(?:{_WRONG}))"
)
_VERDICT_LEAD = (
    r" ?:? ?(?:[两三四]个?选?项)?(?:的?(?:说法|表述|叙述))?[都均也才]?[是为]?最?"
    r"(?:(?:is|are) (?:both |also |the )?|is|are)?"
)
_CALLED_WRONG = re.compile(rf"{_VERDICT_LEAD}(?:{_WRONG})")
_CALLED_RIGHT = re.compile(rf"{_VERDICT_LEAD}(?:{_RIGHT}|also holds|holds (?:too|as well))(?!的?[吗么?])")

# Only at the end of a clause: the text of an option may have such words in it.
_ENDS_WRONG = re.compile(
    rf"(?:{_WRONG})(?:误|合?题意| correct| true| right)?的? ?(?:$|[\n,。.;:)])|[✗❌]|[-–—:] False\b"
)
_ENDS_RIGHT = re.compile(rf"(?:{_RIGHT})(?:题意)?的? ?(?:$|[\n,。.;:)])|[✓✔✅]|[-–—:] True\b")

_ALSO_RIGHT = re.compile(
    rf"{_OPTION}(?: is also (?:correct|right|true)| also holds"
    r"| (?:is correct|is right|is true|holds),? (?:too|as well)|也是?(?:正确|对))"
)
_TICKED = re.compile("[✓✔✅]")
_SEPARATORS = re.compile(r"(?:[\s:>#👉✅]|[-*] |答案为:){0,12}+")
_FILLER = re.compile(rf"(?:[\s:,\"“]|应该?[是为]|选(?!项)|(?:{ADVERB}|both|the|letter|either)\b){{0,12}}+")
CONCLUSION = re.compile(
    rf"{ANSWER_IS}|(?:故|所以|因此|本题|此题|答案|应该?|应当|我|最终|改),?选(?!项)择?|(?:更正|改)为"
    r"|(?:正确的?选项|最佳选项)(?:应该?)?[是为有:]|(?<!\w)答案(?= ?[A-M])"
    r"|\b(?i:(?:correct|right|best|closest|nearest|matching) (?:option|choice)s?(?: letter)?(?: is| are| would be|:)"
    r"|final (?:option|choice)(?: is|:)"
    r"|I(?:['’]d| would| will|['’]ll)? (?:choose|select|pick|go with))"
)
SUGGESTION = re.compile(
    r"(?<![不别])(?<!不能|不应|不可|不该)(?:选(?!项)择?|(?:正确|符合题意)的(?:说法)?[是为有]|(?:认为|觉得|应该|可能)是"
    r"|我猜测?是?)|(?<!not )\b(?i:choose|select|pick|it['’]s|it is|I (?:think|guess|believe)|I(?:['’]d"
    r"| would) (?:say|guess))"
    r"|(?:所以|因此|故|综上(?:所述)?|\b(?i:so|thus|therefore|hence)\b),? ?是?(?= ?[A-M]{1,13}[。.]?\Z)"
)
THE_FALSE_ONE = re.compile(
    r"(?:错误|不正确|有误)的(?:选项|说法|叙述)?[是为]|\b(?:false|incorrect|wrong) (?:statement|option|one) is"
)
LAST_WORD = re.compile(r"(?:[是为:]|属于|\b(?:is|be)\b)(?= ?[A-M]{1,13}(?:。|\.[^\n]{0,40})?\Z)")
_SUPPOSING = re.compile(rf"(?:如果|若|假如|\b[Ii]f\b|{DISOWNED})(?:(?!故|所以|因此|\b(?:so|but)\b)[^。.;\n]){{0,40}}$")
_NEGATING = re.compile(r"(?:不|勿|或者?|也可以?|排除|除了|易误|易错|会误|not |n['’]t )$")
_SENTENCE_BREAK = re.compile(r"[。!?]|\. ")
# How far past an announcement its answer may reach.
_REACH = 600
_MOST_ANNOUNCEMENTS = 100

OptionFinder = Callable[[Excerpt], Reading | None]


def announced(announcement: re.Pattern[str], text: Excerpt, several: bool, by_text: OptionFinder) -> Reading | None:
    """The options after the last announcement that names any: a later one corrects an earlier one."""
    for found in announcements(announcement, text.text, _MOST_ANNOUNCEMENTS):
        if is_conditional(found) and declines(text.text[:_REACH]) and not found[0].endswith(":"):
            continue
        lead = text.text[max(0, found.start() - 45) : found.start()]
        if not found[0].endswith(":") and (_SUPPOSING.search(lead + found[0]) or _NEGATING.search(lead)):
            continue
        stated = text[found.end() : found.end() + _REACH].after(_SEPARATORS)
        rest = stated.after(_FILLER)
        if announcement is CONCLUSION and (reading := by_text(stated.first_line)):
            return reading
        if reading := opening_options(rest):
            paragraph = next(rest.before(REMARK).split("\n\n"))
            if not several and _FURTHER_ENTRY.match(rest.text):
                return Reading("")
            if not reading.answer or not several:
                return reading
            added = (rest[slice(*also.span())] for also in _ALSO_RIGHT.finditer(paragraph.text))
            chosen = _stacked(rest) or listed(paragraph, several) or reading
            return _together([chosen, *filter(None, map(called_right, added))])
        if announcement is CONCLUSION and any(pattern.match(rest.text) for pattern in (REFUSAL, UNDECIDED, NO_OPTION)):
            return Reading("")
    return None


def opening_options(text: Excerpt) -> Reading | None:
    """The options that the text starts with."""
    found = _OPTIONS.match(text.text)
    if not found:
        return None
    named, rest = found[0], text.text[found.end() :]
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
    if not (letters := _letters(named)):
        return None
    return text[: len(named)].reading("" if _HEDGE.search(named) or _RIVAL.match(rest) else letters)


def _letters(named: str) -> str | None:
    runs: list[str] = _OPTION_LETTERS.findall(re.sub(rf"(?<=[A-Za-z]){_GLOSS}", " ", named))
    if any(_WORDS.fullmatch(run if run.isupper() else run.lower()) for run in runs):
        return None
    return "".join(runs).upper() or None


def alone(line: Excerpt) -> Reading | None:
    """The options on a line that holds nothing else."""
    line = line.strip().after(_BULLET).rstrip(" .。,;、!✅✔✓")
    letters = _OPTIONS.fullmatch(line.text) and not _HEDGE.search(line.text) and _letters(line.text)
    return line.reading(letters) if letters else None


def _together(readings: list[Reading]) -> Reading | None:
    spans = [reading.span for reading in readings if reading.span]
    letters = "".join(reading.answer for reading in readings)
    return Reading(letters, (min(spans)[0], max(spans)[1])) if letters else None


def _stacked(text: Excerpt, *, from_end: bool = False) -> Reading | None:
    """The options on the first (or last) lines, if more than one line holds nothing else."""
    lines = list((text[-_REACH:] if from_end else text[:_REACH]).split("\n+"))
    stack: list[Reading] = []
    for line in reversed(lines) if from_end else lines:
        if not (reading := alone(line)):
            break
        stack.append(reading)
    return _together(stack) if len(stack) > 1 else None


def _heads_a_list(text: Excerpt) -> bool:
    """As "A. first" does above "B. second". An answer that the options then follow does not."""
    line, _, below = text.text.partition("\n")
    if not (label := _OPTION_LABEL.match(line)):
        return False
    beside = [found[1] for found in _OPTION_LABEL.finditer(line) if not _SENTENCE_END.match(line, found.start() - 1)]
    others = re.findall(rf"(?m)^(?:[-•*#]{{1,4}} |\d\. )?{_LABEL}", below)
    stands_apart = below.startswith("\n") and others[:1] == ["A"]
    return bool({*beside, *([] if stands_apart else others)} - {label[1]})


def on_first_line(text: Excerpt, several: bool) -> Reading | None:
    """Options that open the reply as an answer."""
    if stack := _stacked(text):
        return stack if several or len(set(stack.answer)) == 1 else Reading("")
    line = text.first_line
    if several and _TICKED.search(line.text) and _TICKED.search(text.text, len(line.text)):
        return None  # the first of several that are marked
    if reading := alone(line):
        return reading
    found = _OPTIONS.match(line.text)
    if not found or _heads_a_list(text):
        return None
    rest = line.text[found.end() :]
    set_apart = re.match(r" ?[。,;(]|[.:、]| (?![a-z])| (?:because|since)\b|因为", rest) or found[0][-1] in ")】"
    if not re.search("[,;]", found[0]) and (not set_apart or _CALLED_WRONG.match(rest)):
        return None
    return opening_options(line)


def on_last_line(text: Excerpt, several: bool) -> Reading | None:
    if stack := _stacked(text, from_end=True):
        return stack if several or len(set(stack.answer)) == 1 else None
    line = text.last_line.rstrip(".。!")
    sentences = list(line[-_REACH:].split(_SENTENCE_BREAK))
    # After "D. ", letters are the text of option D.
    return None if _OPTION_LABEL.match(line.text) and len(sentences) == 2 else alone(sentences[-1])


def listed(text: Excerpt, several: bool, options: int = 0) -> Reading | None:
    """Options copied out with their text, less those that it calls wrong. A list of all `options` chooses none."""
    labelled = [bool(_OPTION_LABEL.match(line.lstrip("-•*# "))) for line in text.text.split("\n")]
    if not any(labelled):
        return None
    if not any(labelled[:-1]) and not several:  # the letters above only end their sentences
        text = text.last_line
    labels = list(_OPTION_LABEL.finditer(text.text))
    closing = f"{text.text}\n\n".index("\n\n", labels[-1].end() if labels else 0)  # what follows is about them all
    ends = [*(label.start() for label in labels[1:]), closing]
    parts = {label[1]: (label, text.text[label.end() : end]) for label, end in zip(labels, ends, strict=False)}
    remaining = [label for label, said in parts.values() if not _ENDS_WRONG.search(said)]
    right = [label for label in remaining if _ENDS_RIGHT.search(parts[label[1]][1])]
    if len(parts) == 1:
        chosen = [label for label in remaining if labelled[-1] or text[label.start() :].is_bold]
    else:
        chosen = right if right or len(remaining) < len(parts) or not several or len(parts) == options else remaining
    return _together([text[label.start() : label.end()].reading(label[1]) for label in chosen])


def called_wrong(text: Excerpt) -> set[str]:
    """Every option that the prose calls wrong, or that a list marks so."""
    named = (found[0] for found in _OPTIONS.finditer(text.text) if _CALLED_WRONG.match(text.text, found.end()))
    entries = (line.lstrip("-•*# ") for line in text.text.split("\n") if _ENDS_WRONG.search(line))
    marked = (label[1] for entry in entries if (label := _OPTION_LABEL.match(entry)))
    return {*"".join(_letters(options) or "" for options in named if not options.islower()), *marked}


def called_right(text: Excerpt) -> Reading | None:
    """Every option that the prose calls right."""
    return _together(
        [
            text[found.start() : found.end()].reading(_letters(found[0]) or "")
            for found in _OPTIONS.finditer(text.text)
            if _CALLED_RIGHT.match(text.text, found.end())
            and not found[0].islower()
            and not _HEDGE.search(found[0])
            and not _RIVAL.match(text.text, found.end())
            and not _SUPPOSING.search(text.text[max(0, found.start() - 45) : found.start()])
        ]
    )
