import dataclasses
import json
import shlex

import numpy as np
import pytest
from made_runs import model, table_run

from seethink.analysis.explanation import explain_grid
from seethink.analysis.grid import build_grids
from seethink.stats.variance import TwoWay

N = 240
BLIND = {"modality": {"choice": "text"}, "captioner": None}


class Planter:
    """Makes runs that know the items of a mask, and guess on the rest."""

    def __init__(self, root, options=4):
        self.root, self.options, self.generator = root, options, np.random.default_rng(0)
        self.labels, self.runs = self.generator.integers(options, size=N), []

    def some(self, share):
        return self.generator.random(N) < share

    def run(self, captioner, reasoner, /, knows, truth=None, **config):
        guesses = self.generator.integers(self.options, size=N)
        answers = np.where(knows, self.labels if truth is None else truth, guesses)
        roles = {"modality": {"choice": "caption", "captions": True}, "captioner": model(captioner)}
        config = roles | {"reasoner": model(reasoner)} | config
        self.runs.append(table_run(self.root, f"run{len(self.runs)}", answers, self.labels, self.options, **config))

    def grid(self, seen, thought, skip=()):
        for captioner, sees in seen.items():
            for reasoner, thinks in thought.items():
                if (captioner, reasoner) not in skip:
                    self.run(captioner, reasoner, sees & thinks)

    def explain(self, reasoner=None):
        (grid,) = build_grids(self.runs)
        return explain_grid(grid, reasoner)


@pytest.fixture
def planter(tmp_path):
    return Planter(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(("stage", "options"), [("captioner", 2), ("reasoner", 4)])
def test_a_planted_stage_gets_the_variance(tmp_path, options, stage):
    planter = Planter(tmp_path, options)
    graded = {"good": planter.some(1), "fair": planter.some(0.8), "poor": planter.some(0.2)}
    equal = {"a": planter.some(1), "b": planter.some(1)}
    planter.grid(*((graded, equal) if stage == "captioner" else (equal, graded)))

    explanation = planter.explain()

    variance = explanation.variance
    assert getattr(variance, stage) > 95 and variance.leader == stage and variance.best[stage].name == "good"
    assert variance.captioner + variance.reasoner + variance.interaction == pytest.approx(100)
    assert explanation.sentences[0].startswith(f"The {stage} matters most")
    assert "seethink diagnose" in explanation.sentences[-1]


def test_a_planted_interaction_is_neither_stage(planter):
    for captioner, reasoner in ("ax", "ay", "bx", "by"):
        planter.run(captioner, reasoner, planter.some(0.9 if captioner + reasoner in ("ax", "by") else 0.2))

    variance = planter.explain().variance

    assert variance.leader == "interaction" and variance.interaction > 95
    assert variance.intervals["captioner"][0] == 0 and variance.best["captioner"].ci_low < 0


@pytest.mark.slow
@pytest.mark.parametrize("options", [2, 4])
def test_pure_noise_explains_nothing(tmp_path, options):
    planter = Planter(tmp_path, options)
    planter.grid(dict.fromkeys("abc", planter.some(0)), dict.fromkeys("xyz", planter.some(0)))
    planter.run("none", "x", planter.some(0), **BLIND)

    explanation = planter.explain()

    assert explanation.variance.leader is None and set(explanation.variance.intervals.values()) == {(0, 100)}
    assert all(choice.ci_low < 0 for choice in explanation.variance.best.values())
    assert explanation.solved_blind.may_be_chance and not explanation.suspect_labels.ids
    assert "too small to tell" in str(explanation) and explanation.solved_blind.chance == N / options


@pytest.mark.slow
def test_missing_cells_and_repeats_leave_the_shares_standing(planter):
    for seed in range(3):
        planter.run("good", "a", planter.some(0.9), reasoner=model("a", seed=seed))
    for captioner, share, reasoners in (("good", 0.9, "b"), ("fair", 0.5, "abc"), ("poor", 0.1, "bc")):
        for reasoner in reasoners:
            planter.run(captioner, reasoner, planter.some(share))
    planter.run("apart", "alone", planter.some(0.5))

    explanation = planter.explain()

    variance = explanation.variance
    assert variance.captioner > 90 and variance.missing == [("good", "c"), ("poor", "a")]
    assert variance.unlinked == ["run9"] and "run9" in explanation.warnings[0]
    assert len(next(ladder for ladder in explanation.ladders if ladder.reasoner == "a").measured[0].runs) == 3


def test_a_control_is_no_captioner(planter):
    planter.grid({"a": planter.some(0.9), "b": planter.some(0.8)}, dict.fromkeys("xy", planter.some(1)))
    alone = planter.explain().variance
    planter.run("a", "x", planter.some(0), perturb={"choice": "blank", "effect": "blank"})
    planter.run("c", "x", planter.some(0), condition="own")

    assert planter.explain().variance == alone


def test_another_prompt_is_thinking_not_seeing(planter):
    for captioner in "ab":
        planter.run(captioner, "x", planter.some(0.3))
        planter.run(captioner, "x", planter.some(0.9), prompt={"choice": "cot", "reasoning": True})

    variance = planter.explain().variance

    assert variance.leader == "reasoner" and variance.best["reasoner"].name == "x, prompt=cot"


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (["ax"], "1 captioner and 1 reasoner"),
        (["ax", "bx"], "2 captioners and 1 reasoner"),
        (["ax", "bx", "ay"], "another cell, such as y on b"),
        (["ax", "bx", "ay", "by"], "all the same"),
    ],
)
def test_a_grid_that_is_too_small_says_so(planter, cells, reason):
    for captioner, reasoner in cells:
        planter.run(captioner, reasoner, planter.some(1))

    explanation = planter.explain()

    assert explanation.variance.captioner is None and reason in explanation.sentences[0]
    assert json.dumps(dataclasses.asdict(explanation), allow_nan=False)


def test_the_ladder_gives_each_steps_paired_gain(planter):
    ease = planter.generator.random(N)
    planter.run("none", "x", ease < 0.2, **BLIND)
    planter.run("poor", "x", ease < 0.3)
    planter.run("fair", "x", ease < 0.6)
    planter.run("none", "x", ease < 0.9, captioner={"choice": "reference", "label": "reference", "key": "reference"})
    planter.run("none", "x", ease < 0.9, captioner=None, modality={"choice": "image", "pictures": "separate"})

    explanation = planter.explain()

    blind, captions, reference, pictures = explanation.ladders[0].steps
    assert (blind.gain, captions.given, captions.best_of) == (None, "fair", 2)
    assert captions.gain == pytest.approx(captions.score - blind.score) and captions.gain_low > 0 < reference.gain_low
    assert pictures.gain_low < 0 < pictures.gain_high and "from reference to pictures may be chance" in str(explanation)
    assert explanation.variance.captioners == 3  # neither the blind run nor the pictures


def test_items_solved_blind_and_planted_wrong_labels_are_listed(planter):
    leaked, mislabelled = planter.some(0.25), np.arange(N) % 40 == 0
    truth = (planter.labels + mislabelled) % 4
    planter.run("none", "x", leaked, captioner=None, perturb={"choice": "absent", "effect": "absent"})
    for reasoner in "xyz":
        for captioner in "ab":
            planter.run(captioner, reasoner, planter.some(0.8) | mislabelled, truth)

    explanation = planter.explain()

    found = np.isin(np.arange(N), [int(item_id[1:]) for item_id in explanation.solved_blind.ids])
    assert (
        found[leaked].all() and explanation.solved_blind.chance == N / 4 and not explanation.solved_blind.may_be_chance
    )
    assert explanation.suspect_labels.ids == [f"q{number:04}" for number in range(0, N, 40)]
    assert explanation.suspect_labels.chance < 0.1


def test_a_complete_grid_gives_the_textbook_sums_of_squares():
    scores = np.random.default_rng(0).random((3, 4))
    rows, columns = np.indices(scores.shape).reshape(2, -1)
    by_row, by_column = scores.mean(axis=1).var(), scores.mean(axis=0).var()

    terms, _ = TwoWay(np.tile(scores.reshape(-1, 1), 20), np.ones(20), [None] * 20, rows, columns).terms()

    expected = np.array([by_row, by_column, scores.var() - by_row - by_column]) / scores.var()
    assert [term.share for term in terms] == pytest.approx(expected)


# The figures in docs/evidence.md are what these print with 1,000 trials.
@pytest.mark.slow
@pytest.mark.parametrize(("captioners", "reasoners"), [(0, 0), (0.6, 0.3)])
def test_false_findings_and_coverage_by_simulation(captioners, reasoners, trials=100):
    """A 3 by 3 grid on 40 pictures with 4 questions each. Every cell has its own luck on each picture."""
    generator, clusters = np.random.default_rng(0), np.repeat(np.arange(40), 4)
    rows, columns = np.indices((3, 3)).reshape(2, -1)
    means = 0.5 + ((rows - 1) * captioners + (columns - 1) * reasoners) / 4
    truth, findings, leads, covered = captioners**2 / (captioners**2 + reasoners**2 or 1), 0, 0, 0
    for _ in range(trials):
        chances = means[:, None] + generator.choice([-0.25, 0.25], (9, 40))[:, clusters]
        grid = TwoWay(1.0 * (generator.random((9, 160)) < chances), np.ones(160), clusters.tolist(), rows, columns)
        terms, leader = grid.terms()
        findings += any(term.p_value <= 0.05 for term in terms)
        leads += leader == 0
        covered += terms[0].low <= truth <= terms[0].high
    print(
        f"a finding in {findings / trials:.1%}, captioner leads in {leads / trials:.1%}, covered {covered / trials:.1%}"
    )

    assert covered >= 0.9 * trials and (leads >= 0.5 * trials if captioners else findings <= 0.09 * trials)


@pytest.mark.slow
def test_the_printed_commands_fill_the_ladder(lab):
    lab.run("dataset=quiz", "subset.limit=12", "reasoner.text='A, \"I\" say'", "reasoner.temperature=0.5", "name=first")

    commands = [line.split(maxsplit=1)[1] for line in lab.seethink("explain").splitlines() if "seethink run" in line]
    for command in commands:
        lab.seethink(*shlex.split(command))

    assert len(commands) == 3 and "subset.limit=12" in commands[0] and "subset=all" not in commands[0]
    (ladder,) = json.loads(lab.seethink("explain", "--json"))["ladders"]
    assert [len(step["runs"]) for step in ladder["steps"]] == [1] * 4
    assert "Valid choices: fake" in lab.fails("explain", "--reasoner", "other")


@pytest.mark.slow
def test_a_step_that_cannot_be_run_as_it_stands_says_why(lab):
    lab.run("subset.limit=2", "prompt=reframed")
    lab.run("subset.limit=2", "reasoner=random")

    (ladder,) = json.loads(lab.seethink("explain", "--json"))["ladders"]

    assert "prompt=reframed cannot work with modality=text" in ladder["steps"][0]["note"]


@pytest.mark.slow
def test_no_command_repeats_a_key_from_an_old_config(lab):
    run = lab.run("subset.limit=2")
    lab.write_yaml("conf/reasoner/fake.yaml", {"_target_": "fake_models.Scripted", "api_key": None})
    lab.write_yaml(
        run.path / "config.yaml", run.config | {"reasoner": run.config["reasoner"] | {"api_key": "hunter2" * 3}}
    )

    assert "modality=text" in lab.seethink("explain") and "hunter2" not in lab.out
