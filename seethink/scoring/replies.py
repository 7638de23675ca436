"""The parts of a reply: its own text, the words that announce an answer, and the remarks that follow one."""

import re
from collections.abc import Callable
from typing import Literal, TypeVar

from seethink.core.thinking import answer_bounds
from seethink.scoring.excerpts import Excerpt, Reading

Position = Literal["start", "end"]  # where the prompt asked for the answer
AnyReading = TypeVar("AnyReading", bound=Reading)

ANSWER_LABEL = "答案为："  # stands for any tag or box that marks an answer
_THINKING_TIME = re.compile(r"Thought，持续 \d{1,9} 秒|Thought for \d{1,9} seconds?")
_ANSWER_TAG = re.compile(r"<(?:final[_ ]?)?answer>|<conclusion>|<\|begin_of_box\|>", re.I)
_END_TAG = re.compile(r"</(?:final[_ ]?)?answer>|</conclusion>|<\|end_of_box\|>|<eo[a-z]>|<end_of_\w{1,12}>", re.I)
_INVISIBLE = re.compile(r"<[|｜][\w▁]{1,30}[|｜]>|</[a-z_]{1,20}>|<(?:b|strong|em)>|[\u200b-\u200d\ufeff]")
_STRUCK_OUT = re.compile(r"(?<!\w)~~(?![\s~])[^~\n]{1,200}(?<!\s)~~")
_USER_TURN = re.compile(r"^(?:user|human)(?:[:：]|$)", re.I | re.M)
_MODEL_TURN = re.compile(r"^assistant(?:[:：]|$)", re.I | re.M)
_BOLD = re.compile(r"(?<![0-9A-Za-z)])\*\*|\*\*(?![0-9a-z(])")  # spares the power in x**2

ADVERB = r"(?:(?!only|wrongly|incorrectly|unlikely|hardly)[a-z]{3,12}ly|most|therefore|thus|then|indeed|still|here)"
ANSWER_IS = (
    r"(?<!错误)(?<!错误的)答案[】\]]? ?"
    r"(?:(?:应该|应当|应|就|可能|分别|依次)?(?:为|是|如下) ?:?|:|(?<=[】\]])|(?=\n))"
    r"|(?<!wrong )(?<!incorrect )(?<![A-Za-z])"
    rf"(?i:answers?(?: (?:to|for) (?:this|the|your) (?:question|problem))?(?:,? {ADVERB},?)?"
    r"(?: (?:is|are|(?:should|would|must|will|has to|(?:seems|appears) to) be)\b ?:?"
    r"|[\"\]]? ?[:=→]| [-–—](?= )|(?=\n)))"
    r"|(?<![^\n。 ])答:|\"(?i:(?:selected_|final_)?(?:choice|option|result|prediction))\" ?:"
)
REMARK = re.compile(
    r"(?:^|(?<=[。.,; ]))[#>(【 ]{0,6}(?:解析|解释|分析|理由|原因|说明|详解|解题过程|备注|注意?"
    r"|explanation|reason(?:ing)?|analysis|note)(?:如下)?(?: ?[:】]|$)|[,。.\n] ?(?:这是)?(?:因为|because\b)",
    re.I | re.M,
)
_SIGN_OFF = (
    r"希望[^\n。]{0,20}(?:帮助|帮到)|如果?(?:你|您)?(?:还?有[^\n。]{0,8}(?:问题|疑问)|还?需要?)"
    r"|还有[^\n。]{0,8}(?:问题|可以帮)"
    r"|(?:I )?hope (?:this|that|it|my|you)\b|(?:please )?(?:let me know|feel free to|do(?:n['’]t| not) hesitate)"
    r"|(?:do|would) you (?:have|like|want|need)\b|is there anything\b|(?:can|may|shall) I (?:help|assist)\b"
    r"|if you (?:have|need|want|(?:would |['’]d )?like) (?:any|more|further|other|me|to (?:know|see))\b"
    r"|(?:happy|glad) to help|thanks?(?: you)? for\b|good luck\b|have a (?:nice|good|great) day"
)
SIGN_OFF = re.compile(rf"(?:^|(?<=[。！!.?])) ?(?:{_SIGN_OFF})", re.I | re.M)
_COURTESY = re.compile(
    rf"(?:^|(?<=[。!.?])) ?(?:{_SIGN_OFF}|I(?: can|['’]d be happy to| will) help\b)[^\n。.!?:]{{0,200}}(?:[。.!?]|$)"
    r"|\A(?:sure|certainly|of course|okay|yes(?=, I can help)|好的|当然)[,.!。] ?(?:I can help[^\n.!]{0,30}[.!])?"
    r"(?=\s*+\S)",
    re.I | re.M,
)

# What stands before a statement that the reply denies, or leaves to others.
_NOT_ITS_VIEW = (
    r"(?i:(?:\bnot|n['’]t) (?:think|believe|mean|imply|true that|the case that)|\bno (?:evidence|reason|indication)"
    r"|\b(?:common|frequent|typical|classic) (?:mistake|error|trap)|\bmisconception|\b(?:mistake|wrong|incorrect) to"
    r"|\byou (?:said|claim(?:ed)?|suggested)"
    r"|\b(?:at first,? I|I (?:first|initially)) thought|\bmy (?:first|initial) (?:guess|instinct|thought) was"
    r"|\b(?:many|some|students|people|others) (?:would|might|may|often|wrongly) (?:think|say|choose|pick|select))\b"
    r"|我不(?:认为|觉得)"
)
# What stands before a statement that is only supposed, in its sentence.
SUPPOSING = (
    rf"{_NOT_ITS_VIEW}|如果|若|假如|假设|是否|\b(?i:if|whether|unless|otherwise|suppose|assume|assuming|maybe"
    r"|perhaps|doubt|for example|(?:might|could|may) (?:think|say|argue))\b"
)
DISOWNED = (
    rf"{_NOT_ITS_VIEW}|\b(?i:(?:might|could|may|would) (?:think|say|argue|guess|assume)(?= the| that)|thought"
    r"|tempting|initial(?:ly)?|at first|mistaken(?:ly)?)\b|[误原]以为"
    r"|\b(?:[Mm]any|[Ss]ome|students|people|others) (?:choose|pick|select)(?=$| (?:option )?\(?[A-M]\b)"
    r"|(?:同学|学生|考生|有人|很多人)[^,。\n]{0,4}选择?$"
)
RETRACTION = re.compile(
    r"(?:^|[\n.!?;。] ?|, (?=no wait))(?:(?:but|no|hmm|oh),? )?"
    r"(?:wait\b|hmm\b|on second thought|actually\b|(?:correction|edit):"
    r"|(?:however, )?(?:on closer (?:inspection|look)|looking again)(?=, (?:it['’]s|(?:it|the \w{1,20}) is)\b)"
    r"|(?<=\.\.\. )no,|等等|不对,|(?P<outright>scratch that"
    r"|no, that['’]s wrong|(?:sorry, )?I meant\b|(?:sorry|oops), I mean\b))",
    re.I,
)
_ADMISSION = re.compile(r"\W{0,4}(?:no\b|(?:that|this)(?:['’]s| is) (?:wrong|incorrect|not right)|I was wrong)", re.I)
_CLAUSE_START = re.compile(r"[。\n]|[.!?] |\b(?i:so|but|therefore|thus|hence)\b|故|所以|因此")
_CONDITION = re.compile(rf"{SUPPOSING}|(?:^\W*|: )(?i:had|were|without|counting|(?:in|ex)cluding) .*\bwould be\b")
# What stands just before the announcement of an answer that is not the reply's own.
_ANOTHERS = re.compile(
    r"(?:(?:\b(?:for example|such as|like|format|e\.g\.)|例如|格式如)[,:]? ?[\"“'](?:the )?"
    r"|(?<![a-z])(?:wrong|incorrect|alternat(?:iv)?e|(?:an)?other|previous|earlier|original|student['’]s|example|least"
    r"|less|runner[ _-]up|(?:second|next)(?=[ _-](?:best|most)))"
    r"(?:[ _-](?:best|most|likely|possible|plausible)){0,2}[ _])\Z",
    re.I,
)
_NEXT_QUESTION = re.compile(r"^[# ]{0,5}(?:Question|Q|问题|题目) ?\d{0,3}[:：]", re.M)
_GIVEN_ANSWER = re.compile(rf"\A\(?(?:[A-M]{{1,4}}|\d{{1,12}})[.)]?\s++\Z|(?:{ANSWER_IS}|答案：) ?\(?[A-H\d](?![a-z])")


def final_text(reply: str) -> Excerpt:
    """The reply without its thinking (finished or not), chat scaffolding and bold type."""
    visible = Excerpt.of(reply)[slice(*answer_bounds(reply) or (0, 0))].sub("\r(?=\n)")
    *_, text = visible.split(_THINKING_TIME)
    text = text.sub(_ANSWER_TAG, ANSWER_LABEL).sub(_END_TAG, "\n\n").sub(_INVISIBLE).sub(_STRUCK_OUT).sub(_BOLD).strip()
    # A user turn is an echo of the prompt when it comes first, and invented when it follows the answer.
    turns = text.split(_USER_TURN)
    own, after_user = next(turns), next(turns, None)
    if after_user is not None and (not own or own.text.startswith("system")):
        *_, own = after_user.split(_MODEL_TURN)
    own = own.sub(_MODEL_TURN).strip()
    # A model that does not stop after its answer makes up the next question, and answers that too.
    asked = _NEXT_QUESTION.search(own.text)
    return own[: asked.start()].strip() if asked and _GIVEN_ANSWER.search(own.text, 0, asked.start()) else own


def is_own(announcement: re.Match[str]) -> bool:
    return not _ANOTHERS.search(announcement.string, max(0, announcement.start() - 40), announcement.start())


def is_conditional(announcement: re.Match[str]) -> bool:
    lead = announcement.string[max(0, announcement.start() - 200) : announcement.start()]
    return bool(_CONDITION.search(_CLAUSE_START.split(lead)[-1] + announcement[0]))


def announcements(announcement: re.Pattern[str], text: str, most: int) -> list[re.Match[str]]:
    """From the last back, since a later one corrects an earlier one. One made under a condition corrects none."""
    every = reversed(list(announcement.finditer(text))[-most:])
    return sorted(filter(is_own, every), key=is_conditional)


def without_courtesies(text: Excerpt) -> Excerpt:
    return text.sub(_COURTESY).strip()


def before(ending: re.Pattern[str], text: str) -> str:
    return Excerpt.of(text).before(ending).text


def last_word(text: Excerpt, read: Callable[[Excerpt], AnyReading | None]) -> AnyReading | None:
    """The reading of the text, unless the reply goes on to take it back."""
    reading = read(text)
    *_, retraction = None, *RETRACTION.finditer(text.text)
    if not reading or not reading.span or not retraction or text.offsets[retraction.end() - 1] < reading.span[1]:
        return reading
    rest = text[retraction.end() :].strip(" ,:.!")
    return read(rest) or (None if retraction["outright"] or _ADMISSION.match(rest.text) else reading)
