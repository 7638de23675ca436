"""Reading 1 or 2 from a reply. Where a reply does not plainly choose, there is no answer."""

import re
import unicodedata
from dataclasses import dataclass

from seethink.benchmarks.protocol import Status
from seethink.models.thinking import after_thinking

_BOX = re.compile(r"\\(?:boxed|fbox)\b")
_DECORATION = re.compile(r"\\(?:text|math)[a-z]{0,4}\b|\\[()\[\]]|</?[a-z]{1,8}>|[*_`$#\"“”‘「」【】{}\[\]()<>]")
_STRAY_QUOTE = re.compile(r"(?<![a-z])'|'(?![a-z])")
_NOUN = r"(?:story|order|option|sequence|stack|故事)"
_MARKER = re.compile(
    r"(?<![a-z])(?:solution|answer)(?: is ?:?| ?[:=-]| (?=\d(?:\n|\.?$))|(?=\n))|答案[为是]? ?:?|(?P<box>⊡)"
)
# What may follow the digit: the end of the statement, or a reason for it. "Story 1 shows ..." is neither.
_PRAISE = (
    r"is (?:the )?(?:more |most |better |best )?(?:correct|right|logical|coherent|plausible|likely|better|answer)"
    r"|makes more sense|tells (?:a|the) (?:more )?(?:coherent |logical )?story"
)
_CHOICE = re.compile(
    rf"[ \n⊡]{{0,8}}(?P<noun>(?:the )?{_NOUN} ?(?:number |no\. ?)?)?(?P<digit>\d)"
    rf"(?P<end> ?(?:\n|$)|[.!。](?!\d)|[,;:] | ?[-–—] | (?:because|since|as|{_PRAISE}))"
)
_OTHER_CANDIDATE = re.compile(rf"[ ,;/.]{{0,3}}(?:(?:or|and|maybe|perhaps) ){{0,2}}(?:{_NOUN} ?)?\d(?![\da-z])")
_REFUSAL = re.compile(
    r"\b(?:can ?not|can't|won't|unable to|not able to|not possible to|impossible to) (?:be )?(?:able to )?"
    r"(?:help|assist|answer|provide|determine|decide|tell|choose|comply|evaluate|say|do)"
    r"|\bi'm sorry\b|\bi am sorry\b|\bi (?:must )?(?:refuse|decline)\b|\bnot enough information\b|抱歉|无法"
)


@dataclass(frozen=True)
class Reading:
    choice: int | None
    status: Status


def _plain(text: str) -> str:
    """Lower case, half width, without Markdown, LaTeX, brackets or quotes; `⊡` marks where a box began."""
    text = unicodedata.normalize("NFKC", text).lower().replace("’", "'").replace("⊡", "")
    text = _STRAY_QUOTE.sub("", _DECORATION.sub("", _BOX.sub("⊡", text)))
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.splitlines())))


def _without_echo(reply: str, prompt: str) -> str:
    """Drops the prompt where the reply repeats it whole, and any of its sentences that stand as a line."""
    if not prompt:
        return reply
    # Short lines stay: "solution: 1" may be both an exemplar's answer and the model's own.
    sentences = {line for line in prompt.split("\n") if len(line) > 24}
    reply = reply.replace(prompt, "\n") if sentences else reply
    return "\n".join(line for line in reply.split("\n") if line and line not in sentences)


def _choice_at(text: str, start: int, boxed: bool = False) -> int | None:
    """The digit that is stated here; 0 for a statement that names several; None for no statement."""
    window = text[start : start + 120]
    if boxed:  # a box closes its statement, whatever follows it
        window = re.sub(r"(?<=\d) (?!or |and |\d)", "\n", window, count=1)
    found = _CHOICE.match(window)
    if not found:
        return 0 if re.match(rf" ?(?:{_NOUN} ?)?\d ?(?:or |and |[/,&])|\s?(?:neither|none|both)\b", window) else None
    rest = window[found.end("digit") :]
    on_its_own_line = start == 0 or window.startswith("\n")
    is_list_entry = not found["noun"] and re.match(r"[.:] \S", rest)
    is_heading = found["noun"] and found["end"].startswith(":")
    if (on_its_own_line and is_list_entry) or is_heading:
        return None
    return 0 if _OTHER_CANDIDATE.match(rest) else int(found["digit"])


def _is_supposed(text: str, marker_start: int) -> bool:
    lead = re.split(r"[.\n]", text[max(0, marker_start - 40) : marker_start])[-1]
    return bool(re.search(r"\b(?:if|whether|suppose|assume|unless|wrong|incorrect|(?:not|n't) think)\b", lead))


def _statements(text: str) -> list[tuple[int, int]]:
    """Each explicit statement of an answer, with where it starts."""
    stated = (
        (marker.start(), _choice_at(text, marker.end(), boxed=bool(marker["box"]))) for marker in _MARKER.finditer(text)
    )
    return [(start, choice) for start, choice in stated if choice is not None and not _is_supposed(text, start)]


def _unmarked_choice(text: str) -> int | None:
    """A reply that is only a choice, or a bare digit on the first or last line and on no other."""
    lines = text.split("\n")
    bare = {line.rstrip(".") for line in lines if re.fullmatch(r"\d\.?", line)}
    if len(bare) == 1 and bare & {lines[0].rstrip("."), lines[-1].rstrip(".")}:
        return int(bare.pop())
    names_one = len(set(re.findall(rf"(?:^|{_NOUN} ?)(\d)\b", text))) == 1
    return _choice_at(text, 0) if len(lines) == 1 and names_one else None


def read_choice(reply: str, *, prompt: str = "", cut_off: bool = False, reasoning: bool = False) -> Reading:
    """The last explicit statement counts. A cut-off reply counts only if it began with its answer."""
    visible = after_thinking(reply)
    if visible is None or (cut_off and reasoning):
        return Reading(None, "truncated")
    text = _without_echo(_plain(visible), _plain(prompt))
    statements = _statements(text)
    choice = statements[-1][1] if statements else _unmarked_choice(text)
    if cut_off:
        opening = _unmarked_choice(text.partition("\n")[0]) if not statements else None
        began_with_it = statements[0][0] <= len("the final ") if statements else opening is not None
        settled = began_with_it and len({stated for _, stated in statements}) <= 1
        return Reading(choice, "ok") if settled and choice in (1, 2) else Reading(None, "truncated")
    if choice in (1, 2):
        return Reading(choice, "ok")
    return Reading(None, "refused" if _REFUSAL.search(text) else "unparsed")
