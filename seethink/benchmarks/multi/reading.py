"""What the readers of choices, blanks and prose share: a reply's own text, its refusals and its markup.

No reader is given the label, so none can be swayed by it. Every repeat in their patterns is
bounded, anchored or possessive: replies can be long and degenerate.
"""

import re

from seethink.benchmarks.multi.points import REFUSAL_MARKER

# Not NFKC, which would turn ① and ² into plain digits.
_HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x3000: 0x20, 0xA0: 0x20, 9: 0x20}


def half_width(text: str) -> str:
    """The text with full-width letters, digits and punctuation in their ASCII forms."""
    return text.translate(_HALF_WIDTH)


# The part of a reply that is addressed to the reader

_THINKING_END = re.compile(r"</think(?:ing)?>|◁/think▷|Thought，持续 \d{1,9} 秒|Thought for \d{1,9} seconds?")
_THINKING_START = re.compile(r"<think(?:ing)?>|◁think▷")
_ANSWER_TAG = re.compile(r"<answer>|<\|begin_of_box\|>", re.I)
_ANSWER_TAG_END = re.compile(r"</answer>|<\|end_of_box\|>", re.I)
_INVISIBLE = re.compile(r"<\|\w{1,30}\|>|</s>|</?(?:b|strong)>|[\u200b-\u200d\ufeff]")
_USER_TURN = re.compile(r"^(?:user|human)(?:[:：]|$)", re.I | re.M)
_MODEL_TURN = re.compile(r"^assistant(?:[:：]|$)", re.I | re.M)
_BOLD = re.compile(r"(?<![0-9A-Za-z)])\*\*|\*\*(?![0-9a-z(])")  # spares the power in x**2


def final_text(reply: str) -> str:
    """The reply without its thinking (finished or not), chat scaffolding and bold type."""
    text = _THINKING_END.split(reply.replace("\r\n", "\n"))[-1]
    text = _THINKING_START.split(text)[0]
    text = _ANSWER_TAG_END.sub("\n\n", _ANSWER_TAG.sub("答案为：", text))
    text = _BOLD.sub("", _INVISIBLE.sub("", text)).strip()
    # A user turn is an echo of the prompt when it comes first, and invented when it follows the answer.
    own, *after_user = _USER_TURN.split(text, maxsplit=2)
    if after_user and (not own or own.startswith("system")):
        own = _MODEL_TURN.split(after_user[0])[-1]
    return _MODEL_TURN.sub("", own).strip()


# Refusals

_PICTURE = r"(?:image|picture|figure|diagram|photo)"
REFUSAL = re.compile(
    rf"{REFUSAL_MARKER}|(?:缺少|缺乏|没有(?:提供|给出|看到)|未(?:提供|给出)|看不到|无法(?:查看|看到|识别|访问))"
    r"[^,，。\n]{0,6}图(?:片|像)|图(?:片|像)(?:信息)?(?:缺失|不足)|(?:无法|不能)(?:直接|准确)?(?:作答|回答|解答)"
    r"|无法(?:给出|提供|确定)[^,，。\n]{0,3}答案|我(?:不知道|不会做|无法)"
    rf"|\b(?:lack(?:s|ing)?(?: of)?|missing|insufficient) (?:the )?{_PICTURE}"
    rf"|\bno {_PICTURE}s? (?:information|(?:was |is )?(?:provided|attached|available))"
    rf"|{_PICTURE}(?: information)? (?:is |was )?(?:missing|not (?:provided|available))"
    r"|\b(?:can(?:not|['’]t)|unable to|not able to) (?:see|view|access|answer|help|assist|provide)\b"
    r"|\bI(?: am|['’]m)? (?:can(?:not|['’]t)|unable|do(?: not|n['’]t) know)\b",
    re.I,
)
SHRUG = re.compile(
    r"(?:抱歉[,，]?)?(?:不知道|不确定|不会|无法(?:确定|判断)|(?:it )?cannot be determined)[.。!！]?", re.I
)
_APOLOGY = re.compile(r"\A(?:[很非常]{0,2}抱歉|对不起|(?:I am |I['’]m )?sorry)\W*+", re.I)
_CARRYING_ON = re.compile(r"但|不过|然而|推测|推断|一般|通常|\b(?:but|however)\b", re.I)


def declines(text: str) -> bool:
    """Whether the text says that it cannot answer. It is a refusal only if it then gives no answer."""
    return bool(REFUSAL.search(text) or SHRUG.fullmatch(text))


def only_declines(text: str) -> bool:
    """Whether the text opens by declining and does not go on to answer anyway."""
    opening = re.split(r"[。\n]|\. ", _APOLOGY.sub("", text), maxsplit=1)[0]
    return bool(REFUSAL.search(opening)) and not _CARRYING_ON.search(REFUSAL.split(text)[-1])


# Announcements, remarks and LaTeX

ANSWER_IS = (
    r"(?<!错误)(?<!错误的)答案[】\]]? ?"
    r"(?:(?:应该|应当|应|就|可能|分别|依次)?(?:为|是|如下) ?:?|:|(?<=[】\]])|(?=\n))"
    r"|(?<!wrong )(?<!incorrect )\b(?i:answers?(?: (?:to|for) (?:this|the) (?:question|problem))?"
    r"(?: (?:is|are|(?:should|would|must) be)\b ?:?|\"? ?:|(?=\n)))|(?<![^\n。 ])答:"
)
REMARK = re.compile(
    r"(?:^|(?<=[。.,; ]))[#>(【 ]{0,6}(?:解析|解释|分析|理由|原因|说明|详解|解题过程|备注|注意?"
    r"|explanation|reason(?:ing)?|analysis|note)(?:如下)?(?: ?[:】]|$)|[,。.\n] ?(?:这是)?(?:因为|because\b)",
    re.I | re.M,
)
SIGN_OFF = re.compile(
    r"(?:^|(?<=[。！!.])) ?(?:希望[^\n。]{0,20}(?:帮助|帮到)|如果?(?:你|您)?还?有[^\n。]{0,8}(?:问题|疑问)"
    r"|(?:I )?hope (?:this|that|it) helps|let me know if|feel free to)",
    re.I | re.M,
)
BOX = r"\\(?:boxed|fbox)"
STYLE = r"\\(?:text(?:bf|it|rm)?|math(?:bf|rm|it|sf)|boldsymbol|mbox|underline|ce)"
_MATH_DELIMITER = re.compile(r"\$|`|\\[()\[\]]|\\(?:left|right|displaystyle)(?![a-z])")
_MATH_SPACE = re.compile(r"(?<!\\)\\(?:[,;: ]|q?quad)")


def before(ending: re.Pattern[str], text: str) -> str:
    """The text up to the first ending that has something in front of it."""
    text = text.strip()
    found = ending.search(text, 1)
    return text[: found.start()].strip() if found else text


def unwrap(text: str, command: str) -> tuple[str, list[str]]:
    """The text without a LaTeX command and its braces, and the arguments of the outermost ones."""
    pieces: list[str] = []
    arguments: list[str] = []
    opened_by_command: list[bool] = []
    depth = start = 0
    for index, piece in enumerate(re.split(rf"({command} ?\\?\{{|\\?\{{|\\?\}})", text)):
        if index % 2 and piece.endswith("{"):
            opened_by_command.append(len(piece) > len("\\{"))
            if opened_by_command[-1]:
                start = start if depth else len(pieces)
                depth += 1
                continue
        elif index % 2 and opened_by_command and opened_by_command.pop():
            depth -= 1
            if not depth:
                arguments.append("".join(pieces[start:]))
            continue
        pieces.append(piece)
    return "".join(pieces), arguments


def without_markup(text: str) -> str:
    """Half-width text without maths delimiters and font commands."""
    text = unwrap(half_width(text), STYLE)[0]
    return _MATH_SPACE.sub(" ", _MATH_DELIMITER.sub("", text.replace("\\\\", "\n")))
