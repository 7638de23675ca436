"""The rule for sentences: a short reply earns the point if it plainly holds a reference that is made of words.

No rule can tell "sea lion" for "lion" from "Isaac Newton" for "Newton", so a row that this rule credits says so.
"""

import re
from collections.abc import Sequence

from seethink.scoring.equality import FILLERS, bare_words, canonical, is_value, same_text
from seethink.scoring.excerpts import Excerpt
from seethink.scoring.refusals import gives_up
from seethink.scoring.replies import RETRACTION
from seethink.scoring.sentences import (
    COMMON_WORDS,
    CONCLUDING,
    DENIAL,
    HEDGE,
    LIST_ENTRY,
    LONGEST_SENTENCE,
    WORD,
    assertion,
    is_new,
    sentences,
    topics,
    words,
)
from seethink.scoring.short_answers import YES_AND_NO

_MOST_SENTENCES = 5
_BARE_ANSWER = 3  # words
_PRONOUNS = ("It", "This ", "That", "They", "He ", "She ")
_ENTRY = r"[^, ]+(?: [^, ]+)?"
# With the reference written as `@`: it is one of several, or it only helps to describe something else.
_NOT_THE_ANSWER = re.compile(
    rf"@\W?(?:, {_ENTRY}){{0,9}}(?: \S+)?,? \(?or\b|\bor (?:\S+ ){{0,2}}\W?@|或|还是|/ ?@|@ ?/|\d ?(?:to|[-–]) ?@"
    rf"|@\W?(?:, {_ENTRY}){{0,9}},? and (?:the )?(?:[A-Z]|{_ENTRY}$)|\band (?:the |an? )?\W?@|[、和]@|@[、和]"
    rf"|(?:^|[,:] |\b(?:is|are) )(?:@, {_ENTRY}, {_ENTRY}|{_ENTRY}, @, {_ENTRY}|{_ENTRY}, {_ENTRY}, @)(?:,|$)"
    r"|\b(?i:than|(?:similar|next|close) to|(?:un|(?<!looks ))like|near|beside|outside|(?:north|south|east|west) of)"
    r" (?:the |an? )?@|\bone of:? @,|@; [^ ]+(?:;|$)|@.*\b(?:but|now)\b"
    r"|\bwith an? @ [a-z]|, (?!including|starring|featuring|being)[a-z]{3,12}ing (?:the )?@"
)
# A reference that could stand in the sentence by chance counts only as what the sentence says that something is.
_IS_THE_COMPLEMENT = re.compile(r"(?:\b(?:is|are|was|were|be)|[:是为]):?\s*(?:the |an? )?\W?@\W{0,2}$", re.I)


def _place(wanted: list[str], said: list[str]) -> int | None:
    """Return the last place where the wanted words stand together. The last of them may be in the plural."""
    *head, last = wanted
    endings = {last, f"{last}s", f"{last}es", last.removesuffix("s")} if len(last) > 3 else {last}
    starts = reversed(range(len(said) - len(head)))
    return next((at for at in starts if said[at + len(head)] in endings and said[at : at + len(head)] == head), None)


def _is_year(word: str) -> bool:
    return len(word) == len("1984") and word.isdecimal() and word[0] in "12"


def _is_asserted(clause: str, reference: str, question: str) -> bool:
    """Return whether a main clause gives the reference, which is written as `@` in it, as its answer."""
    lead, mark, _ = clause.partition("@")
    if not mark or is_new(DENIAL, clause, question) or DENIAL.search(lead[-12:]) or _NOT_THE_ANSWER.search(clause):
        return False
    wanted, asked = bare_words(reference), bare_words(question)
    if _is_year(reference) and any(map(_is_year, set(words(clause)) - set(asked))):
        return False
    is_offered = " or " in question and (words(lead) in ([], ["the"]) or clause.endswith("@"))
    could_be_chance = len("".join(wanted).encode()) < 2 or COMMON_WORDS.issuperset(wanted)
    could_be_chance = could_be_chance or (_place(wanted, asked) is not None and not is_offered)
    return not could_be_chance or bool(_IS_THE_COMPLEMENT.search(clause))


def _held(sentence: Excerpt, references: Sequence[str], question: str) -> Excerpt | None:
    """Return the words of the longest reference that the sentence asserts."""
    found = zip(words(sentence.text.replace("&", " ")), WORD.finditer(sentence.text), strict=True)
    kept = [(word, match) for word, match in found if word not in FILLERS]
    said, places = [word for word, _ in kept], [match.span() for _, match in kept]
    spellings = [(it, wanted) for it in map(canonical, references) if (wanted := bare_words(it))]
    # "14 July 1789" is also written "July 14, 1789".
    spellings += [(it, [*date[1::-1], date[2]]) for it, date in spellings if len(date) == 3 and _is_year(date[2])]
    for reference, wanted in sorted(spellings, key=lambda spelling: -len(spelling[0])):
        if reference.lower() in YES_AND_NO or (at := _place(wanted, said)) is None:
            continue
        start, end, rest = places[at][0], places[at + len(wanted) - 1][1], said[at + len(wanted) :]
        held, around = sentence[start:end], sentence.text[max(start - 1, 0) : start] + sentence.text[end : end + 1]
        has_words = _is_year(reference.removesuffix("s")) or any(it.isalpha() and it[2:] for it in reference.split())
        # A short symbol is not held by another case of it, or by a longer formula: Co is neither CO nor Co2.
        is_other_case = held.text.lower() == reference.lower() and not same_text(held.text, reference)
        is_other_symbol = is_other_case or (len(reference) <= 3 and any(map(str.isdigit, around)))
        if (is_value(reference) and not has_words) or is_other_symbol:
            continue
        for _, other in spellings:  # "aether (or ether)" is no hedge, and "Ann and Bo" no list, if both are references
            if (joined := ["or", *other] if rest[:1] == ["or"] else other) == rest[: len(joined)]:
                end = max(end, places[at + len(wanted) + len(joined) - 1][1])
        if _is_asserted(assertion(sentence.edited([(start, end, "@")]), question).text, reference, question):
            return held
    return None


def _casts_doubt(sentence: Excerpt) -> bool:
    """Return whether a sentence after the answer lists further answers, hedges or gives up."""
    text, hedge = sentence.text, HEDGE.search(sentence.text)
    return bool(LIST_ENTRY.match(text) or (hedge and hedge.start() < 25)) or text.startswith("Or ") or gives_up(text)


def held_reference(text: Excerpt, references: Sequence[str], question: str) -> Excerpt | None:
    """Return the words with which a reply gives a reference, or None if it does not plainly give one.

    They must stand in the main clause of the reply's conclusion or, if it has none and is short, of its first
    sentence about the question. A denial, a hedge, a list or a later correction cancels them.
    """
    said = sentences(text)
    if not said or RETRACTION.search(text.text):
        return None
    opens_with_answer = len(said[0].text.split()) <= _BARE_ANSWER
    if len(said) > 1 and CONCLUDING.search(said[-1].text[:20]):
        sentence = said[-1]
    elif (len(said) > _MOST_SENTENCES and not opens_with_answer) or any(map(_casts_doubt, said[1:])):
        return None
    elif opens_with_answer or said[0].text.startswith(_PRONOUNS):
        sentence = said[0]
    else:  # an opening such as "The sky is blue." may say nothing about the question
        sentence = next((it for it in said if topics(it.text) & topics(question) and not gives_up(it.text)), said[0])
    return _held(sentence, references, question) if len(sentence.text) <= LONGEST_SENTENCE else None
