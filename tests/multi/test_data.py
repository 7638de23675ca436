import json
import shutil

import pytest
from lab import read_lines

from seethink.api.import_target import Settings, Target
from seethink.core.workspace import Workspace

TYPES = ["SA", "MA", "FB", "OP", "other"]


def selected(lab, *overrides):
    """The ids that a run would ask, without asking or scoring them."""
    return Target(Settings(overrides, Workspace(lab.root))).items.selected


def as_overrides(flags, data):
    given = dict(zip(flags[0::2], flags[1::2], strict=True))
    types = [TYPES[int(number)] for number in given.get("--questions_type", "0,1,2").split(",")]
    overrides = [f"questions.types=[{','.join(types)}]"]
    overrides += [f"subset.pictures=[{given['--image_type']}]"] if "--image_type" in given else []
    overrides += [f"subset.subject=[{given['--subject']}]"] if "--subject" in given else []
    overrides += [f"subset.ids={data / given['--subset'].rpartition('/')[2]}"] if "--subset" in given else []
    return overrides + (["prompt.knowledge=true"] if "--knowledge_file" in given else [])


@pytest.mark.slow
def test_selection_equals_the_official_one_apart_from_its_defects(lab, reference, release):
    checked = 0
    for case in read_lines(reference / "multi/prompts/selection.jsonl"):
        flags = case["flags"]
        ignored_by_subset = "--subset" in flags and ("--questions_type" in flags or "--subject" in flags)
        if not case.get("ids") or "--eval_num" in flags or ignored_by_subset:
            continue
        ids = selected(lab, *release, *as_overrides(flags, reference / "multi/data"))
        # The official tool counts a repeated tag as a second picture.
        ours, theirs = (
            [each for each in chosen if "--image_type" not in flags or each != "gzsx_90001_0"]
            for chosen in (ids, case["ids"])
        )
        assert (ours if case["order_defined"] else sorted(ours)) == theirs, flags
        checked += 1
    assert checked == 20


@pytest.mark.parametrize(
    ("overrides", "ids"),
    [
        (["subset=elite"], ["czsx_2_0", "gzhx_1_0", "shxc_1_0", "shxc_1_1"]),
        (["subset=elite", "questions=multiple"], ["gzhx_1_0", "shxc_1_1"]),
        (
            ["subset=elite", "questions=choice", "subset.pictures=several", "subset.education=aat"],
            ["shxc_1_0", "shxc_1_1"],
        ),
        (["subset.subject=数学", "subset.education=大学"], ["dxsx_1_0"]),
        (["subset.subject=[czwl,dxsx]"], ["czwl_1_0", "dxsx_1_0"]),
        (["subset.education=社会", "subset.pictures=1"], ["shjk_1_0"]),
        (["questions=open", "subset.pictures=none"], ["dxjsj_1_0"]),
        (["questions=blank", "subset.ids=ids.txt"], ["czhx_1_0"]),
    ],
)
def test_conditions_combine(exam, overrides, ids):
    exam.write("ids.txt", "czhx_1_0\nczwl_1_0\n")
    assert sorted(selected(exam, *overrides)) == ids


def test_the_bundled_exam_has_every_type_with_every_picture_count(exam):
    pairs = {(row["groups"]["type"], row["groups"]["pictures"]) for row in exam.run("modality=text").predictions}
    assert pairs >= {(kind, count) for kind in TYPES[:4] for count in ("NI", "SI", "MI")} | {("other", "NI")}


@pytest.mark.parametrize(
    ("overrides", "named"),
    [
        (["subset.subject=math"], "czsx"),
        (["subset.pictures=many"], "several"),
        (["subset=validation"], "elite"),
        (["subset.consensus=Strong"], "subject"),
        (["modality=image_stacked"], "caption_ocr"),
        (["prompt=reframed"], "direct, cot"),
        (["dataset.answer_position=middle"], "'start' or 'end'"),
        (["dataset=sample", "prompt.knowledge=true"], "prompt.knowledge cannot work"),
        (["dataset=sample", "questions=single"], "questions=single cannot work"),
    ],
)
def test_what_cannot_work_names_the_valid_choices(exam, overrides, named):
    assert named in exam.fails("run", *overrides)
    assert not exam.calls()


@pytest.mark.slow
def test_files_are_found_by_role_in_a_zip_and_only_the_needed_ones_must_be_there(exam):
    folder = exam.root / "release/inner"
    folder.mkdir(parents=True)
    shutil.copy(exam.root / "data/sample_exam/problem_sample.json", folder / "problem_v9.9_20300101.json")
    source = f"dataset.source={shutil.make_archive('release', 'zip', 'release')}"

    assert exam.run(source, "modality=text").metrics["n"] == 14
    assert "no hard_list file" in exam.fails("run", source, "modality=text", "subset=elite")
    assert "no knowledge file" in exam.fails("run", source, "modality=text", "prompt.knowledge=true")
    assert "no file for captioner=file" in exam.fails("run", source, "captioner=file")
    assert "../data/images/czsx/1_1.png" in exam.fails("run", source, "modality=image")


def test_two_versions_of_the_problems_need_a_choice(exam):
    problems = json.loads((exam.root / "data/sample_exam/problem_sample.json").read_bytes())
    exam.write_json("data/sample_exam/problem_v2.json", [problems["czwl_1"]])

    assert "dataset.problem_file" in exam.fails("run", "modality=text")
    assert exam.run("modality=text", "dataset.problem_file=problem_v2.json").ids == ["czwl_1_0"]


@pytest.mark.parametrize("blanked", [True, False])
def test_without_answers_a_run_predicts_and_exports_but_does_not_score(exam, edit_problems, blanked):
    def withhold(problems):
        for problem in problems.values():
            answers = problem.pop("problem_answer_list")
            problem |= {"problem_answer_list": [""] * len(answers)} if blanked else {}

    edit_problems(withhold)
    run = exam.run("modality=text", "name=blind")

    assert "cannot score" in exam.out
    assert (run.metrics["score"], run.metrics["n"]) == (None, 14)
    assert {(row["response"], row["label"], row["score"]) for row in run.predictions} == {("A", None, None)}
    exam.seethink("export", "blind", "-o", "blind.zip")
    assert (exam.root / "blind.zip").is_file()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"img_paths": []}, "[IMAGE_1] has no picture"),
        ({"problem_answer_list": ["70"]}, "1 entries for 2"),
        ({"problem_type_list": ["判断", "填空"]}, "单选"),
    ],
)
def test_a_damaged_problem_is_named(exam, edit_problems, change, cause):
    edit_problems(lambda problems: problems["czsx_1"].update(change))
    message = exam.fails("run", "modality=text")
    assert "problem_sample.json" in message and "czsx_1" in message and cause in message


@pytest.mark.slow
def test_the_release_has_two_caption_files_and_key_chooses(lab, release):
    assert "blip, points" in lab.fails("run", *release, "captioner=file")
    run = lab.run(
        *release, "modality=caption_ocr", "captioner=file", "captioner.key=blip", "ocr=file", "ocr.key=points"
    )
    picture = run.items[0]["pictures"][0]
    assert picture["caption"].startswith("a diagram") and picture["ocr"].startswith("A家庭 B家庭")
    assert {call["model"] for call in lab.calls()} == {"reasoner"}


def test_a_problem_with_an_empty_answer_list_counts_no_points(exam, edit_problems):
    edit_problems(lambda problems: problems["czsx_1"].update(problem_answer_list=[]))
    run = exam.run("modality=text")

    assert "lists no answer for czsx_1_0, czsx_1_1" in exam.err
    points = {row["id"]: (row["score"], row["total"]) for row in run.predictions}
    assert points["czsx_1_0"] == points["czsx_1_1"] == (0, 0)
    earned, possible = map(sum, zip(*points.values(), strict=True))
    assert run.metrics["score"] == pytest.approx(100 * earned / possible, abs=0.01)
