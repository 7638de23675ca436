"""A sentence that says the question over again, and the little that it adds: a yes, a no, or a few words."""

import re
from itertools import takewhile

from seethink.scoring.excerpts import Excerpt

_WORD = re.compile(r"[^\s,;?\"“”]+")
_IN_THE_PICTURE = re.compile(r" (?:in|on) (?:the|this) (?:image|picture|photo|scene|figure|chart|graph)\b")
_AUXILIARIES = ("is", "are", "was", "were", "does", "do", "did", "has", "have", "can", "will")
_ARTICLES = ("a", "an", "the")
_FILLERS = {*_AUXILIARIES, *_ARTICLES, "any", "this", "these", "indeed", "being", "visible", "present"}
_DENIALS = ("not", "no")
_PREPOSITIONS = ("in", "on", "at", "to", "by", "of", "from")
_PRONOUNS = ("he", "she", "it", "they")
_PARTICIPLES = ("ing", "ed", "made", "written", "held", "built", "sent", "taken")
_LONGEST_QUESTION = 300


def asked_part(question: str) -> str:
    """The last sentence of the question that asks something, without the facts given before it."""
    said = re.split(r"(?<=[.?。？])\s|\n", question)
    return next((sentence for sentence in reversed(said) if re.search("[?？]", sentence)), said[-1])


def _stem(word: str) -> str:
    return re.sub(r"(?<=[a-z]{3})(?:ing|ed|es|e|s)$", "", word.lower().rstrip("."))


def _stems(text: str) -> list[str]:
    words = _WORD.findall(_IN_THE_PICTURE.sub("", re.sub(r"n['’]t\b", " not", text.lower())))
    return [_stem(word) for word in words if word not in _FILLERS]


def _asked_stems(question: str) -> list[str]:
    return _stems(asked_part(question)[-_LONGEST_QUESTION:].removeprefix("Question: "))


def yes_or_no(clause: Excerpt, question: str) -> Excerpt | None:
    """As "There is no dog" gives to "Is there a dog?". Every word must be the question's, and in its order."""
    opening = asked_part(question).removeprefix("Question: ").partition(" ")[0]
    if opening.lower() not in _AUXILIARIES or not any(word in _AUXILIARIES for word in clause.text.split()):
        return None
    said, asked = _stems(clause.text), _asked_stems(question)
    affirmed = [stem for stem in said if stem not in _DENIALS]
    if affirmed != asked or "or" in asked or len(said) > len(affirmed) + 1:
        return None
    return clause.sub(r"(?s).+", "yes" if said == affirmed else "no")


def restates(text: str, question: str) -> bool:
    """Whether the text has most of the words of what is asked, which must be more than a few."""
    asked = {stem for stem in _asked_stems(question) if len(stem) > 2} - {"what", "which", "how", "many", "much"}
    return len(asked) > 2 and 4 * len(asked & set(_stems(text))) >= 3 * len(asked)


def added_words(text: Excerpt, question: str, *, is_predicate: bool = False) -> Excerpt | None:
    """The `tennis` of "playing tennis", or the `Germany` of "Germany has the highest value"."""
    asked = set(_asked_stems(question)) - {*_PREPOSITIONS, *_DENIALS}
    if "or" in asked or not re.search(r"(?i)\bwh(?:at|ich|om?|ere|en)\b", question):
        return None

    def is_echo(word: re.Match[str]) -> bool:
        return word[0].lower() in (*_FILLERS, *_PREPOSITIONS, *_PRONOUNS) or _stem(word[0]) in asked

    words = list(_WORD.finditer(text.text))
    opening, closing = list(takewhile(is_echo, words)), list(takewhile(is_echo, reversed(words)))
    # An echo counts only with a verb in it, or `sales tax` would lose its first word to "What raised sales?".
    verbs = [
        word
        for word in opening[0 if is_predicate else 1 :]
        if _stem(word[0]) in asked and word[0].endswith(_PARTICIPLES if is_predicate else (*_PARTICIPLES, "s"))
    ]
    if verbs and len(opening) < len(words):
        articles = takewhile(lambda word: word[0].lower() in _ARTICLES, reversed(opening))
        return text[words[len(opening) - len(list(articles))].start() :]
    verbs = [word for word in closing if word[0] in _AUXILIARIES]
    if verbs and len(closing) < len(words) and any(_stem(word[0]) in asked for word in closing[:2]):
        return text[: verbs[-1].start()].rstrip(" ,")
    return None
