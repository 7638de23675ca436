"""The form of an answer that chooses options: by their letters, by their texts or by their values."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from seethink.scoring import letters
from seethink.scoring.equality import canonical, is_value, is_word, same_answer
from seethink.scoring.excerpts import Excerpt, Reading
from seethink.scoring.extractors import Form, extract, own_words
from seethink.scoring.letters import LABEL, LETTERS, OPTIONS, letters_alone, opening_letters, together, verdict_at
from seethink.scoring.refusals import gives_up
from seethink.scoring.replies import ADVERB, ANSWER_IS, REMARK, Position
from seethink.scoring.sentences import DENIAL, SUPPOSING, WORD, assertion, is_new, sentences, words
from seethink.scoring.short_answers import YES_AND_NO, ShortAnswer, opening_yes_or_no

_ANNOUNCEMENT = re.compile(
    rf'(?=[答AaRrОо"故所因本此应我最改更正选只综CcBbNnMmFfI])(?:{ANSWER_IS}'
    r"|(?:故|所以|因此|本题|此题|答案|应该?|应当|我|最终|改),?选(?!项)择?|(?:更正|改)为"
    r"|(?:选|只能是|正确的[有是]|综上,?)(?=[A-M][A-M、,和 ]{0,20}(?:$|[\n。]))"
    r"|(?:正确的?选项|最佳选项)(?:应该?)?[是为有:]|(?<!\w)答案(?= ?[A-M])"
    r"|\b(?i:(?:correct|right|best|closest|nearest|matching) (?:option|choice)s?(?: letter)?(?: is| are| would be|:)"
    r"|final (?:option|choice)(?: is|:)|conclusion:(?= ?\(?[A-M]\b)"
    r"|I(?:'d| would| will|'ll)? (?:choose|select|pick|go with|answer)))"
)
_FILLER = re.compile(rf"(?:[\s:,\"“]|[-*] |应该?[是为]|选(?!项)|(?:{ADVERB}|both|the|letter|either)\b){{0,12}}+")
_ENTRY_VERDICT = re.compile(  # only at the end of a clause, since the text of an option may hold such words
    rf"(?P<wrong>(?:{letters.WRONG})(?:误|合?题意| correct| true| right)?的? ?(?:$|[\n,。.;:)])|[✗❌]|[-–—:] False\b)"
    rf"|(?P<right>(?:{letters.RIGHT})(?:题意)?的? ?(?:$|[\n,。.;:)])|[✓✔✅]|[-–—:] True\b)"
)
_END = r"(?![A-Za-z0-9_^=]|'s|-\w)"
_MENTION = re.compile(
    rf"(?<![A-Za-z0-9])\(([A-M])\)|\b(?i:option|choice|answer):? [\"“(]?([A-M]){_END}|选项? ?([A-M]){_END}"
    r"|(?<![A-Za-z])([A-M]) ?选?项|(?<=[ \n])([A-M])\)(?= )|(?<=\n)([A-M])\. "
    r"|(?:[是为:有]|属于|\b(?:is|be|it's|choose|select|pick|guess|say|think)\b) ?([A-M])(?:[!,]?$|[.、](?![A-M]))"
    # Where options are labels in the picture, a reply names them as it would name anything else.
    r"|(?:\b(?i:point|box|image|picture|photo|figure|diagram|graph|panel|shape|piece|letter|label|labell?ed|marked)s?"
    r"(?: as)? [\"“'(]?|(?<![\w\\^°/-])(?!I )(?!A (?!is\b|and\b|or\b|has\b)(?:[A-Z\d][\w-]{1,20} )?[a-z]))"
    rf"(?P<bare>[A-M])(?![和、][A-M]){_END}"
)
# With an option written as `@`: it is only compared with, or only helps to describe something else.
_INCIDENTAL = re.compile(
    r"\b(?:than|(?:similar|related|next) to|(?:un|(?<!looks ))like|resembles?|near|beside|behind|versus|vs"
    r"|history of)\b"
    r"(?: (?!is\b|are\b)[\w.]{1,20}){0,4} ?\(?@"
    r"|\b(?:is|are) [^,@]{1,60}, [^@]{0,60}\b(?:of|on|in|under|above|to)(?: an?| the)? @|^when [^,]{0,60}@|\w as \w+ @"
    r"|(?:\b(?:on|in|at)|ing) an? @ (?!(?:in|on|at|of|to|for|from|with|by|here|and|which|that|is|are)\b)[a-z]",
    re.I,
)
_TWO_LABELS = re.compile(r"\(?[A-M][.):][^\n(]{0,40}?(?:, | and |和|、)\(?[A-M][.):]")  # as in "A. cat, B. dog"
_SET_APART = re.compile(r"[。,;(.:、]|因为| (?:because|since|(?![a-z]))")
_INSTRUCTION = re.compile(r"\b(?:with|from|of|letters?|options?):? \(?A(?:(?:,? (?:or |and )?|[-/])[B-M]\b){1,12}")
_ASKS_FOR_THE_FALSE = ("not true", "not correct", "false", "incorrect", "is wrong", "except", "错误的", "不正确的")
_REACH = 600
_BRIEF = 30  # characters, as in "Answer: I think it is C"
_BEFORE_A_LETTER = {"", "is", "be", "to", "than", "and", "or", "that", "with", "makes", "so", "the"}


@dataclass(frozen=True)
class Choice(Form):
    """`options` are the texts in the order of their letters. It is empty where they stand in the question."""

    options: Sequence[str] = ()
    question: str = ""
    several: bool = False  # whether more than one may be chosen

    announcement = _ANNOUNCEMENT

    @cached_property
    def _texts(self) -> dict[str, str]:
        return {letter: text for letter, raw in zip(LETTERS, self.options, strict=False) if (text := canonical(raw))}

    @cached_property
    def _letters_name_options(self) -> bool:
        """Whether "point B" can only mean option B, and not something that the question or an option calls B."""
        named = {(own, it["bare"]) for own, text in self._texts.items() for it in _MENTION.finditer(text) if it["bare"]}
        if named:
            return all(own == other for own, other in named)
        is_in_question = any(found["bare"] for found in _MENTION.finditer(_INSTRUCTION.sub("", self.question)))
        return bool(self._texts) and not is_in_question and not any(map(is_value, self._texts.values()))

    @cached_property
    def _asks_for_the_false(self) -> bool:
        return any(asked in self.question.lower() for asked in _ASKS_FOR_THE_FALSE)

    def _by_text(self, stated: Excerpt, answer: str | None = None) -> Reading | None:
        """Return the option that is spelt out. If two options have the same text, return the first."""
        if not self._texts or len(stated.text) > 2 * max(map(len, self.options)) + 80:
            return None
        spelt = canonical(answer or stated.text)
        # Options that are equal only by value, such as 1/2 and 0.5, need their own spelling.
        for is_equal in (spelt.__eq__, lambda option: same_answer(spelt, option)) if spelt else ():
            if found := [letter for letter, text in self._texts.items() if is_equal(text)]:
                return stated.reading(found[0]) if len({self._texts[letter] for letter in found}) == 1 else None
        return None

    def _stated(self, text: Excerpt) -> Reading | None:
        """Return the option with which the text begins: its letter alone, its letter and text, or its text."""
        line = text.first_line
        alone = letters_alone(line)
        is_a_text = line.text.islower() and len(line.text) > 2 and canonical(line.text) in self._texts.values()  # "(b)"
        is_an_option = alone and not is_a_text and set(alone.answer) <= set(LETTERS[: len(self.options) or None])
        if alone and is_an_option and (self.several or len(alone.answer) == 1):
            return alone
        if (label := LABEL.match(line.text)) and (own := self._texts.get(label[1])):
            rest = line.text[label.end() :].strip()
            if rest.startswith(own) and not letters.RIVAL.match(rest, len(own)) and not LABEL.search(rest, len(own)):
                return line[: label.end()].reading(label[1])
        return self._by_text(line)

    def _stacked(self, lines: Iterator[Excerpt]) -> Reading | None:
        """Return the letters on lines that follow one another, if there are several such lines."""
        stack = list(itertools.takewhile(bool, map(letters_alone, lines)))
        return together(stack) if len(stack) > 1 else None

    def whole(self, content: Excerpt) -> Reading | None:
        if reading := self.opening(content) or self.mentioned(content):
            return reading
        return Reading("") if self._texts and is_value(content.text) and is_value(self._texts.get("A", "")) else None

    def opening(self, text: Excerpt) -> Reading | None:
        rest = text.after(_FILLER)
        line = rest.first_line
        if (stated := self._stated(text)) and not self.several:
            return stated
        if not (reading := stated or opening_letters(rest)):
            if gives_up(line.text[:40]):
                return Reading("")
            said = next(iter(sentences(line)), line)
            clause = said[: len(said.text.partition(",")[0])].rstrip('"}')
            if not assertion(said) or letters.is_hedge(said.text):
                return None
            return self._by_text(clause) or (self.mentioned(said) if len(said.text) < _BRIEF else None)
        if self.several and reading.answer:
            paragraph = rest[: len(rest.text.partition("\n\n")[0])].before(REMARK)
            more = self._stacked(rest.lines()) or self._listed(paragraph)
            return together([reading, more, self._called_right(paragraph)])
        return Reading("") if _TWO_LABELS.match(line.text) and not DENIAL.search(line.text) else reading

    def line(self, text: Excerpt, position: Position) -> Reading | None:
        lines = text[:_REACH].lines() if position == "start" else reversed(list(text[-_REACH:].lines()))
        if stack := self._stacked(lines):
            return stack
        return self._first_line(text) if position == "start" else self._last_line(text[-_REACH:].last_line)

    def _last_line(self, line: Excerpt) -> Reading | None:
        """Return the letters that make up a line's last sentence, unless that is the text of a listed option."""
        line = line.rstrip(".。!")
        last = line[max(line.text.rfind("。") + 1, f". {line.text}".rfind(". ")) :]
        is_option_text = LABEL.match(line.text) and last.text != line.text
        return None if is_option_text or not (alone := letters_alone(last)) else self._stated(last) or alone

    def _first_line(self, text: Excerpt) -> Reading | None:
        """Return the option that opens the text, if it is set apart from what follows and heads no list."""
        line = text.first_line
        stated, label = self._stated(line), LABEL.match(line.text)
        if self.several and sum(map(text.text.count, "✓✔✅")) > 1:
            return None  # it is the first of several that are marked
        if alone := letters_alone(line):
            return stated or alone
        # "A. first" above "B. second" is an entry of a list, unlike "B. second" in a paragraph above the whole list.
        if label and (label[1] == "A" or not text.text.startswith("\n\n", len(line.text))):
            below = (LABEL.match(entry.lstrip("-•*# ")) for entry in text.text.split("\n")[1:])
            beside = () if stated else LABEL.finditer(line.text.rstrip("."))
            if any(other and other[1] != label[1] for other in (*below, *beside)):
                return None
        if (said := opening_yes_or_no(text)) and (reading := self._by_text(said)):
            return reading
        if stated or not (found := OPTIONS.match(line.text)) or line.text.startswith("{"):
            return stated
        is_set_apart = found[0][-1] in ")】" or "," in found[0] or _SET_APART.match(line.text, found.end())
        return opening_letters(line) if is_set_apart else None

    def _listed(self, text: Excerpt) -> Reading | None:
        """Return the entries of a list that are marked right, or a closing entry that is not marked wrong."""
        is_entry = [bool(LABEL.match(line.lstrip("-•*# "))) for line in text.text.split("\n")]
        if not any(is_entry[:-1]):  # the letters above the last line only end their sentences
            text = text.last_line
        if not any(is_entry) or not (labels := list(LABEL.finditer(text.text))):
            return None
        closing = f"{text.text}\n\n".index("\n\n", labels[-1].end())  # what follows is about them all
        ends = [*(label.start() for label in labels[1:]), closing]
        entries = {
            label[1]: (label, {found.lastgroup for found in _ENTRY_VERDICT.finditer(text.text[label.end() : end])})
            for label, end in zip(labels, ends, strict=True)
        }
        left = [label for label, verdicts in entries.values() if "wrong" not in verdicts]
        if len(entries) == 1:
            chosen = [label for label in left if is_entry[-1] or text.is_bold(text.offsets[label.start()])]
        elif self.several and len(left) == len(entries) != len(self.options):
            chosen = left  # a reply may copy out just the options that it chooses
        else:
            chosen = [label for label, verdicts in entries.values() if verdicts == {"right"}]
        return together(text[slice(*label.span())].reading(label[1]) for label in chosen)

    def _called_right(self, text: Excerpt) -> Reading | None:
        """Return the letters of which the text says that they are right, as in "B is correct"."""
        return together(
            text[slice(*found.span())].reading(letters.letters_in(found[0]))
            for found in OPTIONS.finditer(text.text)
            if verdict_at(text.text, found.end()) == "right"
            and not found[0].islower()
            and not letters.is_hedge(found[0])
            and not letters.RIVAL.match(text.text, found.end())
            and not SUPPOSING.search(text.text[max(0, found.start() - 45) : found.start()].rpartition("but")[2])
        )

    def marked(self, text: Excerpt) -> Reading | None:
        # Where the false statement is asked for, "A is correct" may judge the statement or the choice.
        if self._asks_for_the_false and DENIAL.search(text.text):
            return None
        return self._listed(text.before(REMARK)) or self._called_right(text)

    def _mentions(self, clause: str) -> Iterator[tuple[int, int, str]]:
        """Yield the start, end and letter of each option that the clause names by its text or by its letter."""
        places, said = [found.span() for found in WORD.finditer(clause)], words(clause.replace("&", " "))
        for letter, text in sorted(self._texts.items(), key=lambda option: -len(option[1])):
            wanted = words(text.replace("&", " "))
            wanted = wanted[1:] if wanted[1:] and wanted[0] in ("a", "an", "the") else wanted
            if len("".join(wanted)) < 2 or text.lower() in YES_AND_NO or not set(wanted) <= set(said):
                continue
            if is_value(text) and not any(map(is_word, wanted)):
                continue  # it is compared by value
            for index in range(len(said)):
                if said[index : index + len(wanted)] == wanted:
                    start, end = places[index][0], places[index + len(wanted) - 1][1]
                    said[index : index + len(wanted)] = [""] * len(wanted)  # a shorter option may lie within it
                    clause = clause[:start] + "_" * (end - start) + clause[end:]
                    yield start, end, letter
        for found in _MENTION.finditer(clause):
            named = found[found.lastindex or 0]
            # In "vitamin B", the letter is part of a name.
            before = clause[: found.start()][-12:].rstrip().rpartition(" ")[2].lower()
            is_free = found[0] != named or not before.isalpha() or before in _BEFORE_A_LETTER or "A" in self.options
            is_ambiguous = named in self.options and self._texts.get(named) != named  # another option reads "B"
            if not is_ambiguous and (not found["bare"] or (is_free and self._letters_name_options)):
                yield *found.span(found.lastindex or 0), named

    def mentioned(self, sentence: Excerpt) -> Reading | None:
        clause = assertion(sentence, self.question)
        text, every = clause.text, sorted(self._mentions(clause.text))
        named = [it for it in every if not _INCIDENTAL.search(f"{text[: it[0]][-140:]}@{text[it[1] :][:12]}")]
        if not named:
            stated = ShortAnswer(self.question).mentioned(sentence) if self._texts else None
            chosen = stated and self._by_text(sentence[:1], stated.answer)
            return chosen._replace(span=stated.span) if stated and chosen else None
        around = clause.edited((start, end, " " * (end - start)) for start, end, _ in every).text
        start, end, chosen_letters = named[0][0], named[-1][1], {letter for _, _, letter in named}
        # The question's own denial may be repeated, as in "The one that is not a mammal is (B)".
        is_denied = is_new(DENIAL, around, self.question) and not self._asks_for_the_false
        is_denied |= bool(DENIAL.search(around, max(0, start - (2 if text[:start].endswith("是") else 8))))
        if is_denied or letters.is_hedge(around[max(0, start - 6) : end + 6]):
            return None
        if (self._asks_for_the_false and "is true" in around) or (len(chosen_letters) > 1 and not self.several):
            return None
        return clause[start:end].reading("".join(chosen_letters))


def read_choice(text: Excerpt, form: Choice, position: Position = "start") -> Reading | None:
    """Return the chosen letters in alphabetical order, from a reply's `final_text`."""
    if len(text.text) == 1 and text.text in LETTERS[: len(form.options) or None]:
        return Reading(text.text, text.span, extractor="bare_line")  # the commonest reply needs none of the work below
    own = own_words(text)
    reading = extract(own, form, position)
    if reading and reading.answer == "A" and own.text.startswith("A: ") and "\n" not in own.text:
        after = extract(own[len("A: ") :], form, position)  # the A may stand for "Answer"
        reading = after if after and after.answer and canonical(own.text[3:]) not in form.options[:1] else reading
    if reading and len(reading.answer) > 1:
        return reading._replace(answer="".join(sorted(set(reading.answer))))
    return reading
