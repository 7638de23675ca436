import json
import shutil

import pytest
from made_runs import flip_run, multi_run, table_run

from seethink.analysis.grid import build_grids
from seethink.analysis.grid_formats import as_text


def compared(lab, *runs):
    return json.loads(lab.seethink("compare", *runs, "--json"))


def test_the_difference_is_second_minus_first(lab):
    flip_run(lab.root, "old", "L" + "R" * 9 + "L" * 10)
    flip_run(lab.root, "new", "-" + "L" * 19, prompt={"choice": "cot"})

    result, back = compared(lab, "old", "new"), compared(lab, "new", "outputs/runs/old")

    assert (result["n"], result["difference"], result["test"]) == (20, 40, "exact_mcnemar")
    assert result["p_value"] == back["p_value"] == pytest.approx(22 / 1024)
    assert (back["difference"], back["ci_low"], back["ci_high"]) == (-40, -result["ci_high"], -result["ci_low"])
    assert (len(result["gained"]), result["lost"]) == (9, ["f0000"])
    assert result["config"] == {
        "reasoner.label": {"first": "old", "second": "new"},
        "prompt.choice": {"first": "direct", "second": "cot"},
    }
    assert "second minus first: +40.0 points" in lab.seethink("compare", "old", "new")
    assert "lost 1 item: f0000" in lab.out
    assert lab.err.startswith("warning: new: 1 of 20 items (5.0%) have a reply with no readable answer")


def test_only_shared_items_count_and_a_warning_says_so(lab):
    flip_run(lab.root, "long", "RRRRLLLL")
    flip_run(lab.root, "late", "LLLLRR", start=4)

    result = compared(lab, "long", "late")

    assert (result["n"], result["difference"], result["p_value"]) == (4, 0, 1)
    assert (result["first"]["score"], result["first"]["left_out"], result["second"]["left_out"]) == (100, 4, 2)
    assert lab.err.startswith("warning: the item sets differ")


def test_a_gain_that_rests_on_one_author_is_no_evidence(lab):
    flip_run(lab.root, "old", "RLLLLLLLLL" * 10, authors=10)
    flip_run(lab.root, "new", "L" * 100, authors=10)

    result = compared(lab, "old", "new")

    assert (result["test"], result["p_value"]) == ("clustered_bootstrap", 1)


def test_multi_is_weighted_by_points_and_gives_the_same_bytes_twice(lab):
    questions = [("p", "MA", "ABC"), ("p", "SA", "A"), ("q", "SA", "B"), ("r", "other", "")]
    multi_run(lab.root, "old", questions, ["A", "A", "B", ""])
    multi_run(lab.root, "new", questions, ["ABC", "A", "C", ""])

    result = compared(lab, "old", "new")

    assert (result["difference"], result["test"], result["p_value"]) == (20, "clustered_bootstrap", 1)
    assert (result["gained"], result["lost"]) == (["p_0"], ["q_2"])
    assert compared(lab, "old", "new") == result


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ("plain", "relabelled", "different labels for 1 item (f0001)"),
        ("plain", "elsewhere", "shares no item"),
        ("plain", "exam", "Give runs of one benchmark"),
        ("exam", "exam", "has no score"),
        ("plain", "plian", "Nor is 'plian' a git revision"),
        ("plain", "", "is not a finished run"),
    ],
)
def test_runs_that_cannot_be_compared(lab, first, second, message):
    flip_run(lab.root, "plain", "LL")
    flip_run(lab.root, "relabelled", "LL", labels="LR")
    flip_run(lab.root, "elsewhere", "LL", start=2)
    multi_run(lab.root, "exam", [("p", "SA", None)], ["A"])

    assert message in lab.fails("compare", first, second)


@pytest.mark.slow
def test_revisions_are_read_from_git_and_from_dvcs_cache_or_remote(lab, tmp_path):
    def commit(*forced):
        lab.shell("git", "add", "-A")
        for path in forced:
            lab.shell("git", "add", "-f", path)
        lab.shell("git", "commit", "-m", "results")

    lab.params(set={"reasoner.text": "Solution: 1"})
    lab.shell("dvc", "repro")
    lab.run("name=ignored")
    kept = lab.run("name=kept", "reasoner.text='no idea'")
    commit(kept.path / "predictions.jsonl")
    shutil.rmtree(lab.root / "outputs/current")
    lab.run("name=later", "reasoner.text='Solution: 2'")
    shutil.rmtree(kept.path)
    commit()

    result = compared(lab, "HEAD~1", "later")
    assert (result["n"], len(result["gained"]), len(result["lost"])) == (12, 6, 6)
    assert result["config"]["reasoner.text"] == {"first": "Solution: 1", "second": "Solution: 2"}
    assert compared(lab, "HEAD~1:kept", "HEAD~1:current")["difference"] == 50
    assert "predictions.jsonl was not kept" in lab.fails("compare", "HEAD:ignored", "later")
    assert "no such run was committed" in lab.fails("compare", "HEAD~1:later", "later")
    assert "Nor is 'HEAD~9' a git revision" in lab.fails("compare", "HEAD~9", "later")

    shutil.move(lab.root / ".dvc/cache", tmp_path / "remote")
    assert "neither DVC's cache nor a remote" in lab.fails("compare", "HEAD~1", "later")
    lab.shell("dvc", "remote", "add", "--default", "added-later", tmp_path / "remote")
    assert compared(lab, "HEAD~1", "later") == result


def test_unrelated_tables_with_the_same_ids_and_labels_get_a_warning(lab):
    def table(name, text):
        dataset = {"choice": "table", "benchmark": "seethink.benchmarks.table", "fingerprint": name}
        return table_run(lab.root, name, [0, 1, 1], [0, 1, 0], 2, text=text, dataset=dataset)

    runs = [table("birds", "Which bird?"), table("resaved", "Which bird?"), table("cars", "Which car?")]

    assert not compared(lab, "birds", "resaved")["warnings"]
    assert "the questions differ" in compared(lab, "birds", "cars")["warnings"][0] and "3 of 3 items" in lab.err
    assert "the questions differ" in as_text(*build_grids(runs))
