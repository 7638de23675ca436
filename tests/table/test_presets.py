"""Each preset on a stand-in with that dataset's columns, and on its real questions where they are at hand."""

import runpy

import pyarrow
import pyarrow.parquet
import pytest
from flips import picture_bytes
from loaded_table import Loaded, preset

from seethink.benchmarks.protocol import PromptContext
from seethink.benchmarks.table.prompt import conversations
from seethink.config.wording_files import load_wording
from seethink.core.errors import UserError
from seethink.core.schema import ModalityConfig, PromptConfig
from seethink.core.workspace import BUNDLED, Workspace

CAT, DOG = ({"bytes": picture_bytes(name), "path": None} for name in ("cat", "dog"))
SECRET = "SECRET, and a sentence that is long enough to look like something which the question needs."
Q = {"question": "Who?", "image": DOG}
LISTED = "Who?\nA. cat\nB. dog\nSay its letter."
FIGURE = {"category": "VD", "subcategory": "ocr", "set_id": "0", "figure_id": "0", "question_id": "0"}
VERSION = {"problem_index": "1", "question_type": "multi-choice", "query_cot": SECRET, "question_for_eval": SECRET}

# By preset: its rows, what the first prompt holds, and the first row's accepted answers.
STAND_INS = {
    "chartqa": ([Q | {"type": "human_test", "answer": "0.50"}], "in digits", ["0.50"]),
    "docvqa": ([Q | {"questionId": "7", "answers": ["Bo", "bo"], "question_types": ["form"]}], "copy it", ["Bo", "bo"]),
    "infovqa": ([Q | {"questionId": "7", "answers": ["true"], "ocr": SECRET}], "copy it", ["true"]),
    "textvqa": (
        [Q | {"question_id": 7, "answers": ["a", "b", "a"], "ocr_tokens": [SECRET]}],
        "phrase",
        ["a", "b", "a"],
    ),
    "ocrbench": ([Q | {"dataset": "HME100k", "answer": [r"\boxed{x}"]}], "exactly", [r"\boxed{x}"]),
    "ai2d": ([Q | {"options": ["1", "0", "b"], "answer": "1"}], "A. 1\nB. 0\nC. b\nReply with the letter", ["B"]),
    "realworldqa": ([Q | {"question": LISTED, "image_path": "0.webp", "answer": "B"}], LISTED, ["B"]),
    "pope": ([Q | {"id": "0", "question_id": "1", "answer": "yes", "category": "random"}], "yes or no", ["yes"]),
    "mme": (
        [Q | {"question_id": "count/1.png", "answer": answer, "category": "count"} for answer in ("Yes", "No")],
        "yes or no",
        ["Yes"],
    ),
    "hallusionbench": (
        [Q | FIGURE | {"gt_answer": "1", "gt_answer_details": SECRET, "filename": "./VD/ocr/0_0.png"}],
        "yes or no",
        ["yes"],
    ),
    "logicvista": (
        [Q | {"id": "v1_0", "answer": "A, C", "reasoning": SECRET, "skill": ["spatial"]}],
        "commas",
        ["A, C"],
    ),
    "erqa": ([{"question_id": "1", "question": LISTED, "images": [CAT, DOG], "answer": "B"}], "[picture]\n" * 2, ["B"]),
    "muirbench": (
        [
            {
                "idx": "1",
                "question": "Like <image>?",
                "options": ["<image>", "No"],
                "image_list": [CAT, DOG],
                "answer": "A",
            }
        ],
        "Like [picture]?\nA. [picture]\nB. No",
        ["A"],
    ),
    "countbenchqa": ([Q | {"text": SECRET, "number": 3}], "whole number", ["3"]),
    "dynamath": (
        [{"id": 1, "question_id": n, "question": "Who?", "decoded_image": DOG, "ground_truth": "2.5"} for n in (1, 2)],
        "three places",
        ["2.5"],
    ),
    "puzzlevqa": (
        [Q | {"options": ["2", "1"], "answer": "1", "caption": SECRET, "explanation": SECRET, "deduction": SECRET}],
        "A. 2\nB. 1",
        ["B"],
    ),
    "mathverse": (
        [Q | VERSION | {"sample_index": "5", "problem_version": "Vision Only", "question": "", "answer": "D"}],
        "[picture]\nIf the problem offers options",
        ["D"],
    ),
}


def stand_in(tmp_path, name, rows):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "data.parquet")
    return Loaded(tmp_path / "data.parquet", preset(name))


@pytest.mark.parametrize("name", STAND_INS)
def test_a_preset_asks_its_question_and_hides_the_rest(tmp_path, name):
    rows, asked, answers = STAND_INS[name]
    loaded = stand_in(tmp_path, name, rows)
    wording = load_wording(Workspace(BUNDLED), "table", None, frozenset())
    context = PromptContext(PromptConfig(choice="direct"), ModalityConfig(choice="image", pictures="separate"), wording)
    (turn,) = conversations(loaded.items[0], context)[0].turns
    prompt = "".join(part if isinstance(part, str) else "[picture]" for part in turn)

    assert asked in prompt and "SECRET" not in prompt and all(loaded.pictures[0] or [None])
    assert [loaded.answers[0], *loaded.labels[0].details.get("also", ())] == answers
    assert len(loaded.items) == len(rows) and not loaded.dataset.picture_doubt


@pytest.mark.parametrize("name", STAND_INS)
def test_other_names_than_the_presets_stop_it(tmp_path, name):
    renamed = [
        {f"x_{key}" if key == "question" else key: cell for key, cell in row.items()} for row in STAND_INS[name][0]
    ]
    with pytest.raises(UserError, match="question"):
        stand_in(tmp_path, name, renamed)


def test_a_preset_does_not_go_on_without_its_pictures_or_its_groups(tmp_path):
    blind = stand_in(tmp_path, "chartqa", [{"question": "Who?", "chart_ref": "7", "answer": "x"}])
    assert "needs its pictures" in blind.dataset.picture_doubt
    with pytest.raises(UserError, match="no two rows share"):
        stand_in(tmp_path, "dynamath", [row | {"id": row["question_id"]} for row in STAND_INS["dynamath"][0]])


@pytest.mark.parametrize("name", ["mme", "dynamath"])
def test_rows_that_score_together_are_one_group(tmp_path, name):
    one, other = (item.details["aggregate"]["groups"] for item in stand_in(tmp_path, name, STAND_INS[name][0]).items)
    assert one == other and one[0][1] == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "file", "count"),
    [
        *(("chartqa", "chartqa", 2500), ("textvqa", "textvqa", 5000), ("pope", "pope_adv", 3000)),
        *(("mme", "mme", 2350), ("logicvista", "logicvista", 447)),
    ],
)
def test_real_questions_load(reference, name, file, count):
    loaded = Loaded(reference / f"replies/{file}.questions.jsonl.gz", preset(name))
    assert len(loaded.items) == count and all(loaded.answers)


@pytest.mark.slow
def test_puzzlevqas_captions_are_the_reference_and_its_solutions_stay_hidden(lab, reference):
    source = reference / "tables/published/puzzlevqa_200.tar.gz"
    run = lab.run("dataset=puzzlevqa", f"dataset.source={source}", "captioner=reference")

    assert len(run.ids) == 200 and len(run.metrics["by_file"]) == 20
    assert all(row["prompt"].startswith("[Picture 1: ") for row in run.predictions)
    assert not any("We observe" in call["text"] or "Based on the pattern" in call["text"] for call in lab.calls())


def test_the_docs_table_has_every_preset(request):
    table = runpy.run_path(str(request.config.rootpath / "scripts/benchmark_table.py"))["benchmark_table"]()
    assert all(f"| `{name}` |" in table for name in (*STAND_INS, "mmmu")) and len(table.splitlines()) == 2 + 24
