import csv
import json
import zipfile

import pytest
from lab import read_lines

TYPE_NAMES = {"SA": "单选", "MA": "多选", "FB": "填空", "OP": "解答", "other": "其他"}


def imported(lab, *arguments):
    lab.seethink("import", *arguments)
    (run,) = lab.folders()
    return run


@pytest.mark.parametrize(
    ("name", "position", "subset"),
    [(name, position, "all") for name in ("caption_direct", "image_cot") for position in ("start", "end")]
    + [("caption_direct", "start", "elite"), ("image_cot", "end", "elite")],
)
@pytest.mark.slow
def test_every_item_and_summary_figure_equals_the_official_one(lab, reference, release, name, position, subset):
    folder = reference / "multi/runs" / name
    official = folder / (f"official_elite_{position}" if subset == "elite" else f"official_{position}")
    arguments = (folder / "prediction.json", *release, f"dataset.answer_position={position}")

    run = imported(lab, *arguments, f"subset={subset}")

    rows = {row["id"]: row for row in run.predictions}
    for question, mark in json.loads((official / "score.json").read_bytes()).items():
        assert (rows[question]["score"], rows[question]["total"]) == pytest.approx((mark["score"], mark["total_score"]))
    assert run.metrics["leaderboard"] == json.loads((official / "summary.json").read_bytes())
    with (official / "statistics.csv").open(encoding="utf-8") as file:
        statistics = list(csv.DictReader(file))
    for subject, figures in run.metrics["by_subject"].items():
        earned, possible = (
            sum(float(row[key]) for row in statistics if row["subject"] == subject) for key in ("qs_score", "qs_total")
        )
        assert figures["score"] == pytest.approx(100 * earned / possible, abs=0.01)
    if subset == "elite":
        assert imported(lab, *arguments).metrics["elite"]["score"] == run.metrics["score"]


@pytest.mark.parametrize("position", ["start", "end"])
@pytest.mark.slow
def test_the_scoring_cases_keep_their_scores_through_an_import(lab, reference, position):
    cases = [
        case for case in read_lines(reference / "multi/scoring/cases.jsonl") if case["answer_position"] == position
    ]
    problems = {
        f"czsx_{number}": {
            "problem_content_list": ["?"],
            "problem_type_list": [TYPE_NAMES.get(case["type"], case["type"])],
            "problem_answer_list": [case["label"]],
            "education": "初中",
            "subject": ["数学"],
        }
        for number, case in enumerate(cases)
    }
    lab.write_json("cases/problem.json", problems)
    lab.write_json("answers.json", {f"czsx_{n}_0": {"prediction": case["prediction"]} for n, case in enumerate(cases)})

    run = imported(lab, "answers.json", "dataset=multi", "dataset.source=cases", f"dataset.answer_position={position}")

    for case, row in zip(cases, run.predictions, strict=True):
        if not case["official_error"]:
            assert (row["score"], row["total"]) == pytest.approx(
                (case["official_score"], case["official_total"]), abs=1e-6
            )


def test_lacking_questions_stay_in_the_denominator_and_the_file_is_left_alone(exam):
    records = {"czwl_1_0": {"prediction": "C"}, "dxsx_1_0": {"prediction": ["A"]}, "czsx_1_0": {"prediction": 70}}
    path = exam.write_json("score.json", records | {"shjk_1_0": {"prediction": None}, "czwl_1_7": {"prediction": "C"}})
    before = path.read_bytes()

    run = imported(exam, "score.json")

    assert "lacks 11 of the 14" in exam.err and "czwl_1_7" in exam.err
    assert (run.metrics["status"]["ok"], run.metrics["status"]["missing"]) == (3, 11)
    assert run.metrics["score"] == pytest.approx(100 * 3 / 18)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "content", ["", "{}", "[1]", '{"czwl_1_0": {"prediction": {"a": 1}}}', '{"x_1_0": {"prediction": "A"}}']
)
def test_a_file_that_holds_no_answers_is_named(exam, content):
    exam.write("answers.json", content)
    assert "answers.json" in exam.fails("import", "answers.json")


@pytest.mark.parametrize(
    "overrides",
    [
        ["modality=image", "prompt.knowledge=true"],
        ["prompt=cot", "subset=elite", "reasoner.text='A is tempting, but B'"],
        ["prompt=cot", "reasoner.text='答案为：C'", "reasoner.stop=length", "reasoner.trigger=力的单位"],
        ["reasoner.text='缺少图片信息'"],
    ],
)
@pytest.mark.slow
def test_a_submission_imports_back_to_the_same_scores(exam, overrides):
    run = exam.run("name=mine", *overrides)

    exam.seethink("export", "mine")

    with zipfile.ZipFile(exam.root / "outputs/exports/mine.zip") as archive:
        assert archive.namelist() == ["prediction.json", "args.json"]
        assert not [key for key in json.loads(archive.read("args.json")) if "key" in key or "url" in key]
    assert imported(exam, "outputs/exports/mine.zip").metrics == run.metrics


def test_only_a_multi_run_is_a_submission(lab):
    lab.run("name=flips")
    assert "only MULTI" in lab.fails("export", "flips")


@pytest.mark.parametrize("suffix", ["csv", "json"])
@pytest.mark.slow
def test_texts_are_written_in_the_format_that_is_read(exam, suffix):
    run = exam.run("modality=caption_ocr", "name=mine", "captioner.text='one, \"two\" PICTURE'")

    exam.seethink("export", "mine", "--captions", f"captions.{suffix}", "--ocr", f"ocr.{suffix}")

    if suffix == "csv":
        assert (exam.root / "ocr.csv").read_text("utf-8").startswith("../data/images/czsx/1_1.png,左、右\n")
    files = ("captioner=file", f"captioner.path=captions.{suffix}", "ocr=file", f"ocr.path=ocr.{suffix}")
    assert exam.run("modality=caption_ocr", *files).predictions == run.predictions


def test_the_items_that_only_formatting_costs_can_be_listed(exam):
    run = exam.run("questions=single", "modality=text", "name=mine", "reasoner.text='Answer: C'")

    listed = json.loads(exam.seethink("disagreements", "mine", "--json"))

    assert {row["id"]: (row["score"], row["careful_score"]) for row in listed} == {
        "czwl_1_0": (0, 1),
        "dxsx_1_0": (1, 0),
    }
    assert run.metrics["careful"]["differing"] == 2
    assert "2 of 4 items differ" in exam.seethink("disagreements", "mine")


def test_refusal_rates_count_what_was_asked(exam):
    run = exam.run("questions=choice", "modality=text", "reasoner.stop=refusal", "reasoner.trigger=看不到")
    refusals = run.metrics["refusals"]
    assert refusals["all"] == {"share_of_questions": pytest.approx(400 / 7), "share_of_points": pytest.approx(600 / 11)}
    assert (refusals["NI"]["share_of_points"], refusals["MI"]["share_of_points"]) == (0, 100)


@pytest.mark.parametrize(
    ("prompt", "text", "status"),
    [
        ("direct", "C. 因为力的", "ok"),
        ("direct", "答案为：C\n因为", "ok"),
        ("direct", "选项C说的是", "truncated"),
        ("direct", "Consider the unit", "truncated"),
        ("direct", "<think>C", "truncated"),
        ("cot", "C. 不过再想想", "truncated"),
    ],
)
def test_a_cut_off_reply_counts_only_if_it_began_with_its_answer(exam, prompt, text, status):
    exam.params(set={"reasoner.text": text, "reasoner.stop": "length"})
    (row,) = exam.run("modality=text", "subset.subject=czwl", f"prompt={prompt}").predictions
    assert (row["status"], row["score"], row["cut_off"]) == (status, status == "ok", True)


def test_the_sub_questions_of_a_problem_are_one_cluster(exam):
    rows = exam.run("modality=text", "subset.subject=shxc").predictions
    assert [row["cluster"] for row in rows] == ["shxc_1", "shxc_1"]
