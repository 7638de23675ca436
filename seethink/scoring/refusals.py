"""Recognising a reply that declines to answer."""

import re

_PICTURE = r"(?:image|picture|figure|diagram|photo)"
_REFUSAL = re.compile(
    r"(?:缺少|缺乏|没有(?:提供|给出|看到)|未(?:提供|给出)|看不到|无法(?:查看|看到|识别|访问))"
    r"[^,，。\n]{0,6}图(?:片|像)|图(?:片|像)(?:信息)?(?:缺失|不足)|(?:无法|不能)(?:直接|准确)?(?:作答|回答|解答)"
    r"|无法(?:给出|提供|确定)[^,，。\n]{0,3}答案|我(?:不知道|不会做|无法)"
    rf"|\b(?:(?:lack(?:s|ing)?(?: of)?|missing|insufficient) (?:the )?{_PICTURE}"
    rf"|no {_PICTURE}s? (?:information|(?:was |is )?(?:provided|attached|available))"
    rf"|{_PICTURE}(?: information)? (?:is |was )?(?:missing|not (?:provided|available))"
    r"|(?:can(?:not|['’]t)|unable to|not able to) (?:see|view|access|answer|help|assist|provide)\b"
    r"|I(?: am|['’]m)? (?:can(?:not|['’]t)|unable|not able|do(?: not|n['’]t) know"
    r"|won['’]t|(?:must )?(?:refuse|decline))\b)",
    re.I,
)
# Unlike a refusal, this may be the very answer, as in the option "cannot be determined".
_UNDETERMINED = re.compile(
    r"\b(?:(?:can ?not|can['’]t|unable to|impossible to|not (?:be )?(?:able|possible) to|(?:difficult|hard|no way) to"
    r"|too \w{3,12} to)(?: be)?(?: \w{3,12}ly)? (?:determin|decid|tell|say|choos|evaluat|comply|answer|provid|giv"
    r"|calculat|identif|solv|conclud|know|count|make out)"
    r"|insufficient (?:information|data)|please (?:provide|upload|share|attach)\b|I(?: am|['’]m) (?:not |un)sure\b)"
    r"|(?:\bnot?|n['’]t)(?:(?: \w{1,12}){0,2} (?:enough|sufficient|specific|necessary) (?:info|data|context|detail)"
    r"| (?:provide|give|have|contain)(?: any| the)? (?:information|data|access))"
    r"|无法(?:确定|判断|求解|求出|得出|给出|计算)|(?:信息|条件)不足|\A(?:抱歉[,，]?)?(?:不知道|不确定|不会)\W?\Z",
    re.I,
)
NO_OPTION = re.compile(
    r"(?:无|没有)一?个?(?:正确|符合|合适)?的?(?:答案|选项)|不在选项|题目(?:可能)?有误|无(?=$|[\n。])"
    r"|\b(?:none(?: of (?:the (?:\w{1,12} )?(?:options|choices|above|answers)|these|them)\b|(?=$|[\n.]))|neither\b"
    r"|no (?:correct |valid )?(?:option|answer|choice)"
    r"|not (?:among|in|one of|listed|available in) the (?:\w{1,12} )?(?:options|choices))",
    re.I,
)
_CARRYING_ON = re.compile(
    r"但是?|不过|然而|推测|推断|一般|通常|\b(?:but|however|nevertheless|I(?:['’]d| would)? guess)\b,? ?", re.I
)
_REACH = 2000  # a reply declines near one of its ends


def declines(text: str) -> bool:
    """Return whether the text says that it cannot answer. It is a refusal only if it then gives no answer."""
    ends = text if len(text) <= 2 * _REACH else f"{text[:_REACH]}\n{text[-_REACH:]}"
    return bool(_REFUSAL.search(ends) or _UNDETERMINED.search(ends))


def gives_up(sentence: str) -> bool:
    """Return whether a sentence says that no answer can be given, or that no option fits, and leaves it at that."""
    last_clause = _CARRYING_ON.split(sentence)[-1]
    return declines(last_clause) or bool(NO_OPTION.search(last_clause))


def only_refuses(text: str) -> bool:
    """Return whether the text opens with a refusal and does not go on to answer anyway."""
    return bool(_REFUSAL.search(text, 0, 60)) and not _CARRYING_ON.search(_REFUSAL.split(text)[-1])
