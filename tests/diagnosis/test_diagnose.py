"""`seethink diagnose`, on models that read pixels and on the bundled benchmarks."""

import json
import re

import pytest
from planted import planted_loss, planted_model, write_questions

import seethink
from seethink.analysis.diagnosis import diagnose_runs
from seethink.core.workspace import Workspace
from seethink.runs.diagnoses import all_records, read_record

pytestmark = pytest.mark.slow
QUIZ = ("dataset=quiz", "subset.limit=8", "modality=image", "reasoner.text=A")


def diagnosed(lab, model, count=48, *overrides, helper=None, **table):
    questions = write_questions(lab.root / "squares", count, **table)
    return seethink.diagnose(*questions, "modality=image", *overrides, reasoner=model, helper=helper)


def test_planted_rates_are_found_within_five_points(lab):
    found = diagnosed(lab, planted_model(sees=0.6, thinks=0.8), 400)

    seeing, thinking = planted_loss(0.6, 0.8)
    assert found.loss.seeing == pytest.approx(seeing, abs=5) and found.loss.thinking == pytest.approx(thinking, abs=5)
    assert found.score + found.loss.seeing + found.loss.thinking == pytest.approx(100)
    assert found.picture_use == "uses" and not found.at_chance and not found.conditions["absent"].beats_chance
    assert len(found.items["seeing"].ids) > 2 * found.items["seeing"].chance > 0
    assert "is not shown to see more than it uses" in " ".join(found.sentences)


def test_each_category_and_item_gets_its_own_cause_whatever_else_is_run(lab):
    calls = []
    model = planted_model(sees=lambda number: number >= 24, thinks=lambda number: number < 80, calls=calls)

    found = diagnosed(lab, model, 96)

    first, second = found.categories["half"].values()
    assert first.seeing > 25 and first.thinking == 0 and abs(second.seeing) < 10 and second.thinking > 15
    assert {int(key[1:]) for key in found.items["thinking"].ids} <= set(range(80, 96))
    assert sum(int(key[1:]) < 24 for key in found.items["seeing"].ids) >= 12
    questions = ("dataset=table", f"dataset.source={lab.root / 'squares/questions.csv'}", "modality=image")
    seethink.run(*questions, reasoner=planted_model())
    calls.clear()
    assert seethink.diagnose(*questions, reasoner=model) == found and not calls


def test_a_model_that_ignores_pictures_is_called_that(lab):
    found = diagnosed(lab, planted_model(sees=0))

    assert found.picture_use == "ignores" and "It ignores the pictures" in " ".join(found.sentences)
    assert found.at_chance and found.loss.thinking == 0 and found.loss.seeing == found.loss.total


def test_a_coin_is_at_chance_and_gets_no_cause(lab):
    found = diagnosed(lab, planted_model(thinks=0))

    assert "at chance" in found.sentences[0] and "unassigned" in found.sentences[1] and not found.items
    assert all(loss.seeing is loss.thinking is None for loss in (found.loss, *found.categories["half"].values()))


def test_a_model_that_sees_more_than_it_uses_is_called_that_and_probes_agree(lab):
    model = planted_model(sees=lambda number: number >= 12, uses=lambda number: number >= 36)

    found = diagnosed(lab, model, probes=True)

    assert found.n == 48 and "so it sees more than it uses" in " ".join(found.sentences)
    numbers = {outcome: {int(key[1:]) for key in ids} for outcome, ids in found.probes.items()}
    assert set() < numbers["not_seen"] <= set(range(12)) and set() < numbers["not_used"] <= set(range(12, 36))
    assert not numbers["reasoning"] and not numbers["both"]


def test_a_helper_gives_bounds_where_there_are_no_descriptions(lab):
    model = planted_model(sees=lambda number: number >= 16, thinks=lambda number: number < 48)

    found = diagnosed(lab, model, 64, helper=planted_model(), described=None)

    assert found.loss.is_bound and "lower bounds" in found.sentences[1] and "reference" not in found.conditions
    assert found.loss.seeing == pytest.approx(19, abs=8) and found.loss.thinking == pytest.approx(19, abs=8)


def test_the_loss_is_split_on_the_items_that_have_descriptions(lab):
    found = diagnosed(lab, planted_model(sees=0.5), described=lambda number: number < 40)

    assert (found.n, found.loss.n, found.loss.thinking) == (48, 40, 0) and "on the 40 items" in found.sentences[1]


def test_the_command_counts_its_calls_first_and_leaves_a_record_and_a_figure(lab):
    printed = lab.seethink("diagnose", *QUIZ)

    announced = int(re.search(r"will make up to (\d+) calls", lab.err)[1])
    assert announced - 3 <= len(lab.calls()) <= announced and "unassigned" in printed
    (figure,) = lab.root.glob("outputs/exports/*.png")
    assert figure.read_bytes().startswith(b"\x89PNG")
    result = json.loads(lab.seethink("diagnose", *QUIZ, "--json"))
    assert result["loss"]["seeing"] is None and not lab.calls() and "will make no call" in lab.err
    lab.seethink("runs", "rename", result["conditions"]["pictures"]["run"], "mine")
    assert list(json.loads((lab.root / "outputs/scores.json").read_bytes())) == ["mine"]
    runs = read_record(*all_records(Workspace(lab.root)), Workspace(lab.root))
    assert diagnose_runs(runs).sentences == result["sentences"]
    assert {name: run.config["condition"] for name, run in runs.items()} == {name: name for name in runs} | {
        "pictures": None
    }


@pytest.mark.parametrize("cap", ["runtime.max_cost", "reasoner.max_cost"])
def test_one_cap_holds_over_all_the_runs(lab, cap):
    prices = ("reasoner.price_input=100000", "reasoner.price_output=0")  # 1 for each call

    with pytest.raises(SystemExit):
        lab.seethink("diagnose", *QUIZ, *prices, f"{cap}=12")

    assert 8 < len(lab.calls()) <= 13 and "costing at most" in lab.err and not all_records(Workspace(lab.root))


@pytest.mark.parametrize(
    "setting",
    [("dataset=sample", "subset.limit=3"), ("dataset=sample_exam", "captioner=file", "subset.covered=true")],
)
def test_a_captioner_with_a_reasoner_on_flip_and_multi(lab, setting):
    alone = seethink.diagnose(*setting)
    helped = seethink.diagnose(*setting, "helper.model=strong", helper="fake")

    assert list(alone.conditions) == ["pictures", "padded", "absent", "mismatched"]
    assert alone.loss.seeing is None and "cannot tell seeing from thinking" in alone.sentences[1]
    assert {own.n for own in helped.conditions.values()} == {alone.n} and len(helped.conditions) == 6
    assert {bool(call["pictures"]) for call in lab.calls() if call["model"] == "strong"} == {True, False}


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["modality=text"], "nothing looks at the pictures"),
        (["modality=caption", "captioner=reference"], "nothing looks at the pictures"),
        (["perturb=blank"], "makes its own controls"),
        (["--helper", "nobody"], "unknown helper 'nobody'"),
        (["--helper", "openai"], "helper.model"),
        (["helper.model=x"], "--helper PRESET"),
        (["--figure", "a.txt"], "figure's format"),
    ],
)
def test_what_cannot_be_diagnosed_is_refused_before_any_call(lab, arguments, said):
    assert said in lab.fails("diagnose", *QUIZ, *arguments) and not lab.calls()
