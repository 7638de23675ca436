import csv
import io
import shutil

import pytest
from made_runs import flip_run, model, multi_run, recorded

from seethink.analysis.grid import build_grids
from seethink.analysis.grid_formats import as_csv, as_latex, as_markdown, as_text
from seethink.analysis.settings import places
from seethink.core.errors import UserError
from seethink.runs.folder import Run


def right(count, of=100):
    return "L" * count + "R" * (of - count)


def test_captioners_are_rows_and_reasoners_are_columns(tmp_path):
    counts = {("c13", "x"): 90, ("c13", "y"): 88, ("c7", "x"): 60}
    runs = [
        flip_run(tmp_path, f"{row}{column}", right(count), captioner=model(row), reasoner=model(column))
        for (row, column), count in counts.items()
    ]

    (grid,) = build_grids(runs)

    assert (grid.title, grid.rows, grid.columns) == ("flip, n = 100", ("c7", "c13"), ("x", "y"))
    assert {place: (cell.score, cell.is_best, cell.ties_best) for place, cell in grid.cells.items()} == {
        ("c13", "x"): (90, True, True),
        ("c13", "y"): (88, False, True),
        ("c7", "x"): (60, False, False),
    }
    best = grid.cells["c13", "x"]
    assert (best.ci_low, best.ci_high, best.spread) == (runs[0].metrics["ci_low"], runs[0].metrics["ci_high"], None)
    assert as_text(grid).splitlines()[1:4] == [
        "given  x                   y",
        "c7     60.0 [50.2, 69.1]   -",
        "c13    90.0* [82.6, 94.5]  88.0= [80.2, 93.0]",
    ]


def test_a_cell_that_loses_alone_can_tie_once_many_are_tested(tmp_path):
    answers = {"best": right(90), "near": right(84), "other": right(89)[::-1], "another": right(44, 50) * 2}
    runs = [flip_run(tmp_path, name, own) for name, own in answers.items()]

    assert not build_grids(runs[:2])[0].cells["recorded", "near"].ties_best  # p = 0.031
    assert build_grids(runs)[0].cells["recorded", "near"].ties_best


def test_item_sets_never_mix_and_the_largest_comes_first(tmp_path):
    runs = [
        flip_run(tmp_path, "small", right(20, of=20)),
        flip_run(tmp_path, "large", right(70)),
        flip_run(tmp_path, "shifted", right(20, of=20), start=1),
        flip_run(tmp_path, "relabelled", right(20, of=20), labels="R" * 20),
    ]

    grids = build_grids(runs)

    assert [(grid.n, len(grid.runs)) for grid in grids] == [(100, 1), (20, 1), (20, 1), (20, 1)]
    assert len({grid.title for grid in grids}) == 4
    assert build_grids([]) == []


@pytest.mark.parametrize(
    "repeat",
    [
        lambda number: {"reasoner": model("x", seed=number)},
        lambda number: {"reasoner": model("x"), "captioner": model("c", attempt=number)},
        lambda number: {"reasoner": recorded("x"), "origin": {"run_id": str(number)}},
        lambda number: {"reasoner": recorded("x"), "origin": {"seed": str(number)}},
    ],
)
def test_repeats_give_their_mean_and_spread(tmp_path, repeat):
    runs = [flip_run(tmp_path, f"r{count}", right(count), **repeat(count)) for count in (60, 70, 80)]

    (grid,) = build_grids(runs)

    (cell,) = grid.cells.values()
    assert (len(cell.runs), cell.score, cell.spread) == (3, 70, 10)
    assert cell.ci_high - cell.ci_low > 17  # 100 items, not 300
    assert "70.0* +-10.0 (3 runs)" in as_text(grid)


@pytest.mark.parametrize(
    ("first", "second", "shown"),
    [
        ({}, {"reasoner": model("x", temperature=0.7)}, "x, temperature=0.7"),
        ({}, {"reasoner": model("y", temperature=0.7)}, "y, temperature=0.7"),
        ({}, {"reasoner": model("x", choice="other")}, "x, reasoner=other"),
        ({}, {"reasoner": model("x", model="larger")}, "x, model=larger"),
        ({}, {"prompt": {"choice": "cot", "reasoning": True}}, "recorded, prompt=cot"),
        ({}, {"prompt": {"choice": "direct", "seed": 1}}, "recorded, prompt.seed=1"),
        ({"origin": {"context_size": "0"}}, {"origin": {"context_size": "8"}}, "recorded, context_size=8"),
        ({}, {"origin": {"experiment": "history"}}, "recorded, experiment=history"),
        ({"origin": {"file": "a.csv"}}, {"origin": {"file": "b.csv"}}, "recorded, name=second"),
        ({"captioner": model("c")}, {"captioner": model("c"), "summariser": model("s")}, "c > s"),
        ({"wording": {"ask": "1"}}, {"wording": {"ask": "2"}}, "recorded, wording="),
        ({}, {}, "recorded, run=second"),
    ],
)
def test_any_other_difference_shows_in_a_label(tmp_path, first, second, shown):
    runs = [
        flip_run(tmp_path, name, right(count), **{"reasoner": model("x")} | config)
        for name, count, config in [("first", 50, first), ("second", 60, second)]
    ]

    (grid,) = build_grids(runs)

    assert [len(cell.runs) for cell in grid.cells.values()] == [1, 1]
    (place,) = [place for place, cell in grid.cells.items() if cell.score == 60]
    assert any(label.startswith(shown) for label in place), place


def test_a_copy_of_a_run_is_no_repeat(tmp_path):
    run = flip_run(tmp_path, "one", right(60))
    copy = Run(shutil.copytree(run.folder, tmp_path / "outputs/current"))

    (grid,) = build_grids([copy, run, run])

    assert [(cell.runs, cell.spread) for cell in grid.cells.values()] == [((run,), None)]


def test_runs_without_answers_have_cells_without_scores(tmp_path):
    (grid,) = build_grids([multi_run(tmp_path, name, [("p", "SA", None)], ["A"]) for name in "ab"])

    assert [(cell.score, cell.is_best, cell.ties_best) for cell in grid.cells.values()] == [(None, False, False)] * 2
    assert all("no score" in export(grid) for export in (as_text, as_markdown, as_latex))
    assert [row["score"] for row in csv.DictReader(io.StringIO(as_csv(grid)))] == ["", ""]


def test_labels_stay_text_in_every_format(tmp_path):
    config = {"captioner": recorded('=1+1,"中"'), "reasoner": recorded("<b>|a_b*\\x%&\x1b[2J\n")}
    (grid,) = build_grids([flip_run(tmp_path, "one", right(60), **config)])

    (row,) = csv.DictReader(io.StringIO(as_csv(grid)))
    assert (row["given"], row["score"]) == ('\'=1+1,"中"', "60.0")
    assert r"| \<b\>\|a_b\*\\x%\&\\x1b\[2J\\n |" in as_markdown(grid)
    assert r"\textless{}b\textgreater{}\textbar{}a\_b{*}\textbackslash{}x\%\&" in as_latex(grid)
    assert "\x1b" not in as_text(grid) and len(as_text(grid).splitlines()) == 4


def test_predictions_that_were_cut_short_are_refused(tmp_path):
    path = flip_run(tmp_path, "one", right(60)).folder / "predictions.jsonl"
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:60]))

    with pytest.raises(UserError, match="do not belong together"):
        build_grids([Run(path.parent)])


def test_how_calls_were_sent_splits_no_cell(tmp_path):
    sent = {"batch": True, "timeout": 5, "exact_logprobs": False}
    runs = [
        flip_run(tmp_path, "old", right(60), reasoner=model("x", seed=0)),
        flip_run(tmp_path, "new", right(70), reasoner=model("x", seed=1, **sent)),
    ]

    (grid,) = build_grids(runs)

    assert grid.columns == ("x",) and [len(cell.runs) for cell in grid.cells.values()] == [2]


def test_a_label_names_an_engine_or_a_prompt_and_not_what_follows_from_it():
    local = {
        "reasoner.label": "qwen",
        "reasoner.choice": "qwen",
        "reasoner._target_": "Local",
        "modality.choice": "text",
    }
    local |= {"prompt.choice": "direct", "prompt.decide": "generate", "reasoner.engine": None}
    served = {"reasoner.engine": "vllm", "reasoner._target_": "Engine", "reasoner.served_models": "Qwen/Qwen3"}

    assert [column for _, column in places([local, local | served])] == ["qwen", "qwen, engine=vllm"]
    weighed = local | {"prompt.choice": "choice", "prompt.decide": "choice"}
    assert [row for row, _ in places([local, weighed])] == ["text, prompt=direct", "text, prompt=choice"]
