import csv
import io
import json
import math

import pytest
from made_runs import grouped_run, model, multi_run

import seethink
from seethink.analysis.grid import build_grids
from seethink.analysis.leaderboard import build_leaderboard
from seethink.core.errors import UserError

MME = {"aggregate": "mme", "categories": "task"}


def right(count, of=40):
    return [1] * count + [0] * (of - count)


@pytest.fixture
def make(tmp_path):
    """Writes a run of a model on the table `benchmark`.csv. All tables have the same ids and labels."""
    folders = iter(range(1000))

    def made(reasoner, benchmark, marks, config=None, **options):
        config = {"reasoner": model(reasoner) if isinstance(reasoner, str) else reasoner} | (config or {})
        options = {"source": f"data/{benchmark}.csv", "text": f"Of {benchmark}?"} | options
        return grouped_run(tmp_path, f"run{next(folders)}", marks, config=config, **options)

    return made


def scores(board):
    return {place: cell.score for place, cell in board.cells.items()}


def test_models_go_down_benchmarks_across_and_the_mean_is_in_percent(make):
    counts = {"weak": (8, 20), "strong": (36, 40), "close": (35, 38)}
    runs = [make(name, "birds", right(own[0])) for name, own in counts.items()]
    runs += [make(name, "cars", right(own[1]), **MME) for name, own in counts.items()] + [
        make("new", "birds", right(30))
    ]

    board = build_leaderboard(runs)

    assert (board.rows, board.columns) == (("strong", "close", "weak", "new"), ("birds", "cars", "mean"))
    assert [scores(board)["strong", column] for column in board.columns] == [90, 400, 95]
    assert ("new", "mean") not in board.cells and "out of 400" in str(board)
    means = [board.cells[row, "mean"] for row in board.rows[:3]]
    assert [(cell.is_best, cell.ties_best) for cell in means] == [(True, True), (False, True), (False, False)]
    below = math.hypot(90 - runs[1].metrics["ci_low"], 100 - runs[4].metrics["ci_low"] / 4) / 2
    assert means[0].ci_low == pytest.approx(95 - below) and 95 < means[0].ci_high < 100


def test_controls_trials_and_unscored_runs_are_left_out_with_a_note(make, tmp_path):
    runs = [
        make("x", "birds", right(10)),
        make("x", "birds", right(40), {"perturb": {"choice": "blank", "effect": "blank"}}),
        make("y", "birds", right(40), {"condition": "probes"}),
        make("x", "birds", right(40), {"subset": {"choice": "all", "limit": 8}}, keep=8),
        multi_run(tmp_path, "exam", [("p", "SA", None)], ["A"]),
    ]

    board = build_leaderboard(runs)

    assert scores(board) == {("x", "birds"): 25, ("x", "mean"): 25}
    assert [line.rpartition(": ")[2] for line in board.left_out] == ["run1, run2", "exam", "run3"]
    with pytest.raises(UserError, match="they are controls"):
        build_leaderboard(runs[1:3])


def test_repeats_and_each_benchmarks_own_limit_and_prompt_stay_in_one_row(make):
    runs = [make(model("x", seed=count, max_new_tokens=64), "birds", right(count)) for count in (10, 20, 30)]
    runs.append(make(model("x", max_new_tokens=900), "cars", right(40), {"prompt": {"choice": "cot"}}))

    board = build_leaderboard(runs)

    assert scores(board) == {("x", "birds"): 50, ("x", "cars"): 100, ("x", "mean"): 75}
    assert board.cells["x", "birds"].spread == 25


@pytest.mark.parametrize(
    ("config", "benchmarks", "label"),
    [
        ({"prompt": {"choice": "cot"}}, ["birds"], "x (prompt=cot)"),
        ({"reasoner": model("x", model="larger")}, ["birds", "cars"], "x, model=larger"),
        ({"reasoner": model("x", quantisation="4bit")}, ["other"], "x, quantisation=4bit"),
        ({"captioner": model("c")}, ["birds"], "x (c)"),
    ],
)
def test_another_setting_is_another_row(make, config, benchmarks, label):
    plain = [make(model("x", quantisation=None), name, right(10)) for name in ("birds", "cars")]

    board = build_leaderboard(plain + [make("x", name, right(20), config) for name in benchmarks])

    assert len(board.rows) == 2 and {board.cells[label, name].score for name in benchmarks} == {50}
    assert {score for (row, _), score in scores(board).items() if row != label} == {25}


def test_imports_named_after_their_benchmark_or_its_file_share_a_row(make):
    def imported(label, benchmark, file=None, **options):
        origin = {"file": file or f"{label}.csv", "sha256": label}
        return make({"choice": "recorded", "label": label}, benchmark, right(20), {"origin": origin}, **options)

    runs = [imported("birds.gpt", "birds"), imported("gpt_Cars", "cars"), imported("dogs-gpt", "dogs", "answers.json")]
    runs.append(imported("pope_adv.gpt", "pope_adv.questions", name="POPE"))

    assert build_leaderboard(runs).rows == ("gpt",)


def test_tables_go_by_their_names_and_namesakes_are_told_apart(make):
    runs = [
        make("x", "birds", right(10), source="data/mine.v2.jsonl.gz"),
        make("y", "birds", right(20), source="saved again.xlsx"),
        make("x", "cars", right(10), name="Cars 2"),
        make("x", "one", right(10), source="one/test.csv"),
        make("x", "two", right(10), source="two/test.csv"),
        make("x", "mean", right(10)),
    ]

    titles = ("Cars 2", "mean (benchmark)", "mine.v2 / saved again", "test (one)", "test (two)", "mean")
    assert build_leaderboard(runs).columns == titles
    assert build_grids(runs[:1])[0].title == "mine.v2, n = 40"


def test_two_files_under_one_preset_are_two_benchmarks(make):
    def pope(file, count):
        dataset = {"choice": "pope", "benchmark": "seethink.benchmarks.table", "source": [file], "fingerprint": file}
        return make("x", file, right(10, of=count), {"dataset": dataset})

    board = build_leaderboard([pope("random.json", 40), pope("popular.json", 20)])

    assert board.columns == ("pope (popular.json)", "pope (random.json)", "mean") and not board.left_out


def test_the_command_and_the_function_write_every_format(lab):
    for folder, source, count in [("a", "=b&%.csv", 10), ("b", "cars.csv", 30)]:
        grouped_run(lab.root, folder, right(count), config={"reasoner": model("+m_1|")}, source=source, text=source)

    printed = lab.seethink("leaderboard", "-o", "t.md", "-o", "t.tex", "-o", "t.csv")
    board = seethink.leaderboard()

    assert printed == f"{board}\n" and board.table.loc[0, ["model", "cars", "mean"]].tolist() == ["+m_1|", 75, 50]
    markdown, latex = (" ".join((lab.root / name).read_text().split()) for name in ("t.md", "t.tex"))
    assert r"| +m_1\| | **25.0** [" in markdown
    assert r"+m\_1\textbar{} & \textbf{25.0}" in latex and latex.count(r"=b\&\%") == 2
    (row,) = csv.DictReader(io.StringIO((lab.root / "t.csv").read_text()))
    assert (row["model"], row["'=b&%"], row["mean"]) == ("'+m_1|", "25.0", "50.0")
    assert json.loads(lab.seethink("leaderboard", "b", "--json"))["models"]["+m_1|"]["cars"]["runs"] == ["b"]
    assert "75.0*" in board._repr_html_() and "cannot tell what to write" in lab.fails("leaderboard", "-o", "t.pdf")
