"""The sentences of a reply, and the part of each that asserts something."""

import re
from collections.abc import Iterable

from seethink.scoring.excerpts import Excerpt
from seethink.scoring.refusals import NO_OPTION, REFUSAL, UNDECIDED, declines
from seethink.scoring.replies import SUPPOSING

# A sentence that ends in a colon runs on into the next line, unless that starts a list.
_BREAK = re.compile(
    r"(?<=[。!?])[ \n]*+|; (?=it\b|the\b|this\b)|(?<=\.)(?<!\b[A-Z]\.)(?<!\be\.g\.)(?<!\bi\.e\.)(?<!^\d\.)"
    r"(?<!\b[DM]r\.)(?<!\bMrs\.)(?<!\b(?:Ms|St|Mt)\.) (?![a-z])"
    r"|(?<=\b[A-Z]\.)(?<!^.\.)(?<![:,-] .\.) (?=(?:The|This|It|In|So|There|Thus|Both|However|Option|Point)\w{0,4}\b)"
    r"|(?<![:\n])\n++|(?<=:)\n++(?=[-•*] |\d\. |\||[^\n]{0,200}:|\(?A[.)][^\n]{0,300}\n++\(?B[.)])",
    re.M,
)
LIST_ENTRY = re.compile(r"[-•*+] |\d{1,2}[.)] |\(?[A-M][.):] |\||(?i:step) \d")
_THEREFORE = (
    r"\b(?i:therefore|thus|hence|so(?! (?:that|far|much|many)\b)|consequently|overall|in (?:conclusion|summary|short)"
    r"|conclusion(?=:)|conclude that|as a result)\b|因此|所以|综上(?:所述)?|故(?![事障意宫])|由此可[知见得]"
)
CONCLUDING = re.compile(
    rf"{_THEREFORE}|^(?i:based on|given (?:th|all)|considering|from th(?:is|ese)|among|of the(?:se)? |comparing)"
)
_RESULT = re.compile(
    rf"(?:^|[,;] ?(?:and )?)(?:{_THEREFORE})[,:]? ?|,而(?=是)|, but rather "
    r"|, but (?=(?:\w{1,12} ){0,4}(?:actually|in fact|in reality)\b)"
)
_OPENING_REASON = re.compile(
    r"(?:According to|Based on|Looking at|From|In) the(?: [a-z]{1,20}){1,3}, (?=[A-Z][A-Za-z])"
    r"|(?i:however, |but )?(?i:since|because|as|while|although|though|unlike|compared (?:to|with)|between|among|after"
    r"|given|based on|according to|considering)\b(?:[^,]|,(?! (?i:the|this|it|there|we|I|option|point|image"
    r"|yes|no)\b)){1,300}+, "
)
INFERRING = r", (?:which (?:means|indicates|suggests)|indicating|meaning|suggesting)"
_ASIDE = re.compile(
    r"(?i:,? \(?(?:because|since|whereas|although|though|given that|rather than|instead of|compared (?:to|with))"
    rf"|{INFERRING}|, (?:while|as|due to|but|unlike|not|and not|given|(?:up|down) from)"
    r"| (?:as|while) (?=it\b|they\b|the\b)| and not)\b|,(?:因为|而|但)"
)
_SUPPOSED = re.compile(
    rf"{SUPPOSING}|[先再来]看|\b[Aa]t first (?:glance|sight)|^(?:[Ll]et [a-z] ?=|Given:)|^(?i:(?:first|next|now),? )?"
    r"(?i:to (?:determine|find|solve|answer)|let(?:['’]s| me| us)|(?:we|I) need to|consider|look at|check|examine)\b"
)
_HEDGED = re.compile(
    r"\b(?:(?:could|might|may|can) (?:also|equally)|or (?:maybe|perhaps|possibly)|but (?:it )?(?:could"
    r"|might|may) be)\b|也可能|也有可能",
    re.I,
)
# A second statement, which may be the one that answers the question.
_CONTRAST = re.compile(r", (?:but|while|whereas) (?=(?:the|its|this) (?:[\w'’-]{1,20} ){1,6}(?:is|are|shows) )")
_CARRYING_ON = re.compile(r"\b(?:but|however|nevertheless)\b,? ?|但是?|不过", re.I)
_LACKING = re.compile(r"(?:\bnot (?:given|provided|specified)|\bno (?:data|information))\.?$")
_LONGEST = 700  # a longer sentence states nothing plainly
_AT_EACH_END = 4000  # characters


def sentences(text: Excerpt) -> list[Excerpt]:
    """Of a very long reply, only those near its ends: the rest is working."""
    ends = [text[:_AT_EACH_END], text[-_AT_EACH_END:]] if len(text.text) > 2 * _AT_EACH_END else [text]
    whole = (sentence for end in ends for part in end.split(_BREAK) if (sentence := part.strip("\n #>")))
    return [part for sentence in whole for part in _sides(sentence)]


def _sides(sentence: Excerpt) -> Iterable[Excerpt]:
    """A conclusion, an excuse and a list's entry stay whole."""
    if not _CONTRAST.search(sentence.text) or LIST_ENTRY.match(sentence.text):
        return [sentence]
    is_excuse = declines(sentence.text) or gives_up(sentence)
    return [sentence] if is_excuse or CONCLUDING.search(sentence.text) else sentence.split(_CONTRAST)


def gives_up(sentence: Excerpt) -> bool:
    """Whether it says that no answer can be given, or that no option fits, and leaves it at that."""
    *granted, last_clause = _CARRYING_ON.split(sentence.text)
    if granted and _LACKING.search(last_clause):
        return True
    return any(pattern.search(last_clause) for pattern in (REFUSAL, UNDECIDED, NO_OPTION))


def assertion(sentence: Excerpt) -> Excerpt:
    """The main clause, without its reasons and contrasts. Empty for a question, a supposition or a hedge."""
    if len(sentence.text) > _LONGEST or sentence.text.endswith("?") or _HEDGED.search(sentence.text):
        return sentence[:0]
    *_, clause = sentence.split(_RESULT)
    if any(pattern.search(clause.text) for pattern in (REFUSAL, UNDECIDED)):
        _, *after_excuse = clause.split(_CARRYING_ON)
        clause = after_excuse[-1] if after_excuse else clause[:0]
    clause = clause.after(_OPENING_REASON).before(_ASIDE)
    return clause[:0] if _SUPPOSED.search(clause.text) or gives_up(clause) else clause.rstrip(" .。!")
