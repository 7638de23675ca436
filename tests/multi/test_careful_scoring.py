"""The careful scorer reads the answer that a reply means, and never guesses one."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seethink.benchmarks.multi import careful, official
from seethink.benchmarks.multi.points import Mark
from seethink.benchmarks.multi.rouge import rouge_l

KINDS = {"单选": "SA", "多选": "MA", "填空": "FB", "解答": "OP", "其他": "other"}
POSITIONS = ["start", "end"]
quick = settings(max_examples=200, derandomize=True, deadline=None, database=None)

# fmt: off
MEANS_C = [
    "C", "c", "c.", "(C)", "（Ｃ）", "[C]", "【C】", "「C」", '"C"', "`C`", "*C*", "__C__", "$C$", "Ⓒ", "C)",
    "C项", "选项C", "Option C", "选C", "我选择C", "答：C", "答案C", "【答案】C", "### 答案\nC",
    "**答案**：**C**", r"\(C\)", r"$\boxed{\mathbf{C}}$", r"\text{C}", r"\boxed{\textbf{(C)}\ 12}",
    r"\boxed\{\text\{C\}\}", '{"answer": "C"}', "```\nC\n```", "<answer>\nC\n</answer>",
    "所以这道题的答案为：{C}", "答案为：c", "C. 12", "C. 错误", "C、三角形", "C．A点的速度最大", "C. AB",
    "C. a bigger one", "C 三角形", "(C) a cube", "答案：C. 错误", "答案：C. AB", "答案：C（A点）",
    "答案是选项C", "答案应该是C", "正确答案是 C 选项。", "正确选项为C", "C，因为A不成立", "C。A和B都不对。",
    "C because A is too small", "C (A is too small)", "C\n\nA is too small.", "答案是C，A错误",
    "答案是C，A、B不符合题意", "答案为：C，而不是A", "The answer is C, not A.",
    "The answer is C. A is wrong.", "The correct answer is (C).", "Final Answer: C", "ANSWER: C",
    "The answer is:\n\nC", "The answer is option C because B fails.", "I think it's C.", "I choose C",
    "I think C is correct.", "A careful look shows that C is the right one.", "C is correct, A is wrong.",
    "C正确", "A错误，B错误，C正确。", "A不对，应选C", "不选A，选C", "排除A、B、D，选C", "我认为是C",
    "A不对。C", "综上，C",
    "The answer is definitely C", "【答案】C<eoa>", "Based on the graph: C", "答案是A。等等，算错了，答案是C。",
    "答案是A。不对，应该选C。", "答案：C\n若去掉电阻，则应选A。",
    "A. 太小，错误\nB. 太大，错误\nC. 正确\nD. 不符合题意", "A. 1\nB. 2\nC. 3\nD. 4\n\nC",
    "逐项计算可得：\nC. 12", "C\nA. 太小\nB. 太大", "虽然缺少图片信息，但由题意应选C", "A?</think>C",
    "user\nassistant\nC", "user\nC", "C\nUser: 下一题\nAssistant: A", "C<|im_end|>", "A和B都不对，只能是C。",
    "这属于 **C. 折射**。", "先算。\n\nC\n\n解析：A错", "\ufeffC", "这道题的答案为：C\n\n以上答案仅供参考。",
]
MEANS_ACD = [
    "ACD", "acd", "DCA", "A、C、D", "A；C；D", "A/C/D", "a, c, d", "A, C and D", "A, C, and D", "A、C和D。",
    "(A)(C)(D)", "A. C. D.", "['A', 'C', 'D']", "**A**、**C**、**D**", "- A\n- C\n- D", "A\n\nC\n\nD",
    "选项A、选项C和选项D", r"\boxed{A}, \boxed{C}, \boxed{D}", r"\boxed{A,\ C,\ D}", "答案：\nA\nC\nD",
    "答案：A. 铁 C. 铜 D. 锌", "答案：\nA. 铁\nC. 铜\nD. 锌\n\nB. 碳不是金属",
    "答案是A（铁）、C（铜）和D（锌）", "The answers are A, C and D.", "A、C、D正确，B错误",
    "A正确，B错误，C正确，D正确", "Options A, C and D are correct.", "正确的有A、C、D",
    "A. 正确\nB. 错误\nC. 正确\nD. 正确", "ACD，B不对", "答案是ACD，B不对", "ACD (B is wrong)",
    "逐项分析。\nA\nC\nD", "(A, C, D)", "所以A、C、D三项正确", "答案：【ACD】",
    "答案：A, C, D 供参考", "【答案】: A, C, D <eoa>",
    "A. 铁不是气体\nC. 铜能导电\nD. 锌不可能自燃",
]
MEANS_NOTHING = [
    "", "3", "Bad request", "bad", "Because", "A triangle has three sides.", "I need more time", "DNA",
    "点A在圆上", "A或C", "答案是A或C", "The answer is A or C", "The answer is a bit unclear", "答案不是A",
    "A错误", "选项A不正确", "A is wrong", "先看选项A，再看", "<think>答案是A", "答案为：", "A点的速度最大",
    "Error: connection closed", "逐项来看：\nA. 太小，错误", "f(A)", "如果选A，结果偏大",
    "A. 太小\nB. 正确\n【答案】无正确答案",
]
REFUSALS = [
    "缺少图片信息。", "所以这道题的答案为：缺少图片信息", "很抱歉。我看不到图片A，请重新上传。",
    "Lack of image information.", "I'm sorry, but I can't answer that.", "I don't know.",
    "Sorry, no image was provided.", r"\boxed{\text{缺少图片信息}}",
]
# fmt: on


@pytest.mark.parametrize("position", POSITIONS)
def test_one_option_in_its_many_forms(position):
    read = {reply: careful.mark(reply, "C", "SA", position) for reply in MEANS_C}
    assert {reply: mark.answer for reply, mark in read.items() if mark != Mark("C", 1, 1, False)} == {}


@pytest.mark.parametrize("position", POSITIONS)
def test_several_options_in_their_many_forms(position):
    read = {reply: careful.mark(reply, "ACD", "MA", position) for reply in MEANS_ACD}
    assert {reply: mark.answer for reply, mark in read.items() if mark != Mark("ACD", 3, 3, False)} == {}


@pytest.mark.parametrize("kind", ["SA", "MA"])
def test_nothing_is_guessed(kind):
    read = {reply: careful.mark(reply, "A", kind, "start") for reply in MEANS_NOTHING}
    assert {reply: mark for reply, mark in read.items() if mark != Mark(None, 0, 1, False)} == {}


@pytest.mark.parametrize("kind", ["SA", "MA", "FB", "OP"])
def test_refusals_earn_nothing(kind):
    read = {reply: careful.mark(reply, "A", kind, "start") for reply in REFUSALS}
    assert {reply: mark for reply, mark in read.items() if mark != Mark(None, 0, 1, True)} == {}


def test_an_extra_option_forfeits_the_points():
    assert careful.mark("A、B", "A", "SA", "start").score == 0
    assert careful.mark("【答案】: B, C <eoa>", "B", "SA", "start").score == 0
    assert careful.mark("C、B", "ACD", "MA", "start").score == 0
    assert careful.mark("C、A", "ACD", "MA", "start").score == 2


def test_position_settles_a_tie_between_the_two_ends():
    assert [careful.mark("A\n再想想。\nB", "A", "SA", position).answer for position in POSITIONS] == [
        "A",
        "B",
    ]


# fmt: off
FILLS_BOTH = [
    "8；铜。", "8；\n铜", "8、铜", "8 铜", "8和铜", "1. 8\n2. 铜", "1、8\n2、铜", "（1）8（2）铜",
    "(1) 8 (2) 铜", "①8 ②铜", "第一空：8，第二空：铜", "- 8\n- 铜", "８\nCu", "“8”\n【铜】", "{8}\n{铜}",
    "x = 8\n铜（紫红色）", "8.0 cm\n铜或Cu", "由题意可以算出结果。\n8\n铜", "先求周长，再查表。\n\n8\n铜",
    "两空依次为：\n8\n铜", "8\n铜\n\n希望能帮到你！", "第一空答案：8\n第二空答案：铜",
    r"先得 \boxed{4}，故 $\boxed{8}$ 和 $\boxed{\text{铜}}$", r"\boxed{8, 铜}", "The answers are 8 and Cu.",
    "```\n8\n铜\n```", "<answer>8\n铜</answer>", "答案为：8\n铜\n\n这个答案是正确的。",
]
# fmt: on


@pytest.mark.parametrize("position", POSITIONS)
def test_two_blanks_in_their_many_forms(position):
    read = {reply: careful.mark(reply, "8\n铜或Cu", "FB", position) for reply in FILLS_BOTH}
    assert {reply: mark.answer for reply, mark in read.items() if mark.score != 2} == {}


@pytest.mark.parametrize(
    ("reply", "label", "score"),
    [
        (r"\dfrac{3}{4}", "0.75", 1),
        ("75%", "3/4", 1),
        ("0.33", "1/3", 0),
        (r"2\frac{1}{2}", "21/2", 0),
        ("0110", "110", 0),
        ("- 4", "4", 0),
        ("1.5", "5", 0),
        ("5!", "5", 0),
        ("4万", "4", 0),
        ("4m", "4", 0),
        ("4 cm", "4m", 0),
        ("4，因为边长是2", "4", 1),
        ("4或5", "4", 0),
        ("不是铜", "铜", 0),
        ("y=4", "x=4", 0),
        ("x=2", "x=2或x=3", 0),
        ("x=3 或 x=2", "x=2或x=3", 1),
        ("x=0.5", "x=1/2或x=0.5", 1),
        ("x²", "$x^{2}$", 1),
        ("x**2", "x2", 0),
        ("CO₂", r"$\mathrm{CO}_2$", 1),
        (r"2\sqrt{3}\pi", "2√3π", 1),
        ("（1，2）", "(1,2)", 1),
        ("[1,2]", "(1,2)", 0),
        ("(1,2)，(3,4)", "(1,2)\n(3,4)", 2),
        ("{1,2}\n{3}", "{1,2}\n{3}", 2),
        ("①③", "①③", 1),
        ("①③", "③", 0),
        ("②号", "①号", 0),
        ("Went", "went", 1),
        ("Aabb", "aabb", 0),
        ("NO", "No", 0),
        ("；铜", "8\n铜", 1),
        ("无法确定", "无法确定", 1),
        ("或", "或", 1),
        ("【答案】$y=2x$", "$y=2 x$.", 1),
        (r"\sqrt{8}", r"$2\sqrt{2}$", 1),
    ],
)
def test_blanks_forgive_notation_but_not_meaning(reply, label, score):
    assert careful.mark(reply, label, "FB", "start").score == score


def test_an_open_answer_keeps_every_paragraph_and_loses_its_frame():
    answer, label = "冰的密度较小。\n\n所以浮在水面。", "冰的密度比水小，所以浮在水面。"
    reply = f"<think>浮力</think>好的，我的分析如下：\n{answer}\n\n希望这能帮到你。"
    assert careful.mark(reply, label, "OP", "start") == Mark(answer, rouge_l(answer, label), 1, False)
    assert careful.mark("，。", label, "OP", "start") == Mark(None, 0, 1, False)
    assert careful.mark("虽然缺少图片信息，但冰的密度比水小。", label, "OP", "start").score > 0


# fmt: off
FRAGMENTS = [
    *"ABCab12 \n,、。.:;；()（）{}$或选①", "答案为：", "Answer: ", r"\boxed{", r"\text{", r"\frac", "**",
    "<think>", "</think>", "缺少图片信息", "正确", "错误", "解析：", "user\n", "x=", "/0",
]
# fmt: on
texts = st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join) | st.text(max_size=30)
kinds, positions = st.sampled_from(list(KINDS.values())), st.sampled_from(POSITIONS)


@quick
@given(texts, texts, kinds, positions)
def test_any_text_scores_within_the_official_total(reply, label, kind, position):
    result = careful.mark(reply, label, kind, position)
    assert 0 <= result.score <= result.total == official.mark(reply, label, kind, position).total
    assert result.answer is not None or result.score == 0
    assert result.answer is None or not result.refused


@quick
@given(texts, kinds, positions)
def test_the_label_does_not_sway_the_reading(reply, kind, position):
    assert len({careful.mark(reply, label, kind, position).answer for label in ("A", "B", "AC", "1")}) == 1


@quick
@given(texts, texts, kinds, positions)
def test_thinking_is_never_read(thinking, reply, kind, position):
    with_thinking = careful.mark(f"<think>{thinking}</think>{reply}", "A", kind, position)
    assert with_thinking == careful.mark(reply, "A", kind, position)


@quick
@given(st.lists(st.sampled_from("ABCDEFGHJKLM"), min_size=1, unique=True), st.sampled_from(["", " ", "、", "\n"]))
def test_any_set_of_options_is_read(options, separator):
    label = "".join(sorted(options))
    assert careful.mark(separator.join(options), label, "MA", "start").answer == label


def agreement(scorer, cases):
    """How many cases get the model-labelled careful score, or the official one where there is none."""
    return sum(
        scorer.mark(case["prediction"], case["label"], KINDS[case["type"]], case["answer_position"]).score
        == pytest.approx(case["official_score"] if case["careful_score"] is None else case["careful_score"], abs=1e-6)
        for case in cases
    )


@pytest.mark.slow
def test_agreement_with_the_model_labelled_cases(reference):
    lines = (reference / "multi/scoring/cases.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [case for case in map(json.loads, lines) if isinstance(case["prediction"], str)]
    assert (len(cases), agreement(careful, cases), agreement(official, cases)) == (596, 592, 400)
