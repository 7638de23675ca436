"""docs/training.md: a training's checkpoints, from the command line and from a Trainer's callback."""

import re
import shutil
from pathlib import Path

import pytest
from local_models import save_adapter

import seethink
from seethink.analysis.curves import build_curves
from seethink.api.checkpoints import written_checkpoints
from seethink.runs.folder import Run

GUIDE = Path(__file__).parent.parent / "docs/training.md"
TABLE = "dataset=table", "dataset.source=data/dates.csv", "reasoner.max_new_tokens=1"


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    from tiny_checkpoints import save_checkpoint

    return save_checkpoint("llama", tmp_path_factory.mktemp("base"))


@pytest.fixture
def held_out(lab):
    lab.write("data/dates.csv", "question,answer\n" + "".join(f"Code of day {n}?,{n % 3}\n" for n in range(12)))


@pytest.fixture
def loads(monkeypatch):
    """The name of each checkpoint that is loaded."""
    from seethink.models.local import loading

    names, load = [], loading.load
    monkeypatch.setattr(loading, "load", lambda own, device: names.append(Path(own.model).name) or load(own, device))
    return names


@pytest.mark.slow
def test_the_guides_callback_hands_a_plain_dictionary_to_a_tracker_and_leaves_the_training_as_it_was(
    base, lab, held_out, monkeypatch
):
    import peft
    import torch
    import transformers as hf

    def train(callbacks):
        hf.set_seed(0)
        model = peft.get_peft_model(hf.AutoModelForCausalLM.from_pretrained(base), peft.LoraConfig(lora_dropout=0.5))
        options = hf.TrainingArguments("training", max_steps=2, save_steps=1, learning_rate=0.1, use_cpu=True)
        rows = [{"input_ids": [n, n + 1, n + 2], "labels": [n, n + 1, n + 2]} for n in range(10, 30)]
        trainer = hf.Trainer(model, options, train_dataset=rows)
        callbacks(trainer)
        trainer.train()
        return torch.cat([weights.flatten() for weights in model.parameters()])

    logged, code = [], re.findall(r"```python\n(.*?)```", GUIDE.read_text(), re.DOTALL)
    lab.params(experiment=None, captioner=None, reasoner=None, set={"reasoner.max_new_tokens": 1})
    wandb = type("Tracker", (), {"log": staticmethod(logged.append)})
    untouched = train(lambda trainer: None)

    assert train(lambda trainer: exec(code[-1], {"trainer": trainer, "wandb": wandb})).equal(untouched)
    assert [entry["step"] for entry in logged] == [1, 2]
    assert all(type(value) in (int, float) for entry in logged for value in entry.values())
    monkeypatch.delattr("seethink.models.local.loading.load")
    exec(code[0], names := {})
    assert list(names["result"].table["score"]) == [entry["eval/score"] for entry in logged]


@pytest.mark.slow
def test_a_rerun_loads_only_new_checkpoints_and_keeps_the_scores_of_deleted_ones(base, lab, held_out, loads):
    for step in (100, 20):
        save_adapter(base, lab.root / f"training/checkpoint-{step}", seed=step)
    lab.write("data/again.csv", (lab.root / "data/dates.csv").read_text() + "One more?,1\n")
    command = "checkpoints", "training", *TABLE[::2], "dataset.source=data/dates.csv,data/again.csv"

    lab.seethink(*command)
    save_adapter(base, lab.root / "training/checkpoint-300", seed=300)
    shutil.rmtree(lab.root / "training/checkpoint-20")
    lab.write("training/checkpoint-400/adapter_config.json", "{")
    printed = lab.seethink(*command, "-o", "curve.png", "-o", "curve.csv")

    assert loads == ["checkpoint-20", "checkpoint-100", "checkpoint-300"]
    assert "passed over checkpoint-400" in lab.err and "shown from earlier runs: checkpoint-20" in lab.err
    assert re.findall(r"^(\d+) ", printed, re.MULTILINE) == ["20", "100", "300"] * 2
    assert (lab.root / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert len((lab.root / "curve.csv").read_text().splitlines()) == 1 + 6
    from_folders = build_curves([Run(folder) for folder in (lab.root / "outputs/runs").iterdir() if folder.is_dir()])
    assert [[step for step, _ in curve.points] for curve in from_folders] == [[20, 100, 300]] * 2

    (lab.root / "training").rename(lab.root / "moved")
    save_adapter(base, lab.root / "moved/checkpoint-500", seed=500)
    table = seethink.checkpoints("moved", *TABLE).table
    assert list(table["step"]) == [100, 300, 500] and set(table["training"]) == {"moved"} and len(loads) == 4


@pytest.mark.slow
def test_another_training_in_the_same_folder_does_not_inherit_the_earlier_ones_scores(base, lab, held_out):
    for seeds in ({1: 1, 2: 2}, {2: 3}):
        shutil.rmtree(lab.root / "training", ignore_errors=True)
        for step, seed in seeds.items():
            save_adapter(base, lab.root / f"training/checkpoint-{step}", seed=seed)

        assert list(seethink.checkpoints("training", *TABLE).table["step"]) == list(seeds)


def test_steps_are_marked_by_the_grids_procedure(lab):
    lab.write("data/t.csv", "question,answer\n" + "".join(f"Say {n}.,{n}\n" for n in range(100, 160)))
    lab.write(
        "learner.py",
        "from seethink import Reply\n"
        "class Learner:\n"
        "    def __init__(self, model):\n"
        "        self.known = 100 + int(model.split('-')[-1])\n"
        "    def generate(self, requests):\n"
        "        return [(r, Reply(r.text[4:7] if int(r.text[4:7]) < self.known else '0')) for r in requests]\n",
    )
    lab.write_yaml("conf/reasoner/learner.yaml", {"_target_": "learner.Learner", "model": None})
    for step in (6, 54, 57):
        write_checkpoint(lab.root / f"run/checkpoint-{step}")

    table = seethink.checkpoints("run", "dataset=table", "dataset.source=data/t.csv", reasoner="learner").table

    marks = table[["step", "score", "is_best", "ties_best"]].to_numpy().tolist()
    assert marks == [[6, 10, False, False], [54, 90, False, True], [57, 95, True, True]]
    assert (table["ci_low"] < table["score"]).all() and (table["score"] < table["ci_high"]).all()


def write_checkpoint(folder, weights="model.safetensors"):
    import numpy as np
    from safetensors.numpy import save_file

    folder.mkdir(parents=True)
    save_file({"weight": np.zeros(64)}, folder / weights)
    for name in ("config.json", "trainer_state.json"):
        (folder / name).write_text("{}")


@pytest.mark.parametrize(
    "interrupt",
    [
        lambda folder: (folder / "trainer_state.json").unlink(),
        lambda folder: (folder / "trainer_state.json").write_text('{"global_step": '),
        lambda folder: (folder / "model.safetensors").unlink(),
        lambda folder: (folder / "model.safetensors").write_bytes((folder / "model.safetensors").read_bytes()[:-8]),
        lambda folder: (folder / "model.safetensors").rename(folder / "model-00001-of-00002.safetensors"),
    ],
    ids=["no state", "half a state", "no weights", "half the weights", "a shard missing"],
)
def test_a_checkpoint_that_is_still_being_written_is_passed_over(interrupt, tmp_path):
    for step in (9, 10, 11):
        write_checkpoint(tmp_path / f"checkpoint-{step}")
    interrupt(tmp_path / "checkpoint-11")

    assert [path.name for path in written_checkpoints(tmp_path)] == ["checkpoint-9", "checkpoint-10"]


def test_a_wrong_folder_or_output_fails_before_anything_runs(lab):
    assert "has no folder checkpoint-N" in lab.fails("checkpoints", "absent")
    assert "cannot tell what to write" in lab.fails("checkpoints", "absent", "-o", "curve.txt")
    assert "each checkpoint in turn" in lab.fails("checkpoints", "absent", "reasoner.model=x")
