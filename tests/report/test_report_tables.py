import csv
import dataclasses
import json
import random
import re
import shutil

import numpy as np
import pytest
from made_runs import flip_run
from report_page import ReportPage, answering, report
from report_runs import page_of, table_run

from seethink.reports import agreement
from seethink.runs.warnings import run_warnings


def test_the_grid_and_the_tables_give_the_runs_own_figures(lab):
    answering(lab, "Solution: 1", "left")
    answering(lab, "Solution: 2", "right")
    answering(lab, "no idea", "mute")

    page = report(lab)

    best = "50.0 ★ ⚠ 25.4–74.6"
    assert page.rows("grid") == [["fake", best, "0.0 † ⚠ 0.0–24.2 up to 100.0", best]]
    assert page.rows("runs") == [
        ["1 fake × left", "50.0 25.4–74.6", "", "12 ok"],
        ["2 fake × right", "50.0 25.4–74.6", "", "12 ok"],
        ["3 fake × mute", "0.0 0.0–24.2 up to 100.0", "", "12 unparsed; 12 undecided"],
    ]
    assert page.rows("breakdown")[0][1:] == ["50.0 23.7–76.3", "50.0 9.5–90.5", "100.0 61.0–100.0", "0.0 0.0–39.0"]
    assert [row[1] for row in page.rows("position-bias")] == ["100.0", "0.0", "no answers"]
    assert "Left is the true answer to 50.0%" in page.texts("p", "bias")[0]
    assert [row[1:] for row in page.rows("matrix")] == [["1.00", "-1.00", "–"], ["-1.00", "1.00", "–"], ["–"] * 3]
    assert page.texts("div", "histogram") == ["0 0 12 1 0 2 0 3"]
    (references,) = page.texts("p", "references")
    assert all(words in references for words in ("target 71.0", "human 95.3", "Plesner", "arXiv:2504.12256"))


def test_correlation_is_that_of_the_shares_of_points(lab):
    runs = [answering(lab, text, text, "dataset=sample_exam", "modality=text") for text in ("A", "B")]
    shares = [[row["score"] / row["total"] for row in run.predictions if row["total"]] for run in runs]

    page = report(lab)

    assert page.rows("matrix")[0][2] == f"{np.corrcoef(shares)[0, 1]:.2f}"
    assert "human expert on Elite 73.1 human expert 86.1" in page.texts("p", "references")[0]
    assert "Position bias" not in page.texts("h3")
    assert any(heading.startswith("read carefully") for heading in page.texts("th"))


def test_caption_lengths_count_words_and_chinese_characters_once_for_each_source(lab):
    lab.run("captioner.text='a well-fed cat, 一只猫'", "captioner.label=mixed")
    answering(lab, "Solution: 1", "left", "captioner.text='a well-fed cat, 一只猫'", "captioner.label=mixed")
    lab.run()

    rows = {row[0]: row[1:] for row in report(lab).rows("lengths")}

    assert rows["mixed"][:4] == ["caption", "48", "0", "6 6–6"]
    assert rows["fake"][:4] == ["caption", "48", "0", "2 2–2"]
    assert len(rows["mixed"][-1].split(", ")) == 2


def test_cost_tells_all_replies_from_those_that_the_run_paid_for(lab):
    run = lab.run()
    spent = {"computed": 2, "cached": 10, "seconds": 1.5, "tokens": 24, "cost": 0.25}
    usage = {"caption": spent, "ocr": spent | {"computed": 0, "cached": 0}, "reason": spent}
    (run.path / "usage.json").write_text(json.dumps(usage))
    assert report(lab).rows("costs")[0][1:] == ["12 caption, 12 reason", "–", "–", "4", "3.0", "48", "0.5000"]

    totals = {"total_tokens": 1440, "total_cost": 1.5}
    (run.path / "usage.json").write_text(json.dumps({stage: used | totals for stage, used in usage.items()}))
    assert report(lab).rows("costs")[0][2:4] == ["2,880", "3.0000"]


def test_a_run_with_an_unpriced_model_is_left_out_of_the_cost_plot_and_named(lab):
    prices = [f"{role}.price_{kind}=1000" for role in ("captioner", "reasoner") for kind in ("input", "output")]
    lab.run("subset=test", *prices, "name=priced")
    lab.run("subset=test", *prices, "reasoner.text=2", "reasoner.price_input=0", "reasoner.price_output=0", "name=free")
    lab.run("subset=test", *prices[:2], "reasoner.text=1", "name=unpriced")

    page = report(lab)

    assert sorted(re.findall(r'--aside:[^"]*" title="(\w+):', page.source)) == ["free", "priced"]
    assert "Left out, with no known cost: unpriced." in page.texts("figcaption")[0]
    assert [row[0].split()[1] for row in page.rows("costs") if row[3] == "–"] == ["unpriced"]


def test_imports_and_own_tables_go_by_their_files_and_folders(lab):
    for table in ("animals", "plants"):
        lab.write(f"{table}.csv", f"id,question,answer\n1,Which of the {table}?,{table}\n")
    for table, folder in (("animals", "small"), ("animals", "large"), ("plants", "other")):
        path = lab.write_json(f"{folder}/prediction.json", [{"id": "1", "prediction": folder}])
        lab.seethink("import", path, "dataset=table", f"dataset.source={table}.csv")

    page = report(lab)

    assert page.texts("h2")[1:3] == ["animals, n = 1 2 runs", "plants, n = 1 1 run"]
    assert [row[0].split()[-1] for row in page.rows("runs")] == ["large", "small", "other"]
    assert "sha256" not in page.texts("main")[0]


def test_no_figure_is_minus_zero_and_no_breakdown_has_one_value(tmp_path):
    flip_run(tmp_path, "one", "L" * 121 + "R" * 120)
    flip_run(tmp_path, "other", "L" * 60 + "R" * 61 + "L" * 60 + "R" * 60)  # they correlate at -0.004

    page = page_of(tmp_path)

    assert page.rows("matrix")[0][1:] == ["1.00", "0.00"] and "Breakdowns" not in page.texts("h3")


@pytest.mark.slow
def test_a_warning_gives_no_best_case_that_looks_like_the_score(tmp_path):
    run = flip_run(tmp_path, "run", "LR" * 1500)
    results = list(run.results.values())
    results[1] = dataclasses.replace(results[1], status="missing")

    assert "the rest count as wrong; import" in run_warnings(run.config, results, ())["partial"]


@pytest.mark.slow
def test_the_page_grows_no_faster_than_the_number_of_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(agreement, "_LARGEST_MATRIX", 15)
    runs = [flip_run(tmp_path, f"r{at}", random.Random(at).choices("LR", k=12), authors=6) for at in range(45)]

    small, middle, large = (len(page_of(tmp_path, *runs[:count]).source) for count in (15, 30, 45))

    assert large - middle < 1.1 * (middle - small)
    assert (
        "The table has the best 15 of the 45 runs." in ReportPage(tmp_path / "report.html").texts("p", "correlation")[0]
    )


def test_repeats_share_a_cell_and_keep_their_own_rows(lab):
    answering(lab, "Solution: 1", "left", "reasoner.seed=1")
    answering(lab, "Solution: 1", "left", "reasoner.seed=2")

    page = report(lab)

    assert page.rows("grid") == [["fake", "50.0 ★ ⚠ 25.4–74.6 ±0.0, 2 runs: 50.0 50.0"]]
    assert [row[0] for row in page.rows("runs")] == ["1 fake × left, repeat 1", "2 fake × left, repeat 2"]


def test_other_items_get_a_section_and_a_grid_of_their_own(lab):
    whole = lab.run()
    shutil.copytree(whole.path, lab.root / "outputs/current")
    lab.run("subset=test")
    lab.run("dataset=sample_exam", "modality=text")

    page = report(lab, "-o", "outputs/exports/report.html", "-o", "grid.csv", "-o", "grid.md", "-o", "grid.tex")

    titles = ["sample_exam, n = 14", "sample, n = 12", "sample test, n = 2"]
    assert page.texts("h2") == ["Leaderboard 3 benchmarks", *(f"{title} 1 run" for title in titles), "Item browser"]
    assert page.texts("p", "absent-parts") == ["These runs record no captions."]
    with (lab.root / "grid.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [row["items"] for row in rows] == titles
    assert float(rows[1]["score"]) == whole.metrics["score"]
    assert (lab.root / "grid.md").read_text().count("| given |") == 3
    assert (lab.root / "grid.tex").read_text().count(r"\begin{tabular}") == 3


def test_a_named_benchmark_s_paper_is_credited(tmp_path):
    dataset = {"choice": "riddles", "benchmark": "seethink.benchmarks.table", "paper": "Doe, “Riddles”, 2024"}
    table_run(tmp_path, "run", bool, count=2, dataset=dataset)
    assert page_of(tmp_path).texts("p", "credit") == ["Questions from Doe, “Riddles”, 2024."]


def test_items_without_public_answers_have_no_score(lab):
    source = shutil.copytree(lab.root / "data/sample_exam", lab.root / "data/blind")
    problems = json.loads((source / "problem_sample.json").read_bytes())
    for problem in problems.values():
        del problem["problem_answer_list"], problem["problem_analysis_list"]
    lab.write_json("data/blind/problem_sample.json", problems)
    for text in ("A", "B"):
        answering(lab, text, text, "dataset=sample_exam", "dataset.source=data/blind", "modality=text")

    page = report(lab)

    assert page.texts("h3") == ["Runs", "Cost"]
    assert "no public answers" in page.texts("p", "note")[0]


def test_a_clone_without_the_rows_of_a_run_reports_the_others(lab):
    lab.run()
    bare = lab.run("subset=test", "name=bare")
    (bare.path / "predictions.jsonl").unlink()

    assert len(report(lab).data["sets"]) == 1
    assert "left out" in lab.err and "bare" in lab.err
    assert "predictions.jsonl is missing" in lab.fails("report", "bare")


def test_a_run_whose_files_disagree_is_refused_and_the_old_report_stays(lab):
    items = lab.run().path / "items.jsonl"
    before = report(lab)
    items.write_bytes(b"".join(items.read_bytes().splitlines(keepends=True)[1:]))

    assert "do not belong together" in lab.fails("report", items.parent)
    assert "has no finished run" in lab.fails("report") and "do not belong together" in lab.err
    assert before.path.read_text(encoding="utf-8") == before.source


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "has no finished run"),
        (["nothing"], "'nothing' is not a finished run"),
        (["-o", "report.docx"], "Give a file that ends in .html, .md, .csv, .tex, .pdf, .svg, .png"),
        (["--picture-budget=-1"], "0 or more"),
        (["--picture-budget=nan"], "0 or more"),
    ],
)
def test_bad_input_is_one_line(lab, arguments, message):
    assert message in lab.fails("report", *arguments)
