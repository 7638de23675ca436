"""Comparing a file's copy of a question with the dataset's, which a tool may have wrapped in a prompt."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache

from seethink.core.items import Example
from seethink.files.picture_paths import Steps, by_ending, closest, steps_of
from seethink.files.pictures import SUFFIXES
from seethink.files.unicode_forms import normalised

# Picture tags as tools write them, and as the table loader rewrites them.
_TAG = re.compile(r"<image[ _]?\d*>|\[image_\d+\]|\(part \d+ of the picture\)")
_WORD = re.compile(r"[\w+*/=<>^-]+")
_SENTENCE_END = re.compile(r"[.?!:。？！：\n]")
_MOST_SHARING = 20  # a sentence that more items share, such as an instruction, identifies none of them


def _words(text: str) -> list[str]:
    return _WORD.findall(_TAG.sub("", normalised("NFKC", text).casefold()))


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    """Return the text without what tools change freely: case, spacing, punctuation and picture tags."""
    return "".join(_words(text))


def _sentences(text: str) -> list[str]:
    return [sentence for part in _SENTENCE_END.split(text) if (sentence := plain(part))]


def _stem_steps(path: str) -> Steps:
    """Return the path's steps without its suffix, which scripts often change or omit."""
    return steps_of(path.rpartition(".")[0] if path.lower().endswith(SUFFIXES) else path)


class QuestionIndex:
    """Finds a dataset's items by their text or their pictures. Each index is built when it is first needed."""

    def __init__(self, examples: Iterable[Example]) -> None:
        self._examples = examples

    @cached_property
    def _by_text(self) -> dict[str, list[Example]]:
        by_text = defaultdict(list)
        for example in self._examples:
            by_text[example.item.text].append(example)
        return by_text

    @cached_property
    def _frequency(self) -> Counter[str]:
        return Counter(sentence for text in self._by_text for sentence in set(_sentences(text)))

    def _key_sentence(self, text: str) -> str:
        """Return the sentence that best tells this question from the others: the rarest, and then the longest."""
        return min(_sentences(text), key=lambda sentence: (self._frequency[sentence], -len(sentence)), default="")

    @cached_property
    def _by_sentence(self) -> dict[str, list[str]]:
        by_sentence = defaultdict(list)
        for text in self._by_text:
            rare = (sentence for sentence in _sentences(text) if self._frequency[sentence] <= _MOST_SHARING)
            for sentence in {self._key_sentence(text), *rare}:
                by_sentence[sentence].append(text)
        return by_sentence

    @cached_property
    def _by_picture(self) -> dict[Steps, list[Example]]:
        return by_ending((_stem_steps(own.name), it) for it in self._examples for own in it.item.pictures)

    def asks(self, question: str, text: str) -> bool | None:
        """Return whether a file's question is the one in an item's text, or None if either has no words."""
        if question and question == text:
            return True
        if not question or not (asked := plain(question)) or not (own := plain(text)):
            return None
        return own in asked or asked in own or self._key_sentence(text) in asked

    def asking(self, question: str) -> list[Example]:
        """Return the items of which the question quotes the most."""
        asked = plain(question)
        texts = dict.fromkeys(text for sentence in _sentences(question) for text in self._by_sentence.get(sentence, ()))
        quoted = {
            text: sum(len(sentence) for sentence in _sentences(text) if sentence in asked)
            for text in texts
            if self.asks(question, text)
        }
        most = max(quoted.values(), default=0)
        best = [text for text, length in quoted.items() if length == most]
        whole = [text for text in best if plain(text) in asked]
        return [example for text in whole or best for example in self._by_text[text]]

    def showing(self, path: str) -> dict[str, Example]:
        """Return, by id, the items whose picture shares the longest ending with this path."""
        return {it.item.id: it for it in closest(self._by_picture, _stem_steps(path))[1]} if path else {}


def resembles(question: str, text: str) -> bool:
    """Return whether a prompt rewords an item's question: it has all of its numbers and most of its words."""
    own = set(_words(text))
    lacking = own.difference(_words(question))
    return 4 * len(lacking) <= len(own) and all(map(str.isalpha, lacking))
