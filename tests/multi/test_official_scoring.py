"""The official scorer gives the leaderboard's values, quirks included."""

import json
import marshal
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seethink.benchmarks.multi import official, rouge
from seethink.benchmarks.multi.points import Mark

KINDS = {"单选": "SA", "多选": "MA", "填空": "FB", "解答": "OP", "其他": "other"}
quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    ("reply", "cleaned"),
    [
        ("先算面积。\n\n D \n\n", "D"),
        ("Thought，持续 7 秒 C", "C"),
        ("答案为：A，不，答案为：B", "B"),
        ("答案为:B", "答案为:B"),
        ("<think>答案为：A</think>D", "D"),
        ("user\nAssistant: 答案：C", "C"),
        ("ansAssistant:wer:C", "C"),
        (r"\boxed{\text{ 甲 }} \boxed{\text{乙}}", "甲"),
        (r"\boxed\{\text\{甲\}\}", "甲"),
        ("\\boxed{\\text{甲\n乙}}", "甲\n乙"),
        (r"\boxed{\text{}}", r"\boxed{\text{}}"),
        (r"\boxed{甲}", r"\boxed{甲}"),
    ],
)
def test_cleaning(reply, cleaned):
    assert official.clean(reply) == cleaned


@pytest.mark.parametrize(
    ("reply", "label", "kind", "position", "answer", "score", "total"),
    [
        ("d", " D\n", "SA", "start", "D", 1, 1),
        ("Answer: D", "D", "SA", "start", "A", 0, 1),
        ("Answer: D", "D", "SA", "end", "D", 1, 1),
        ("Ｄ", "D", "SA", "start", None, 0, 1),
        ("", "", "SA", "start", None, 0, 1),
        ("d, b b", "BCD", "MA", "start", "BD", 2, 3),
        ("B、E", "BCD", "MA", "start", "B", 1, 3),
        ("B、E", "BCD", "MA", "end", "E", 0, 3),
        ("$4 x$；北", "4x\n南 或 北", "FB", "start", "4x\n北", 2, 2),
        ("4；\n北", "4\n北", "FB", "start", "4\n\n北", 1, 2),
        ("4。", "4", "FB", "start", "4。", 0, 1),
        ("", "水往低处流", "OP", "start", None, 0, 1),
        ("重力", "", "OP", "start", "重力", 0, 0),
        ("重力", "重力", "other", "start", "重力", 0, 0),
    ],
)
def test_points(reply, label, kind, position, answer, score, total):
    assert official.mark(reply, label, kind, position) == Mark(answer, score, total, refused=False)


def test_the_refusal_marker_forfeits_even_a_right_answer():
    assert official.mark("BC（缺少图片信息）", "BC", "MA", "start") == Mark(None, 0, 2, refused=True)


def test_rouge_counts_punctuation_and_blank_lines():
    assert rouge.tokens("下雨。\n\n刮风") == ["下雨", "。", "", "", "刮风"]
    assert rouge.rouge_l("red green blue", "red blue") == pytest.approx(0.8)
    assert 1 - 1e-8 < rouge.rouge_l("重力", "重力") < 1


@pytest.mark.slow
def test_a_reply_that_loops_has_the_words_that_jieba_gives_it_whole():
    looping = "答：" + "啊龘" * 2600 + "。"
    assert rouge.tokens(looping) == list(rouge._tokenizer().cut(looping))


def run_python(code, temp_folder):
    return subprocess.run(
        [sys.executable, "-X", "utf8", *code],
        cwd=Path(__file__).parents[2],
        env={**os.environ, "TMPDIR": str(temp_folder)},
        capture_output=True,
        encoding="utf-8",
        check=True,
    )


@pytest.mark.slow
def test_jieba_is_lazy_and_silent_and_ignores_a_stale_cache(tmp_path):
    stale = marshal.dumps(({"北": 1}, 1))
    (tmp_path / "jieba.cache").write_bytes(stale)
    code = (
        "import sys; from seethink.benchmarks.multi import official, rouge;"
        "official.mark('A', 'A', 'SA', 'start'); assert 'jieba' not in sys.modules;"
        "print(*rouge.tokens('中华人民共和国成立'))"
    )
    result = run_python(["-W", "error", "-c", code], tmp_path)
    assert (result.stdout, result.stderr) == ("中华人民共和国 成立\n", "")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [stale]


@quick
@given(st.text(), st.text(), st.sampled_from(list(KINDS.values())), st.sampled_from(["start", "end"]))
def test_any_text_scores_within_its_total(reply, label, kind, position):
    result = official.mark(reply, label, kind, position)
    assert 0 <= result.score <= result.total


def test_every_reference_case(reference):
    lines = (reference / "multi/scoring/cases.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [case for case in map(json.loads, lines) if not case["official_error"]]
    assert len(cases) == 596
    for case in cases:
        kind = KINDS[case["type"]]
        result = official.mark(case["prediction"], case["label"], kind, case["answer_position"])
        assert result.score == pytest.approx(case["official_score"], abs=1e-9), case["id"]
        assert (result.total, result.refused) == (case["official_total"], case["official_rejected"]), case["id"]
        if kind != "other":  # for which the cases record no cleaned text
            assert official.clean(case["prediction"]) == case["official_cleaned"], case["id"]


def test_every_item_of_the_reference_runs(reference):
    def load(path):
        return json.loads(path.read_text(encoding="utf-8"))

    problems = load(reference / "multi/data/problem_v1.3.1_20241210.json")
    score_files = sorted((reference / "multi/runs").glob("*/official_*/score.json"))
    assert len(score_files) == 6
    for score_file in score_files:
        predictions = load(score_file.parents[1] / "prediction.json")
        position = score_file.parent.name.rsplit("_", 1)[1]
        for question_id, expected in load(score_file).items():
            problem_id, index = question_id.rsplit("_", 1)
            label = problems[problem_id]["problem_answer_list"][int(index)]
            kind = KINDS[problems[problem_id]["problem_type_list"][int(index)]]
            result = official.mark(predictions[question_id].get("prediction", ""), label, kind, position)
            assert result.score == pytest.approx(expected["score"], abs=1e-9), (score_file, question_id)
            assert result.total == expected["total_score"], (score_file, question_id)
