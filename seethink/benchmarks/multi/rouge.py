"""ROUGE-L over jieba words, as MULTI's leaderboard computes it for open questions."""

import importlib
import re
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache

_SENTENCE_END = re.compile(r"([。！？?]|\.{6})(.)", re.DOTALL)

# jieba tags a character as a word's Beginning, Middle or End, or as a Single-character word.
_TAGS_BEFORE = {"B": "ES", "M": "MB", "E": "BM", "S": "SE"}
_LOG_OF_ZERO = -3.14e100

_Table = Mapping[str, Mapping[str, float]]


def rouge_l(prediction: str, label: str) -> float:
    """The F measure. The official smoothing term keeps a perfect answer just below 1."""
    if not prediction.strip() or not label.strip():
        return 0.0
    predicted, expected = tokens(prediction), tokens(label)
    common = common_subsequence_length(predicted, expected)
    precision, recall = common / len(predicted), common / len(expected)
    return 2.0 * (precision * recall / (precision + recall + 1e-8))


def tokens(text: str) -> list[str]:
    """Words and punctuation marks, plus the empty token that the official rules count for a blank line."""
    spaced = " ".join(_segmenter()(text))
    lines = _SENTENCE_END.sub(r"\1\n\2", spaced).rstrip().split("\n")
    return [word for line in lines if line for word in line.split() or [""]]


def common_subsequence_length(first: Sequence[str], second: Sequence[str]) -> int:
    """The length of the longest common subsequence, with one row of the table held in one integer."""
    shorter, longer = sorted((first, second), key=len)
    places: dict[str, int] = {}
    for index, token in enumerate(shorter):
        places[token] = places.get(token, 0) | 1 << index
    # A zero bit marks a column at which the row's value steps up.
    row = all_columns = (1 << len(shorter)) - 1
    for token in longer:
        if matches := row & places.get(token, 0):
            row = ((row + matches) | (row - matches)) & all_columns
    return len(shorter) - row.bit_count()


@cache
def _segmenter() -> Callable[[str], Iterable[str]]:
    with warnings.catch_warnings():
        # jieba has invalid escape sequences, and uses the deprecated pkg_resources where that exists.
        warnings.simplefilter("ignore")
        jieba = importlib.import_module("jieba")
        # jieba's own start-up logs to stderr and trusts any jieba.cache in the shared temp folder.
        tokenizer = jieba.Tokenizer()
        tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
        tokenizer.initialized = True
    jieba.finalseg.viterbi = _likeliest_tags
    cut: Callable[[str], Iterable[str]] = tokenizer.cut
    return cut


def _likeliest_tags(
    text: str, tags: str, start: Mapping[str, float], transition: _Table, emission: _Table
) -> tuple[float, list[str]]:
    """The result of jieba's Viterbi search, ties included, in linear time.

    jieba copies every path at every step, which stalls on a reply that repeats one character.
    """
    scores = {tag: start[tag] + emission[tag].get(text[0], _LOG_OF_ZERO) for tag in tags}
    came_from: dict[str, list[str]] = {tag: [] for tag in tags}
    for character in text[1:]:
        earlier, scores = scores, {}
        for tag in tags:
            emitted = emission[tag].get(character, _LOG_OF_ZERO)
            scores[tag], source = max(
                (earlier[before] + transition[before].get(tag, _LOG_OF_ZERO) + emitted, before)
                for before in _TAGS_BEFORE[tag]
            )
            came_from[tag].append(source)
    best, last = max((scores[tag], tag) for tag in "ES")
    path = [last]
    for step in reversed(range(len(text) - 1)):
        path.append(came_from[path[-1]][step])
    return best, path[::-1]
