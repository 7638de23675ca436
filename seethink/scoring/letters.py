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
_WORDS = {
    "AI",
    *[
        "ad",
        "age",
        "aged",
        "bad",
        "badge",
        "bag",
        "be",
        "bed",
        "beg",
        "cab",
        "cafe",
        "cage",
        "caged",
        "dab",
        "deaf",
        "face",
        "faced",
        "fad",
        "fade",
        "fed",
    ],
}

WRONG = (
    r"错|不(?:正确|对|符|合|成立|选|是|可能)|有误|排除|[并绝]非|[✗×❌]|\b(?:[Ww]rong|[Ii]ncorrect|false|not)\b|n't\b"
)
RIGHT = r"正确|对(?![a-zA-Z\u4e00-\u9fff])|对的|符合|当选|答案|[✓✔√✅]|\b(?:[Cc]orrect|right|true|answer|best)\b"
VERDICT = re.compile(
    r" ?:? ?(?:[两三四]个?选?项)?(?:的?(?:说法|表述|叙述))?[都均也才]?[是为]?最?(?:(?:is|are) (?:both |also |the )?|is"
    r"|are)?"
    rf"(?:(?P<wrong>{WRONG})|(?P<right>{RIGHT}|also holds)(?!的?[吗么?]))"
)
LABEL = re.compile(
    rf"(?:^|(?<=[ ,;、。]))(?:Option |选项 ?)?[(\"]?([A-M])(?:[.):]|\":|、(?![A-M](?:\b|[两三四]|选?项))|(?:{_GLOSS}"
    rf"|选?项):)",
    re.M,
)
# What may follow letters. After the A of "A dog" or "A CT scan shows" comes an ordinary word.
_SEQUEL = re.compile(
    r"(?P<end> ?(?:$|[^\w\s?'✗×❌=]|\n|[两三四]个?选?项|仅?供参考|即可|(?:respectively|only|because|since)\b))"
    r"|(?P<word> (?!(?:is|are|was|seems|as|which|and|with|for)\b)"
    r"(?:[a-z]{2}|(?!(?:The|This|It|Both)\b)[A-Z\d][\w-]{1,20}(?: [A-Z]\w{1,20}){0,3} (?!is\b)[a-z]{2}))|"
)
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
    return "" if any((run if run.isupper() else run.lower()) in _WORDS for run in runs) else "".join(runs).upper()


def is_hedge(named: str) -> bool:
    """Return whether a match of `OPTIONS` joins its letters by "or"."""
    return any(word in named for word in ("或", "还是", " or "))


def verdict_at(text: str, place: int = 0) -> str | None:
    """Return "right" or "wrong" if the words at that place call something so."""
    found = VERDICT.match(text, place)
    return found.lastgroup if found else None


def opening_letters(text: Excerpt) -> Reading | None:
    """Return the letters with which the text begins. The answer is empty if it goes on to hedge."""
    if not (found := OPTIONS.match(text.text)):
        return None
    named, rest = found[0], text.text[found.end() :]
    sequel, verdict = (match.lastgroup if (match := _SEQUEL.match(rest)) else None), verdict_at(rest)
    if sequel != "end" and verdict != "right":
        # In "B, A and C are wrong", the letters after the comma belong to the next clause.
        if (cut := max(named.rfind(","), named.rfind(";"))) > 0 or (cut := named.rfind(" ")) in (1, 2, 3):
            named = named[:cut]
        elif (
            (verdict == "wrong" and not rest.startswith(" 错") and named[-1] != ")")
            or rest.startswith(("?", "吗"))
            or (named[-1] in "AI" and sequel == "word")
            or named[-1].islower()
        ):
            return None
    if not (letters := letters_in(named)):
        return None
    return text[: len(named)].reading("" if is_hedge(named) or RIVAL.match(rest) else letters)


def letters_alone(line: Excerpt) -> Reading | None:
    """Return the letters on a line that holds nothing else."""
    line = line[len("1. ") if line.text[:1].isdigit() and line.text[1:3] == ". " else 0 :]
    line = line.lstrip(" -•#>*👉✅").rstrip(" .。,;、!✅✔✓")
    letters = OPTIONS.fullmatch(line.text) and not is_hedge(line.text) and letters_in(line.text)
    return line.reading(letters) if letters else None


def together(readings: Iterable[Reading | None]) -> Reading | None:
    """Return one reading with the letters of them all, in alphabetical order."""
    found = [reading for reading in readings if reading and reading.answer]
    spans = [reading.span for reading in found if reading.span]
    letters = "".join(sorted({letter for reading in found for letter in reading.answer}))
    return Reading(letters, (min(spans)[0], max(spans)[1])) if letters else None
