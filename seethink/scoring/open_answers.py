"""The text of an open answer."""

import re

from seethink.scoring.markup import BOX, STYLE, unwrap
from seethink.scoring.refusals import SHRUG, only_declines
from seethink.scoring.replies import SIGN_OFF, before

_PROSE_OPENING = re.compile(
    r"我的分析如下[:：]|my analysis is as follows[:：]|答案为[:：]|the answer to this question is:"
    r"|\A(?:答案?|(?:the )?answer(?: is)?)[:：]",
    re.I,
)


def read_open_answer(text: str) -> str | None:
    """Every paragraph of an open answer, without the set opening and the sign-off."""
    sections = [section for section in _PROSE_OPENING.split(text)[1:] if section.strip()]
    prose = sections[-1] if sections else _PROSE_OPENING.sub("", text)
    prose = before(SIGN_OFF, unwrap(unwrap(prose, STYLE)[0], BOX)[0] if "\\boxed" in prose else prose)
    has_words = any(character.isalnum() for character in prose)
    return prose if has_words and not only_declines(prose) and not SHRUG.fullmatch(prose) else None
