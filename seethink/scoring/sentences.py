"""The sentences of a reply, and the part of each that asserts something."""

import re
import unicodedata

from seethink.scoring.excerpts import Excerpt
from seethink.scoring.refusals import gives_up

# A sentence that ends in a colon runs on into the next line, unless that starts a list.
_BREAK = re.compile(
    r"(?<=[。!?])(?![\"”')])[ \n]*+(?![a-z,])|; (?=it\b|the\b|this\b)|(?:(?<=\.)|(?<=\.[\"”]))(?= )(?<!\b[A-Z]\.)"
    r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!^\d\.)(?<!\b[DMJS]r\.)(?<!\bMrs\.)(?<!\b(?:Ms|St|Mt|Lt|vs)\.)"
    r"(?<!\b(?:Gen|Col|Rev|Sgt|Inc)\.)(?<!\b(?:Capt|Prof|Bros)\.) (?![a-z])(?!(?<=No\. )\d)"
    r"|(?<=\b[A-Z]\.)(?<!^.\.)(?<![:,-] .\.) (?=(?:The|This|It|In|So|There|Thus|Both|However|Option|Point)\w{0,4}\b)"
    r"|(?<![:\n])\n++|(?<=:)\n++(?=[-•*] |\d\. |\||[^\n]{0,200}:|\(?A[.)][^\n]{0,300}\n++\(?B[.)])",
    re.M,
)
LIST_ENTRY = re.compile(r"[-•*+] |\d{1,2}[.)] |\(?[A-M][.):] |\||(?i:step) \d")
_THEREFORE = (
    r"\b(?i:therefore|thus|hence|so(?![ -](?:that|far|much|many|on|called)\b)|consequently|overall(?=,)"
    r"|in (?:conclusion|summary|short)|conclusion(?=:)|conclude that|as a result)\b"
    r"|因此|所以|综上(?:所述)?|故(?![事障意宫])|由此可[知见得]"
)
CONCLUDING = re.compile(
    rf"{_THEREFORE}|^(?i:based on|given (?:th|all)|considering|from th(?:is|ese)|among|of the(?:se)? |comparing)"
)
# What stands before the main clause: its reasons, what it is drawn from, or an apology for not seeing the picture.
_LEAD = re.compile(
    rf"(?:^|[,;] ?(?:and )?)(?:{_THEREFORE})[,:]? ?|,而(?=是)|, but rather |^.{{0,30}}\bI can(?:not|'t) .{{1,80}}, but "
    r"|^(?i:however, |but )?(?i:since|because|as|while|although|though|unlike|compared (?:to|with)|between|among|after"
    r"|given|based on|according to|considering)\b(?:[^,]|,(?! (?i:the|this|it|there|we|I|option|point|image"
    r"|yes|no)\b)){1,300}+, "
)
# What follows the main clause or interrupts it: its reasons, and remarks on it.
_ASIDE = re.compile(
    r"(?i:, (?:which|who|whose|where)\b[^,]{1,200},(?= (?:is|was|are|were|has|had|[a-z]{2,12}ed)\b)"
    r"|(?:(?:,? \(?(?:because|since|whereas|although|though|given that|rather than|instead of|compared (?:to|with))"
    r"|, (?:which(?! means)|who|whose|where|while|as|due to|unlike|not|but not|and not|given|followed by|indicating"
    r"|meaning|suggesting|along with|(?:up|down) from)"
    r"| (?:as|while) (?=it\b|they\b|the \w+ (?:is|are|has)\b)| and not)\b|,(?:因为|而)).*)",
    re.S,
)
_SECOND_CLAUSE = re.compile(
    r"(?:,? and|;) (?=(?i:the|its|their|an?|one|only|there|\d{1,3}) (?:[\w'-]{1,20} ){0,4}(?:is|are|was|were|has"
    r"|have) )|,(?=其中|总共)|, which means "
)
# What marks a statement as only supposed, or as the view of others.
SUPPOSING = re.compile(
    r"\b(?:if|whether|unless|otherwise|suppose|assume|assuming|for example|e\.g|format|tempting|mistaken(?:ly)?"
    r"|(?:might|could|may) (?:think|say|argue)|no (?:evidence|reason|indication)|misconception|you said"
    r"|you claim(?:ed)?|(?:common|frequent|typical|classic) (?:mistake|error|trap)|(?:mistake|wrong|incorrect) to"
    r"|at first|initially|I (?:first )?thought|my (?:first|initial) \w{1,9} was|maybe|perhaps"
    r"|(?:many|some|students|people|others) (?:(?:would|might|may|often|wrongly) \w{3,9}|think|say|choose|pick))\b"
    r"|(?:\bnot|n't) (?:think|believe|mean|imply|true that|the case that)\b"
    r"|如果|若|假如|假设|是否|我不(?:认为|觉得)|[误原]以为|有人|很多人|例如|[先再来]看"
    r"|^(?:let [a-z] ?=|given:|(?:(?:first|next|now),? )?(?:to (?:determine|find|solve|answer)|let(?:'s| me| us)"
    r"|(?:we|I) need to|consider|look at|check|examine)\b)",
    re.I,
)
HEDGE = re.compile(
    r"\b(?:(?:could|might|may|can) (?:also|equally)|(?:could|might|may) (?:be|have)(?! changed| outdated)"
    r"|maybe|perhaps|possibly|either"
    r"|alternatively|unsure|unclear|guesses|possibilities|candidates)\b|也有?可能",
    re.I,
)
DENIAL = re.compile(
    r"\b(?:not|no|non|never|cannot|neither|nor|wrong(?:ly)?|incorrect(?:ly)?|false|unlikely|least likely|less likely"
    r"|fails?|ruled? out|eliminat\w+|exclud\w+|except|lacks?|absen(?:t|ce)|hardly|impossible|(?:anything|anywhere) but"
    r"|other than|without|negative for|free of|doubt|distract[eo]r)\b|n't\b|不|错|没有|排除|无关|[并绝]非|未必|勿"
    r"|[✗❌]",
    re.I,
)
_COMPARATIVE = re.compile(
    r"\b(?:(?P<second>(?:second|third|next)[ -](?:[a-z]{2,9}est|most))"
    r"|(?P<more>(?:high|larg|bigg|great|long|tall|heavi|f[au]rth|bright|fast)e(?:r|st)|maximum)"
    r"|(?P<less>(?:low|small|short|few|clos|near|dark|slow)e(?:r|st)|minimum))\b|(?P<most>最[高大多长远])"
    r"|(?P<least>最[低小少短近])",
    re.I,
)
WORD = re.compile(r"[\u3040-\u9fff]|(?:(?<!\w)-)?\d++(?:[.,:/]\d++)*+|[^\W\d_\u3040-\u9fff]++|[+#%=<>^√]")
_COMMON = (
    "a an the of in on at to for by with from and or is are was were be been it its this that there s what which who "
    "whom whose when where how many much do does did has have had as any he she they his her their you your image "
    "picture photo figure shown visible present please answer yes no not 图 中 有 多 少 的 是 个"
)
COMMON_WORDS = frozenset(_COMMON.split())
_ACCENTS = dict.fromkeys(range(0x300, 0x370))
LONGEST_SENTENCE = 700  # a longer sentence states nothing plainly
_AT_EACH_END = 3000  # characters


def words(text: str) -> list[str]:
    """Return the words, numbers and signs of a text, in lower case and without accents."""
    text = text.replace("&", " and ")
    if text.isascii():
        return WORD.findall(text.lower())
    return [unicodedata.normalize("NFD", word.casefold()[:200]).translate(_ACCENTS) for word in WORD.findall(text)]


def topics(text: str) -> set[str]:
    """Return the words that say what a text is about."""
    return {word.removesuffix("s") for word in words(text) if word not in COMMON_WORDS}


def sentences(text: Excerpt) -> list[Excerpt]:
    """Return the sentences. Of a very long reply, return only those near its ends, since the rest is working."""
    ends = [text[:_AT_EACH_END], text[-_AT_EACH_END:]] if len(text.text) > 2 * _AT_EACH_END else [text]
    found = []
    for end in ends:
        start = 0
        for stop in _BREAK.finditer(end.text):
            said = end.text[start : stop.start()]
            if "\n" in stop[0] or said.count('"') % 2 == 0 or '"' not in end.text[stop.end() : stop.end() + 60]:
                found.append(end[start : stop.start()])  # a stop within quotes ends no sentence
                start = stop.end()
        found.append(end[start:])
    return [sentence for part in found if (sentence := part.strip("\n #>"))]


def is_new(pattern: re.Pattern[str], text: str, question: str) -> bool:
    """Return whether the text has a match, such as a denial, that it does not merely repeat from the question."""
    found = {match[0].lower() for match in pattern.finditer(text)}
    return bool(found and found - {match[0].lower() for match in pattern.finditer(question)})


def _compares_the_other_way(clause: str, question: str) -> bool:
    """Return whether a clause compares in another direction than was asked, as "closer" does for "farther"."""
    said = {found.lastgroup for found in _COMPARATIVE.finditer(clause)}
    asked = {found.lastgroup for found in _COMPARATIVE.finditer(question)} if said else set()
    return bool(asked) and said.isdisjoint(asked)


def assertion(sentence: Excerpt, question: str = "") -> Excerpt:
    """Return the main clause, without its reasons and asides. It is empty for a question, a supposition or a hedge.

    Of two main clauses, it is the one that shares more words with the question. If neither does, both are returned.
    """
    if len(sentence.text) > LONGEST_SENTENCE or sentence.text.endswith("?") or is_new(HEDGE, sentence.text, question):
        return sentence[:0]
    *_, clause = sentence.split(_LEAD)
    aside = _ASIDE.search(clause.text)
    if aside and aside[0][:16] not in question:  # words that only repeat the question are no aside
        clause = clause.sub(_ASIDE)
    clause = clause.rstrip(" .。")
    if is_new(SUPPOSING, clause.text, question) or gives_up(clause.text):
        return clause[:0]
    if len(parts := list(clause.split(_SECOND_CLAUSE))) > 1:
        asked, is_open = topics(question), " or " in question or "@" in clause.text
        shared = [len(said & asked) if (said := topics(part.text)) - asked or is_open else -1 for part in parts]
        clause = parts[shared.index(max(shared))] if shared.count(max(shared)) == 1 else clause
    return clause[:0] if _compares_the_other_way(clause.text, question) else clause
