"""Option letters as replies write them: "B", "(b)", "option B", "A, C and D" or "选项A和C"."""

import re
from collections.abc import Iterable

from seethink.scoring.excerpts import Excerpt, Reading

LETTERS = "ABCDEFGHIJKLM"
_RUN = r"(?<![A-Za-z0-9\\_^])(?:[A-M]{2,26}|[A-Z]|[a-z](?!\()|[A-Ga-g]{2,7})(?![A-Za-z0-9_^=]|'[a-z])"
_OPEN, _CLOSE = r"(?:[(\[【「“\"'<{]|\\\{)", r"(?:[)\]】」”\"'>}]|\\\})"
_OPTION = rf"(?:选项 ?|(?i:options? |choices? ))?(?:{_OPEN} ?{_RUN} ?{_CLOSE}|{_RUN}\)?)(?: ?选?项)?"
_GLOSS = r" ?\((?! ?[A-M] ?\))[^()\n]{1,40}\)"
_JOINER = rf"(?:{_GLOSS})? ?(?:[,、;/&+] ?|\. ?(?=[A-M](?:\.?$|\. ?[A-M]\b)))?"
_JOINER += r"(?:(?:和|与|以?及|或者?是?|还是|and\b|as well as\b|or\b) ?)?"
OPTIONS = re.compile(rf"{_OPEN}??{_OPTION}(?:{_JOINER}{_OPTION}){{0,25}}+{_CLOSE}?")
_RUNS = re.compile(rf"(?<=[A-Za-z]){_GLOSS}|({_RUN})")
_WORD = re.compile("ad|aged?|bad|badge|bag|be|bed|beg|cab|cafe|caged?|dab|deaf|faced?|fade?|fed", re.I)

WRONG = (
    r"错|不(?:正确|对|符|合|成立|选|是|可能)|有误|排除|[并绝]非|[✗×❌]|\b(?:[Ww]rong|[Ii]ncorrect|false|not)\b|n't\b"
)
RIGHT = r"正确|对(?![a-zA-Z\u4e00-\u9fff])|对的|符合|当选|答案|[✓✔√✅]|\b(?:[Cc]orrect|right|true|answer|best)\b"
VERDICT = re.compile(
    r" ?:? ?(?:[两三四]个?选?项)?(?:的?(?:说法|表述|叙述))?[都均也才]?[是为]?最?(?:(?:is|are)(?: both| also| the)? ?)?"
    rf"(?:(?P<wrong>{WRONG})|(?P<right>{RIGHT}|also holds)(?!的?[吗么?]))"
)
LABEL = re.compile(
    rf"(?:^|(?<=[ ,;、。]))(?:Option |选项 ?)?[(\"]?([A-M])(?:[.):]|\":|、(?![A-M](?:\b|[两三四]|选?项))|(?:{_GLOSS}"
    rf"|选?项):)",
    re.M,
)
# What follows letters that stand by themselves, unlike the A of "A dog".
_LETTERS_END = re.compile(
    r" ?(?:$|[^\w\s?'✗×❌=]|\n|[两三四]个?选?项|仅?供参考|即可|(?:respectively|only|because|since)\b)"
)
_ORDINARY_WORD = re.compile(r" (?!(?:is|are|was|seems|as|which|and|with|for|The|This|It)\b)[\w-]{2}")
_BULLET = re.compile(r"(?:\d\. )?[-•#>*👉✅ ]*")
# A second option that is offered after the first, which makes the answer a hedge.
RIVAL = re.compile(
    r"[^\n.。]{0,40}?(?:\bor|\b(?:or|and) (?:maybe|perhaps|possibly|equally)|\b(?:could|might|may) also be|或者?[是选]?"
    r"|也有?可能是|也可以?选),? ?(?:(?i:option) )?\(?[A-M](?![A-Za-z0-9_'点]| [a-z]{2}(?<!is))"
    r"|\. [^\n.。]{1,40} or \(?[A-M][.)] |[-–~][B-M](?:$|[\n.。])"
    r"|,? (?:(?:al)?though|but) \(?[A-M]\)? (?:is|seems) (?:equally|just as|also) (?:likely|possible|plausible)"
    r"|,? (?:if|unless) [^\n.]{1,200}?(?:[,;]|\band|\bbut|\botherwise)(?: it is| it's)? \(?[A-M]\b"
)


def letters_in(named: str) -> str:
    """Return the letters in a match of `OPTIONS`, or "" if they spell a word such as "bad"."""
    runs = [run for run in _RUNS.findall(named) if run]
    is_word = any(run == "AI" or (not run.isupper() and _WORD.fullmatch(run)) for run in runs)
    return "" if is_word else "".join(runs).upper()


def is_hedge(named: str) -> bool:
    """Return whether a match of `OPTIONS` joins its letters by "or"."""
    return " or " in named or "或" in named or "还是" in named


def verdict_at(text: str, place: int = 0) -> str | None:
    """Return "right" or "wrong" if the words at that place call something so."""
    found = VERDICT.match(text, place)
    return found.lastgroup if found else None


def opening_letters(text: Excerpt) -> Reading | None:
    """Return the letters with which the text begins. The answer is empty if it goes on to hedge."""
    if not (found := OPTIONS.match(text.text)):
        return None
    named, rest = found[0], text.text[found.end() :]
    if not _LETTERS_END.match(rest) and (verdict := verdict_at(rest)) != "right":
        # In "B, A and C are wrong", the letters after the comma belong to the next clause.
        if (cut := max(named.rfind(","), named.rfind(";"))) > 0 or (cut := named.rfind(" ")) in (1, 2, 3):
            named = named[:cut]
        elif (
            rest.startswith(("?", "吗"))
            or named[-1].islower()
            or (verdict == "wrong" and named[-1] != ")")
            or (named[-1] in "AI" and _ORDINARY_WORD.match(rest))
        ):
            return None
    if not (letters := letters_in(named)):
        return None
    return text[: len(named)].reading("" if is_hedge(named) or RIVAL.match(rest) else letters)


def letters_alone(line: Excerpt) -> Reading | None:
    """Return the letters on a line that holds nothing else."""
    line = line.after(_BULLET).rstrip(" .。,;、!✅✔✓")
    letters = OPTIONS.fullmatch(line.text) and not is_hedge(line.text) and letters_in(line.text)
    return line.reading(letters) if letters else None


def together(readings: Iterable[Reading | None]) -> Reading | None:
    """Return one reading with the letters of them all, in alphabetical order."""
    found = [reading for reading in readings if reading and reading.answer]
    spans = [reading.span for reading in found if reading.span]
    letters = "".join(sorted({letter for reading in found for letter in reading.answer}))
    return Reading(letters, (min(spans)[0], max(spans)[1])) if letters else None
