import csv
import gzip
import json
from functools import partial

import numpy as np
import pytest
from lab import RunFolder, read_lines
from made_runs import flip_run, multi_run, recorded

from seethink.analysis.ensemble_inputs import read_inputs
from seethink.analysis.ensembles import METHODS, ensemble_answers, figures, rotating_plan
from seethink.analysis.grid import build_grids
from seethink.runs.folder import Run
from seethink.runs.integrity import folder_digests

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def small_forests(request, monkeypatch):
    """Only the comparison with the paper needs scikit-learn's hundred trees."""
    if "reference" not in request.fixturenames:
        from sklearn.ensemble import RandomForestClassifier

        monkeypatch.setattr("sklearn.ensemble.RandomForestClassifier", partial(RandomForestClassifier, 10))


def ensemble(lab, *arguments):
    return json.loads(lab.seethink("ensemble", *arguments, "--json"))


def scores(result):
    return {method: figures["score"] for method, figures in result["methods"].items()}


def sides(numbers):
    return "".join("LR"[number] for number in numbers)


def members(root, skills, items, **options):
    """Each is right with its own chance."""
    generator = np.random.default_rng(0)
    labels = generator.integers(0, 2, items)
    answers = [np.where(generator.random(items) < skill, labels, 1 - labels) for skill in skills]
    return [flip_run(root, f"m{n}", sides(each), sides(labels), **options).folder for n, each in enumerate(answers)]


def test_random_members_give_chance_unless_picked_on_the_scored_items(lab):
    runs = members(lab.root, [0.5] * 18, 800)

    honest = scores(ensemble(lab, *runs))
    optimistic = ensemble(lab, *runs, "--optimistic", "--method", "best_subset_5", "--method", METHODS[-1])

    assert honest == pytest.approx(dict.fromkeys(METHODS, 50), abs=4)
    assert optimistic["evaluation"] == "optimistic"
    assert all(score > honest[method] + 2 for method, score in scores(optimistic).items())
    assert "OPTIMISTIC" in lab.seethink("ensemble", *runs[:3], "--optimistic", "--method", "best_subset_3")


def test_learning_turns_a_member_that_is_always_wrong_to_use(lab):
    result = ensemble(lab, *members(lab.root, [0, 0.5, 0.5], 60))

    assert scores(result)["logistic_regression"] == 100 and scores(result)["majority_vote"] < 50
    assert result["skipped"] == {"best_subset_5": "it needs 5 members", METHODS[-1]: "it needs 16 members"}


def test_no_answer_depends_on_the_labels_of_its_own_fold(tmp_path):
    runs = [Run(folder) for folder in members(tmp_path, [0.6] * 16, 100, authors=25)]
    inputs = read_inputs(runs)
    plan = rotating_plan(inputs, optimistic=False, seed=0, strict_majority=False)
    plan.rounds[:] = [plan.rounds[0][:1]]
    (fold,) = plan.folds
    labels = sides(np.where(fold.apply, 1 - inputs.labels, inputs.labels))
    relabelled = read_inputs(
        [flip_run(tmp_path, f"x{n}", sides(each), labels, authors=25) for n, each in enumerate(inputs.answers)]
    )

    authors = np.array([example.item.cluster for example in inputs.examples])
    assert set(authors[fold.fit]).isdisjoint(authors[fold.apply])
    for method in METHODS:
        assert (ensemble_answers(method, inputs, plan) == ensemble_answers(method, relabelled, plan)).all(), method


def test_the_members_marks_are_never_read(lab):
    runs = members(lab.root, [0.6] * 4, 60)
    arguments = [*runs, "--method", "best_subset_3", "--method", "logistic_regression"]
    before = ensemble(lab, *arguments)
    for run in runs:
        rows = (json.dumps(row | {"score": 1}) + "\n" for row in read_lines(run / "predictions.jsonl"))
        (run / "predictions.jsonl").write_text("".join(rows))
        folder = RunFolder(run)
        lab.write_yaml(run / "config.yaml", folder.config | {"digests": folder_digests(run, folder.metrics)})

    assert ensemble(lab, *arguments) == before


def test_members_that_never_answer_earn_nothing(lab):
    runs = [flip_run(lab.root, name, "-" * 10).folder for name in "abc"]

    assert set(scores(ensemble(lab, *runs)).values()) == {0}


def test_a_tie_goes_to_the_earliest_run_unless_the_majority_is_strict(lab):
    flip_run(lab.root, "a", "LLL-")
    flip_run(lab.root, "b", "LRRL")
    orders = [("a", "b"), ("b", "a"), ("a", "b", "--strict-majority")]

    found = [scores(ensemble(lab, *order, "--method", "majority_vote")) for order in orders]

    assert found == [{"majority_vote": score} for score in (100, 50, 25)]


def test_fit_on_one_split_and_save_the_answers_on_another(lab):
    for split, start, labels in [("train", 0, "LR" * 10), ("test", 20, "RRL" * 2)]:
        contrary = labels.translate(str.maketrans("LR", "RL"))
        for name, answers in [("contrary", contrary), ("left", "L" * len(labels))]:
            flip_run(lab.root, f"{name}-{split}", answers, labels, start, split, reasoner=recorded(name))
    runs = ["contrary-train", "left-test", "left-train", "contrary-test"]
    lab.write("train.txt", "".join(f"/flip/f{number:04}\n" for number in range(20)))

    result = ensemble(lab, *runs, "--fit", "train", "--save", "logistic_regression")

    assert (result["evaluation"], result["n_fit"], result["n"], len(result["members"])) == ("held_out", 20, 6, 2)
    saved = RunFolder(lab.root / result["saved"])
    assert (saved.ids, saved.metrics["score"]) == ([f"f{number:04}" for number in range(20, 26)], 100)
    assert saved.config["reasoner"] == {"choice": "ensemble", "label": "logistic_regression", "supervised": True}
    assert saved.config["origin"]["members"] == ["contrary-train + contrary-test", "left-test + left-train"]
    assert saved.items == RunFolder(lab.root / "outputs/runs/left-test").items
    assert ensemble(lab, *runs, "--fit", "train.txt", "--apply", "test", "--save", "logistic_regression") == result
    assert json.loads(lab.seethink("compare", "contrary-test", saved.path, "--json"))["difference"] == 100
    zero_shot, supervised = build_grids([Run(saved.path), Run(lab.root / "outputs/runs/left-test")])
    assert (list(supervised.cells), len(zero_shot.cells)) == ([("ensemble", "logistic_regression")], 1)
    assert supervised.title.endswith("supervised")


def test_a_saved_forest_holds_out_of_fold_answers_and_is_no_member_later(lab):
    runs = members(lab.root, [0.5] * 12, 100)

    lab.seethink("ensemble", *runs, "--method", "random_forest", "--save", "random_forest", "--name", "forest")

    (saved,) = lab.folders()
    assert saved.metrics["n"] == 100 and saved.metrics["score"] < 65  # it gets its own training items right
    assert len(ensemble(lab, *runs, "forest", runs[0], "--method", "majority_vote")["members"]) == 12
    assert "forest is left out" in lab.err and "m0 was given twice" in lab.err
    assert "holds a different experiment" in lab.fails("ensemble", *runs, "--save", "majority_vote", "--name", "forest")


def test_real_runs_can_be_members(lab):
    lab.seethink("run", "-m", "reasoner.text='Solution: 1','Solution: 2','Solution: PARITY'")
    runs = lab.folders()

    result = ensemble(lab, *(run.path for run in runs), "--method", "best_subset_3", "--save", "majority_vote")

    assert RunFolder(lab.root / result["saved"]).metrics == runs[2].metrics


@pytest.mark.parametrize("has_answers", [True, False])
def test_multis_choice_questions_are_voted_on(lab, has_answers):
    labels = [("p", "SA", "B"), ("q", "MA", "ACD"), ("r", "SA", "A"), ("s", "FB", "7")]
    questions = [(problem, kind, label if has_answers else None) for problem, kind, label in labels]
    replies = [["A", "C, A", "", "7"], ["B", "B", "", "7"], ["B. 氧气", "AC", "", "7"]]
    runs = [multi_run(lab.root, f"m{n}", questions, each).folder for n, each in enumerate(replies)]

    result = ensemble(lab, *runs, "--save", "majority_vote")

    assert "3 of the 4 items" in lab.err
    saved = RunFolder(lab.root / result["saved"])
    assert [(row["answer"], row["status"]) for row in saved.predictions] == [
        ("B", "ok"),
        ("AC", "ok"),
        (None, "unparsed"),
    ]
    assert scores(result) == ({"majority_vote": 60, "best_subset_3": 60} if has_answers else {"majority_vote": None})
    assert saved.metrics["score"] == scores(result)["majority_vote"]
    assert "submission in" in lab.seethink("export", saved.path)
    assert "not run: random_forest" in lab.seethink("ensemble", *runs)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a", "two or more members"),
        ("a b far", "far shares no item"),
        ("a relabelled", "different labels"),
        ("a b --method vote", "unknown method"),
        ("a b --save best_subset_3", "it needs 3 members"),
        ("a b --optimistic --save majority_vote", "cannot go with"),
        ("a b --fit train", "neither a file of ids nor a split of these items (validation)"),
        ("a b --fit validation", "takes all 4 shared items"),
        ("a b --fit validation --apply ids.txt", "share 1 items"),
        ("a b --save majority_vote --name ../up", "cannot name a folder"),
        ("a b --seed -1", "--seed"),
    ],
)
def test_bad_input(lab, arguments, message):
    for name, options in {"a": {}, "b": {}, "far": {"start": 9}, "relabelled": {"labels": "RRRR"}}.items():
        flip_run(lab.root, name, "LLRR", **options)
    lab.write("ids.txt", "f0001")

    assert message in lab.fails("ensemble", *arguments.split())


def test_the_papers_33_members_match_the_reference(lab, reference):
    expected = json.loads((reference / "flip/expected.json").read_bytes())["ensembles"]
    run_ids = [str(run_id) for group in expected["members"].values() for run_id in group]
    answers = {run_id: {} for run_id in run_ids}
    with gzip.open(reference / "flip/predictions.csv.gz", "rt") as file:
        for row in csv.DictReader([next(file), *(line for line in file if line.partition(",")[0] in answers)]):
            answers[row["run_id"]][row["flip_id"]] = (row["guess"][:1] or "-", row["label"][0])
    flips = sorted(answers[run_ids[0]])
    runs = [flip_run(lab.root, name, *zip(*map(own.get, flips), strict=True)).folder for name, own in answers.items()]
    table = {row["method"]: row for row in expected["table_14"] if row["group"] == "all"}

    inputs = read_inputs([Run(folder) for folder in runs])

    def scored(methods, like_the_paper):
        plan = rotating_plan(inputs, optimistic=like_the_paper, seed=0, strict_majority=like_the_paper)
        return {method: figures(ensemble_answers(method, inputs, plan), inputs, plan)["score"] for method in methods}

    found, papers_way = scored(METHODS, False), scored(METHODS[:3], True)

    wanted = {method: row["cross_validated"] or row["recomputed"] for method, row in table.items()}
    assert found == pytest.approx(wanted, abs=1.5)
    assert papers_way == pytest.approx({each: table[each]["recomputed"] for each in METHODS[:3]}, abs=0.01)
