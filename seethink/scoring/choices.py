"""The form of an answer that chooses options: by their letters, by their texts or by their values."""

import dataclasses
import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from seethink.scoring import letters
from seethink.scoring.equality import canonical, is_value, same_answer
from seethink.scoring.excerpts import Excerpt, Reading
from seethink.scoring.extractors import Form, extract, own_words
from seethink.scoring.letters import LABEL, LETTERS, OPTIONS, letters_alone, opening_letters, together, verdict_at
from seethink.scoring.refusals import gives_up
from seethink.scoring.replies import ADVERB, ANSWER_IS, REMARK, Position
from seethink.scoring.sentences import DENIAL, SUPPOSING, WORD, assertion, is_new, sentences, words
from seethink.scoring.short_answers import YES_AND_NO, ShortAnswer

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
    rf"(?P<bare>[A-M]){_END}"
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
_INSTRUCTION = re.compile(r"\b(?:with|from|of|letters?|options?):? \(?A(?:(?:,? (?:or |and )?|[-/])[B-M]\b){1,12}")
_ASKS_FOR_THE_FALSE = ("not true", "not correct", "false", "incorrect", "is wrong", "except", "错误的", "不正确的")
_REACH = 600
_BRIEF = 30  # characters, as in "Answer: I think it is C"
_BEFORE_A_LETTER = {"", *["is", "be", "to", "than", "and", "or", "that", "with", "makes", "so", "the"]}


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
        inside = {
            (own, it["bare"]) for own, text in self._texts.items() for it in _MENTION.finditer(text) if it["bare"]
        }
        if inside:
            return all(own == named for own, named in inside)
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
        if alone and set(alone.answer) <= set(LETTERS[: len(self.options) or None]):
            is_a_text = line.text.islower() and len(line.text) > 2 and canonical(line.text) in self._texts.values()
            if not is_a_text and (self.several or len(alone.answer) == 1):
                return alone
        if (label := LABEL.match(line.text)) and (own := self._texts.get(label[1])):
            rest = line.text[label.end() :].strip()
            if rest.startswith(own) and not letters.RIVAL.match(rest, len(own)) and not LABEL.search(rest, len(own)):
                return line[: label.end()].reading(label[1])
        return self._by_text(line) if alone or not (is_value(line.text) and opening_letters(line)) else None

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
        reading = self._stated(text) or opening_letters(rest) or self._stacked(rest.lines())
        if not reading:
            if gives_up(rest.first_line.text[:40]):
                return Reading("")
            said = next(iter(sentences(rest.first_line)), rest[:0])
            named = self._by_text(said[: len(said.text.partition(",")[0])].rstrip('",}'))
            is_brief = len(said.text) < _BRIEF and not letters.is_hedge(said.text)
            return (named if assertion(said) and not letters.is_hedge(said.text) else None) or (
                self.mentioned(said) if is_brief else None
            )
        if self.several and reading.answer:
            paragraph = rest[: len(rest.text.partition("\n\n")[0])].before(REMARK)
            more = self._stacked(rest.lines()) or self._listed(paragraph)
            return together([reading, more, self._called_right(paragraph)])
        labels = list(LABEL.finditer(line := rest.first_line.text))
        is_list = len(labels) > 1 and line[: labels[1].start()].endswith((", ", " and ", "和", "、"))
        is_list = is_list and not labels[0].start() and labels[1].start() < 45 and not DENIAL.search(line)
        return Reading("") if is_list and not self._stated(text) else reading

    def line(self, text: Excerpt, position: Position) -> Reading | None:
        if position == "end":
            if stack := self._stacked(reversed(list(text[-_REACH:].lines()))):
                return stack
            line = text[-_REACH:].last_line.rstrip(".。!")
            last = line[max(line.text.rfind("。") + 1, f". {line.text}".rfind(". ")) :]
            is_option_text = LABEL.match(line.text) and last.text != line.text
            return None if is_option_text or not (alone := letters_alone(last)) else self._stated(last) or alone
        if stack := self._stacked(text[:_REACH].lines()):
            return stack
        line = text.first_line
        if self.several and sum(map(text.text.count, "✓✔✅")) > 1:
            return None  # the first of several that are marked
        if reading := letters_alone(line):
            return self._stated(line) or reading
        if self._heads_a_list(text) or line.text.startswith('{"'):
            return None
        said = ShortAnswer().line(text, "start") if line.text.lower().startswith(YES_AND_NO) else None
        if said and said.answer.lower() in YES_AND_NO and (reading := self._by_text(line[: len(said.answer)])):
            return reading
        if (reading := self._stated(line)) or not (found := OPTIONS.match(line.text)):
            return reading
        rest = line.text[found.end() :]
        is_set_apart = found[0][-1] in ")】" or rest.startswith((" because", " since", "因为", *"。,;(.:、"))
        is_set_apart = is_set_apart or (rest.startswith(" ") and not rest[1:2].islower())
        is_denied = verdict_at(rest) == "wrong" and found[0][-1] != ")"
        return opening_letters(line) if "," in found[0] or (is_set_apart and not is_denied) else None

    def _heads_a_list(self, text: Excerpt) -> bool:
        """Return whether the first line is an entry, as "A. first" is above "B. second", and not an answer."""
        line, _, below = text.text.partition("\n")
        if not (label := LABEL.match(line)):
            return False
        beside = [] if self._stated(text) else [found[1] for found in LABEL.finditer(line.rstrip("."))]
        others = [found[1] for entry in below.split("\n") if (found := LABEL.match(entry.lstrip("-•*# ")))]
        stands_apart = below.startswith("\n") and others[:1] == ["A"]
        return bool({*beside, *([] if stands_apart else others)} - {label[1]})

    def _listed(self, text: Excerpt) -> Reading | None:
        """Return the entries of a list that are marked right. If none is, return those that are not marked wrong."""
        is_entry = [bool(LABEL.match(line.lstrip("-•*# "))) for line in text.text.split("\n")]
        if not any(is_entry):
            return None
        if not any(is_entry[:-1]) and not self.several:  # the letters above only end their sentences
            text = text.last_line
        labels = list(LABEL.finditer(text.text))
        closing = f"{text.text}\n\n".index("\n\n", labels[-1].end() if labels else 0)  # what follows is about them all
        ends = [*(label.start() for label in labels[1:]), closing]
        entries = {
            label[1]: (label, {found.lastgroup for found in _ENTRY_VERDICT.finditer(text.text[label.end() : end])})
            for label, end in zip(labels, ends, strict=False)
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
            if len("".join(wanted)) < 2 or text.lower() in YES_AND_NO or not (set(wanted) <= {*said}):
                continue
            if is_value(text) and not any(len(word) > 2 and word.isalpha() for word in wanted) and text[-1] not in "kM":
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
            if not found["bare"] or (is_free and self._letters_name_options):
                # Where option D reads "B", "option B" can mean either.
                yield (
                    *found.span(found.lastindex or 0),
                    "?" if self._texts.get(named) != named in self.options else named,
                )

    def mentioned(self, sentence: Excerpt) -> Reading | None:
        clause = assertion(sentence, self.question)
        text, every = clause.text, sorted(self._mentions(clause.text))
        named = [it for it in every if not _INCIDENTAL.search(f"{text[: it[0]][-140:]}@{text[it[1] :][:12]}")]
        if not named:
            stated = ShortAnswer(self.question).mentioned(sentence) if self._texts else None
            chosen = stated and self._by_text(sentence[:1], stated.answer)
            return dataclasses.replace(chosen, span=stated.span) if stated and chosen else None
        around = clause.edited((start, end, " " * (end - start)) for start, end, _ in every).text
        start, end, chosen_letters = named[0][0], named[-1][1], {letter for _, _, letter in named}
        is_joined = letters.is_hedge(around[max(0, start - 6) : end + 6]) or (
            (found := OPTIONS.match(text, start)) and set(letters.letters_in(found[0])) > chosen_letters
        )
        # The question's own denial may be repeated, as in "The one that is not a mammal is (B)".
        is_asked = self._asks_for_the_false or not is_new(DENIAL, around, self.question)
        is_repeated = is_asked and not DENIAL.search(
            around, max(0, start - (2 if text[start - 1 : start] == "是" else 8))
        )
        is_denied = (DENIAL.search(around) and not is_repeated) or " too " in around
        is_true = self._asks_for_the_false and "is true" in around
        if (
            is_joined
            or is_denied
            or is_true
            or "?" in chosen_letters
            or (chosen_letters - {named[0][2]} and not self.several)
        ):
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
    if reading and reading.span and reading.extractor == "announcement" and not form.several:
        # A last sentence such as "Therefore, option C is correct" overrules an announcement on an earlier line.
        rest = own.from_place(reading.span[1])
        closing = sentences(rest.last_line)[-1] if "\n" in rest.text else rest[:0]
        if closing.text.startswith(("Therefore", "Thus", "So", "Hence")) and (verdict := form.marked(closing)):
            reading = dataclasses.replace(verdict, extractor="conclusion") if len(verdict.answer) == 1 else reading
    return reading and dataclasses.replace(reading, answer="".join(sorted(set(reading.answer))))
