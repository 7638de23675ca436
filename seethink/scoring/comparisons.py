"""The direction of a comparison, which must be the one that the question asks about."""

import re

_SUITABLE = r"likely|appropriate|accurate|suitable|plausible|probable|reasonable|correct|fitting|consistent|[a-z]+ly"
_SCALES = [
    (re.compile(up, re.I), re.compile(down, re.I))
    for up, down in (
        (
            r"\b(?:larg|bigg|great|high|long|tall|wid|heavi|fast|old|strong|bright)e(?:r|st)\b|[最更较][大高长多重快强]"
            rf"|\b(?:more|(?<!at )most)\b(?! (?:{_SUITABLE})\b)",
            r"\b(?:small|low|short|narrow|light|slow|young|weak|dark|few)e(?:r|st)\b|[最更较][小低短少轻慢弱]"
            rf"|\b(?:less|(?<!at )least)\b(?! (?:{_SUITABLE})\b)",
        ),
        (r"\bf[au]rthe(?:r|st)\b|[最更较]远", r"\b(?:clos|near)e(?:r|st)\b(?! (?:option|answer|choice))|[最更较]近"),
    )
]
_RUNNER_UP = re.compile(r"\b(?:second|third|next)[- ](?:[a-z]{2,12}est|most|least)\b")


def runs_against(statement: str, question: str) -> bool:
    """As "The chair is closer" does against "Which is farther?", or the second largest against the largest."""
    if _RUNNER_UP.search(statement) and not re.search(r"(?i)second|third|next|\d(?:nd|rd)", question):
        return True
    for scale in _SCALES:
        said, asked = ([bool(pole.search(text)) for pole in scale] for text in (statement, question))
        if said[0] != said[1] and said == asked[::-1]:
            return True
    return False
