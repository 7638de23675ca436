"""ROUGE-L over jieba words, as MULTI's leaderboard computes it for open questions."""

import importlib
import re
import warnings
from functools import cache, lru_cache
from typing import Any

from rapidfuzz.distance import LCSseq

_SENTENCE_END = re.compile(r"([。！？?]|\.{6})(.)", re.DOTALL)
# jieba's time grows with the square of a run of Chinese characters. Only a reply that loops has a run this long,
# and since every period up to 10 divides the length, its pieces are equal and are segmented once.
_LONGEST_RUN = re.compile(r"(?<![\u4e00-\u9fd5])[\u4e00-\u9fd5]{5041,}+")
_PIECE = 5040


def rouge_l(prediction: str, label: str) -> float:
    """Return ROUGE-L's F measure. The official smoothing term keeps a perfect answer just below 1."""
    if not prediction.strip() or not label.strip():
        return 0.0
    predicted, expected = tokens(prediction), tokens(label)
    common = LCSseq.similarity(predicted, expected)
    precision, recall = common / len(predicted), common / len(expected)
    return 2.0 * (precision * recall / (precision + recall + 1e-8))


def tokens(text: str) -> list[str]:
    """Return the words and punctuation marks, with the empty token that the official rules count for a blank line."""
    spaced = " ".join(map(_segmented, _pieces(text)))
    lines = _SENTENCE_END.sub(r"\1\n\2", spaced).rstrip().split("\n")
    return [word for line in lines if line for word in line.split() or [""]]


def _pieces(text: str) -> list[str]:
    cuts = [cut for run in _LONGEST_RUN.finditer(text) for cut in range(run.start() + _PIECE, run.end(), _PIECE)]
    return [text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]


@lru_cache(maxsize=8)
def _segmented(text: str) -> str:
    return " ".join(_tokenizer().cut(text))


@cache
def _tokenizer() -> Any:
    with warnings.catch_warnings():
        # jieba has invalid escape sequences, and uses the deprecated pkg_resources where that exists.
        warnings.simplefilter("ignore")
        # jieba's own start-up logs to stderr and trusts any jieba.cache in the shared temp folder.
        tokenizer = importlib.import_module("jieba").Tokenizer()
        tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
        tokenizer.initialized = True
    return tokenizer
