"""The parts of a reply: its own text, the words that announce an answer, and the remarks that follow one."""

import functools
import re
from typing import Literal

from seethink.core.thinking import answer_bounds
from seethink.scoring.excerpts import Excerpt

Position = Literal["start", "end"]  # where the prompt asked for the answer

OPENING_TAG, CLOSING_TAG = "<answer>", "</answer>"  # every tag that marks an answer is rewritten as these
_SCAFFOLDING = re.compile(
    r"(?=[<~*\r\u200b-\u200d\ufeff])(?:(?P<opening><(?:(?:final[_ ]?)?answer|conclusion|solution|\|begin_of_box\|)>)"
    r"|(?P<closing></(?:(?:final[_ ]?)?answer|conclusion|solution)>|<\|end_of_box\|>)"
    r"|(?P<end><eo[a-z]>|<end_of_\w{1,12}>)"
    r"|<[|｜][\w▁]{1,30}[|｜]>|</[a-z_]{1,20}>|<(?:b|strong|em)>|[\u200b-\u200d\ufeff\r]"
    r"|(?<!\w)~~(?![\s~])[^~\n]{1,200}(?<!\s)~~"
    r"|(?<![0-9a-z)])\*\*|\*\*(?![0-9a-z(]))",  # bold type, but not the power in x**2
    re.I,
)
_REPLACEMENTS = {"opening": OPENING_TAG, "closing": CLOSING_TAG, "end": "\n\n"}
_TURN = re.compile(
    r"^(?:(?i:(?P<user>user|human)|(?P<model>assistant))(?:[:：]|$)|[# ]{0,5}(?:Question|Q|问题|题目) ?\d{0,3}[:：])",
    re.M,
)

ADVERB = r"(?:(?!only|wrongly|incorrectly|unlikely|hardly)[a-z]{3,12}ly|most|therefore|thus|then|indeed|still|here)"
ANSWER_IS = (
    r"(?<!错误)(?<!错误的)答案[】\]]? ?"
    r"(?:(?:应该|应当|应|就|可能|分别|依次)?(?:为|是|如下)(?! ?(?:正确的|对的|唯一的)) ?:?|[:：]|(?<=[】\]])|(?=\n))"
    rf"|(?<![A-Za-z])(?i:answers?(?: (?:to|for) (?:this|the|your) (?:question|problem))?(?:,? {ADVERB},?)?"
    r"(?: (?:is|are|(?:should|would|must|will|has to|(?:seems|appears) to) be)\b"
    r"(?! (?:correct|consistent|in|as|[a-z]+ed (?:to|by|on|in|from))\b) ?:?|[\"'\]]? ?[:=→]| [-–—](?= )|(?=\n))"
    r"|(?:antwort|réponse|respuesta|resposta|risposta|ответ) ?:)"
    r"|(?<![^\n。 ])答:|\"(?i:(?:selected_|final_)?(?:choice|option|result|prediction))\" ?:"
    r"|(?<![^\n])#### (?=-?[\d.,]+$)"
)
ANNOUNCEMENT = re.compile(rf'(?=[答AaRrОо"#])(?:{ANSWER_IS})')
REMARK = re.compile(
    r"(?:^|(?<=[。.,; ]))[#>(【 ]{0,6}(?:解析|解释|分析|理由|原因|说明|详解|解题过程|备注|注意?|检验|验证"
    r"|explanation|reason(?:ing)?|analysis|note|check|verification)(?:如下)?(?: ?[:】]|$)"
    r"|[,。.\n] ?(?:这是)?(?:因为|because\b)",
    re.I | re.M,
)
COURTESY = re.compile(
    r"(?:^|(?<=[。!！.?])) ?(?:希望[^\n。]{0,20}(?:帮助|帮到)|如果?(?:你|您)?(?:还?有[^\n。]{0,8}(?:问题|疑问)"
    r"|还?需要?)|还有[^\n。]{0,8}(?:问题|可以帮)"
    r"|(?:I )?hope (?:this|that|it|my|you)\b|(?:please )?(?:let me know|feel free to)"
    r"|(?:do|would) you (?:have|like|want|need)\b|is there anything\b|I(?: can|'d be happy to| will) help\b"
    r"|if you (?:have|need|want|(?:would |'d )?like) (?:any|more|further|other|me|to (?:know|see))\b)"
    r"[^\n。.!！?:]{0,200}(?:[。.!！?]|$)"
    r"|\A(?:sure|certainly|of course|okay|yes(?=, I can help)|好的|当然)[,.!。] ?(?:I can help[^\n.!]{0,30}[.!])?"
    r"(?=\s*+\S)",
    re.I | re.M,
)
# Second thoughts. With the group `withdrawn`, they take the answer back even if they give no other.
RETRACTION = re.compile(
    r"(?:[\n.!?;。] ?|, (?=no wait))(?:(?:but|no|hmm|oh),? )?"
    r"(?:(?:wait|hmm|on second thought|actually|(?:however, )?(?:on closer \w{4,10}|looking again)(?=,))\b"
    r"|(?:correction|edit):|(?<=\.\.\. )no,|等等|不对,|scratch that|let me recompute|(?:sorry, |oops, )I meant?\b)"
    r"(?P<withdrawn>\W{0,4}(?:no\b|(?:that|this)(?:'s| is) (?:wrong|incorrect|not right)|I was wrong))?",
    re.I,
)


@functools.lru_cache(maxsize=16)  # short replies, such as "B" and "Yes", recur
def final_text(reply: str) -> Excerpt:
    """Return the reply without its thinking (finished or not), chat scaffolding and bold type."""
    text = Excerpt.of(reply)[slice(*answer_bounds(reply) or (0, 0))]
    text = text.sub(_SCAFFOLDING, lambda found: _REPLACEMENTS.get(found.lastgroup or "", "")).strip()
    start = 0
    for turn in _TURN.finditer(text.text) if not text.text.isalpha() else ():  # "User" alone is an answer
        said = text.text[max(start, turn.start() - 200) : turn.start()].strip()
        if turn["model"] or (turn["user"] and not said):
            start = turn.end()  # what stood before it was an echo of the prompt
        elif turn["user"] or ANNOUNCEMENT.split(said)[-1].strip("(). \n").isalnum():
            # A model that does not stop after its answer makes up the next question, and answers that too.
            return text[start : turn.start()].strip()
    return text[start:].strip()
