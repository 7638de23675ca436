"""What compose refuses, with one line and before any data or model is touched."""

import contextlib
import itertools
import re

import pytest

from seethink import UserError
from seethink.config.catalogue import GROUPS, Catalogue
from seethink.config.checking import checked_experiment
from seethink.config.composing import compose_settings
from seethink.config.experiment import compose
from seethink.config.overrides import read_overrides
from seethink.core.workspace import BUNDLED, Workspace

PACKAGED = Catalogue(Workspace(BUNDLED))


def refusal(lab, *overrides):
    with pytest.raises(UserError) as refused:
        compose(Workspace(lab.root), overrides)
    assert "\n" not in str(refused.value)
    return str(refused.value)


@pytest.mark.parametrize("group", GROUPS)
def test_an_unknown_choice_lists_the_valid_ones(lab, group):
    message = lab.fails("run", f"{group}=nonsense")

    assert f"unknown {group} 'nonsense'" in message
    assert all(choice in message for choice in PACKAGED.choices(group))


@pytest.mark.parametrize(
    ("overrides", "said"),
    [
        (["reasonr=fake"], "Did you mean 'reasoner'?"),
        (["subset.limt=3"], "Did you mean 'subset.limit'?"),
        (["runtime.batchsize=3"], "Did you mean 'runtime.batch_size'?"),
        (["+subset.limt=3"], "Did you mean 'subset.limit'?"),
        (["+reasoner.temprature=1"], "temprature"),
        (["captioner.path=captions.json"], "belongs to captioner=file"),
        (["reasoner"], "Write key=value"),
        (["subset.limit=0"], "subset.limit"),
        (["subset.limit=true"], "subset.limit"),
        (["subset.limit=many"], "got 'many'"),
        (["subset.split=dev"], "train, validation, test"),
        (["subset.consensus=Firm"], "Valid choices: Strong, Weak"),
        (["subset.covered=true"], "this run reads none"),
        (["subset.ids=absent.txt"], "subset.ids: 'absent.txt' does not exist"),
        (["subset.ids=data"], "is a folder"),
        (["support.limit=3"], "Set support.split"),
        (["reasoner.temperature=-1"], "reasoner.temperature"),
        (["runtime.device=gpu"], "runtime.device"),
        (["name=../elsewhere"], "cannot name a folder"),
        (["dataset.source=absent"], "dataset.source: 'absent' does not exist"),
        (["dataset.source=''"], "dataset.source: '' does not exist"),
        (["dataset.source='~nobody-of-this-name/flips'"], "does not exist"),
        (["captioner=file"], "captioner.path is not set"),
        (["captioner=file", "captioner.path=absent.json"], "captioner.path: 'absent.json' does not exist"),
        (["captioner=smollm2_135m"], "unknown captioner"),
        (["modality=image", "reasoner=smollm2_135m"], "does not see them"),
        (["reasoner=smollm2_135m", "reasoner.model=./absent"], "there is no folder './absent'"),
        (["reasoner._target_=absent.Model"], "cannot be imported"),
        (["prompt.wording=absent.yaml"], "prompt.wording: 'absent.yaml' does not exist"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_a_bad_override_is_refused_with_its_fix(lab, overrides, said):
    assert said in refusal(lab, *overrides)


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("params.yaml", "reasonr: fake", "Did you mean 'reasoner'?"),
        ("params.yaml", "reasoner: fake\nreasoner: other", "line 2 repeats the key 'reasoner'"),
        ("params.yaml", "reasoner: [fake", "params.yaml: not valid YAML"),
        ("params.yaml", "subset.limit: 3", "Move it under `set:`"),
        ("params.yaml", "subset: {limit: 3}", "Single values go under `set:`"),
        ("params.yaml", "set: {subset.limt: 3}", "Did you mean 'subset.limit'?"),
        ("conf/subset/all.yaml", "limt: 3", "Did you mean 'subset.limit'?"),
        ("conf/reasoners/mine.yaml", "model: x", "Did you mean 'reasoner'?"),
        ("conf/model/mine.yaml", "backend: transformers", "roles: [reasoner]"),
        ("conf/config.yaml", "runtim: {batch_size: 2}", "Did you mean 'runtime'?"),
        ("conf/config.yaml", "runtime: 2", "runtime"),
        ("conf/wording/flip.yaml", "story_prompt: Which one?", "lacks {stories}"),
        ("conf/wording/flip.yaml", "story_line: '{caption} {colour}'", "unknown placeholder {colour}"),
        ("conf/wording/flip.yaml", "story_promt: '{stories}'", "Did you mean 'story_prompt'?"),
    ],
)
def test_a_bad_file_is_refused_with_its_fix(lab, name, content, said):
    lab.write(name, content)

    assert said in refusal(lab)


def test_text_too_long_to_be_a_path_is_still_told_to_be_quoted(lab):
    assert "quote text with commas" in refusal(lab, f"captioner.instruction=Look,{'and look again ' * 30}now")


@pytest.mark.slow
def test_a_name_never_overwrites_another_experiment(lab):
    before = lab.run("name=mine", "subset=test").results

    assert "holds a different experiment" in lab.fails("run", "name=mine", "subset=train")
    assert lab.run("name=mine", "subset=test").results == before


def checked(*overrides):
    """Composes and checks without pinning, filling in whatever a choice leaves to the user."""
    try:
        return checked_experiment(compose_settings(PACKAGED, read_overrides(Workspace(BUNDLED), overrides)), [])
    except UserError as error:
        unset = re.match(r"([\w.]+) is not set", str(error))
        if not unset or any(override.startswith(f"{unset[1]}=") for override in overrides):
            raise
        return checked(*overrides, f"{unset[1]}={'http://127.0.0.1/v1' if 'url' in unset[1] else 'something'}")


def uses(experiment, group, choice):
    return choice == "none" or getattr(getattr(experiment, group, None), "choice", None) == choice


@pytest.fixture(scope="module")
def composed_together():
    """Composing is slow, so a model of each role is tried at once. What does not compose so is tried alone."""
    roles, used = ("captioner", "summariser", "reasoner", "judge"), set()
    for names in itertools.zip_longest(*map(PACKAGED.choices, roles)):
        chosen = [(role, name) for role, name in zip(roles, names, strict=True) if name]
        with contextlib.suppress(UserError):
            experiment = checked("dataset=table", "modality=caption", *map("=".join, chosen))
            used.update(pair for pair in chosen if uses(experiment, *pair))
    return used


@pytest.mark.slow
@pytest.mark.parametrize(("group", "choice"), [(group, name) for group in GROUPS for name in PACKAGED.choices(group)])
def test_every_choice_composes_with_some_dataset_and_modality(composed_together, group, choice):
    if (group, choice) in composed_together:
        return
    faults = []
    needs = {"caption_image": ["reasoner=order_model"], "history": ["prompt.run=earlier"]}.get(choice, [])
    for modality, dataset in itertools.product(PACKAGED.choices("modality"), ("flip", "multi", "table")):
        overrides = [f"dataset={dataset}", f"modality={modality}", "reasoner=smolvlm_256m", f"{group}={choice}"]
        try:
            if uses(checked(*overrides, *needs), group, choice):
                return
        except UserError as error:
            faults.append(str(error))
    pytest.fail(f"no experiment uses {group}={choice}: {sorted(set(faults))}")
