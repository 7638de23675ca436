"""Predictors, on made-up flips whose stories run from dawn to night and from dark to bright."""

import json
import random
import shutil

import numpy as np
import pytest
from flips import RIGHT_ORDER, Flip, write_folder
from PIL import Image
from stages_run import repro

from seethink import Reply
from seethink.benchmarks.flip.predictors import story_score
from seethink.benchmarks.flip.predictors.whitening import learn_whitening, whitened
from seethink.models import encoders, registry
from seethink.store.trained import load_trained

pytestmark = pytest.mark.slow

TIMES = ("dawn", "noon", "dusk", "night")
ORDER_MODEL = ("reasoner=order_model", "reasoner.captions.components=4", "reasoner.pictures.components=4")


class Encoder:
    """One dimension for each time of day or brightness, and noise that the input decides."""

    def generate(self, requests):
        for request in requests:
            source = request.text or request.pictures[0].sha256
            vector = np.random.default_rng(list(source.encode())).normal(size=8) / 5
            step = (
                TIMES.index(source.split()[0]) if request.text else request.pictures[0].open().getpixel((0, 0))[0] // 64
            )
            vector[step] += 1
            yield request, Reply(vector=encoders.packed(vector))


@pytest.fixture(scope="module")
def written_stories(tmp_path_factory):
    """160 flips to train on, of which 60 have pictures and 120 captions, and 120 to evaluate."""
    root, chance, captions = tmp_path_factory.mktemp("stories"), random.Random(0), {}
    flips = [
        Flip(f"f{n:03}", "train" if n < 160 else "validation", chance.choice(["Left", "Right"])) for n in range(280)
    ]
    write_folder(root / "flips", flips, pictures=False)
    for number, flip in enumerate(flips):
        for step, index in enumerate(range(4) if flip.answer == "Left" else RIGHT_ORDER):
            name = f"{flip.pictures[index]}.png"
            if number >= 40:
                captions[name] = f"{TIMES[step]} {name}"
            if not 60 <= number < 160:
                (folder := root / "flips" / flip.split / "images").mkdir(exist_ok=True)
                Image.new("RGB", (4, 4), (64 * step, number % 256, number // 256)).save(folder / name)
    (root / "captions.json").write_text(json.dumps(captions))
    return root, flips


@pytest.fixture
def stories(lab, written_stories):
    """The flips, of which the workspace has its own copy of the tasks."""
    root, flips = written_stories
    shutil.copytree(root / "flips", lab.root / "flips", ignore=shutil.ignore_patterns("images"))
    pictures = [str(root / "flips" / split / "images") for split in ("train", "validation")]
    values = {"dataset.source": ["flips", *pictures], "captioner.path": str(root / "captions.json")}
    lab.params(dataset="flip", subset="validation", captioner="file", set=values)
    return flips


@pytest.fixture
def fake_encoders(lab, monkeypatch, tmp_path_factory):
    """The tests share a store, so that each vector is made once."""
    monkeypatch.setenv("SEETHINK_STORE", str(tmp_path_factory.getbasetemp() / "vector_store"))
    lab.write_json("encoder/config.json", {})
    for preset in ("order_model", "order_model_siglip", "resnet50_mlp", "resnet50_knn"):
        roles = ("picture_encoder", "text_encoder")[: 1 + preset.startswith("order_model")]
        lab.write_yaml(f"conf/reasoner/{preset}.yaml", {role: {"model": "encoder"} for role in roles})
    monkeypatch.setattr(registry, "build", lambda config, runtime: Encoder())


@pytest.mark.parametrize("modality", ["caption", "image", "caption_image"])
def test_the_order_model_learns_and_swapping_swaps_it_exactly(lab, stories, fake_encoders, modality):
    run = lab.run(*ORDER_MODEL, f"modality={modality}", "prompt.swap=true")

    assert (run.metrics["score"], run.metrics["swap"]["consistency"], run.metrics["supervised"]) == (100, 100, True)
    assert lab.out.startswith("supervised score")
    trained_on = load_trained(run.path / "model.safetensors")[1].trained_on
    assert len(trained_on) == {"caption": 120, "image": 60, "caption_image": 160}[modality]

    for path in (lab.root / "flips/validation/tasks").iterdir():
        task = json.loads(path.read_text())
        path.write_text(json.dumps(task | {"image_lst1": task["image_lst2"], "image_lst2": task["image_lst1"]}))
    swapped = lab.run(*ORDER_MODEL, f"modality={modality}")
    assert [row["probabilities"]["Left"] for row in run.predictions] == [
        row["probabilities"]["Right"] for row in swapped.predictions
    ]
    assert swapped.usage["embed_captions"]["computed"] == swapped.usage["embed_pictures"]["computed"] == 0


def test_whitened_vectors_swap_exactly_and_a_saved_model_brings_its_whitening(lab, stories, fake_encoders):
    both = ("reasoner=order_model_siglip", "modality=caption_image", "prompt.swap=true")
    run = lab.run(*both, "name=first")
    assert (run.metrics["score"], run.metrics["swap"]["consistency"], run.metrics["supervised"]) == (100, 100, True)

    assert lab.run(*both, "reasoner.trained=first", "reasoner.pictures.whitening=null").predictions == run.predictions
    assert lab.run(*both, "reasoner.pictures.whitening=null").predictions != run.predictions


def test_whitening_removes_the_shared_direction_and_evens_out_the_rest():
    vectors = np.random.default_rng(0).normal(size=(500, 4, 3)) * [1, 2, 0] + [0, 0, 100]

    centred, even = (whitened(vectors, learn_whitening(vectors, power)).reshape(-1, 3) for power in (0, 1))

    np.testing.assert_allclose(centred.mean(axis=0), 0, atol=1e-4)
    assert [np.divide(*np.sort(rows.std(axis=0))[:0:-1]).round() for rows in (centred, even)] == [2, 1]


def test_shuffled_labels_teach_nothing(lab, stories, fake_encoders):
    lab.seethink("run", "-m", *ORDER_MODEL, "reasoner.shuffle_labels=true", "reasoner.seed=range(8)")
    assert 25 < np.mean([run.metrics["score"] for run in lab.folders()]) < 75


def test_a_saved_model_answers_new_flips_and_refuses_those_it_has_seen(lab, stories, fake_encoders):
    first = lab.run(*ORDER_MODEL, "name=first")
    assert "was trained on 120 of the evaluated" in lab.fails(
        "run", *ORDER_MODEL, "reasoner.trained=first", "subset=train", "subset.covered=true"
    )
    assert "other inputs (captions by" in lab.fails("run", *ORDER_MODEL, "reasoner.trained=first", "modality=image")
    lab.write("cut.safetensors", (first.path / "model.safetensors").read_bytes()[:-9])
    assert "damaged" in lab.fails("run", *ORDER_MODEL, "reasoner.trained=cut.safetensors")

    shutil.rmtree(lab.root / "flips/train")
    again = lab.run("reasoner=order_model", "reasoner.captions.weight=9", "reasoner.trained=first")
    assert again.predictions == first.predictions


def test_further_caption_sets_count_where_they_cover_a_picture(lab, stories, fake_encoders):
    lab.write_json("more.json", {f"{stories[-1].pictures[0]}.png": {"a": "dawn again", "b": "dusk"}})
    plain = lab.run(*ORDER_MODEL)
    more = lab.run(*ORDER_MODEL, "reasoner.more_captions=[{path:more.json,key:a}]")

    assert "a lacks 479 of the 480 evaluated pictures" in lab.err
    assert [row["id"] for row, old in zip(more.predictions, plain.predictions, strict=True) if row != old] == ["f279"]
    assert load_trained(more.path / "model.safetensors")[1].captioners == ["captions", "a"]


@pytest.mark.parametrize(
    "reasoner", [["resnet50_knn"], ["resnet50_mlp", "reasoner.hidden=[50,10]", "reasoner.epochs=300"]]
)
def test_the_papers_baselines_learn_from_pictures(lab, stories, fake_encoders, reasoner):
    choice, *settings = reasoner
    assert "Valid choices: image." in lab.fails("run", f"reasoner={choice}")
    assert lab.run(f"reasoner={choice}", *settings, "modality=image").metrics["score"] == 100


def test_blind_baselines_need_no_pictures_and_keep_apart_in_the_grid(lab, stories):
    lab.seethink("run", "-m", "reasoner=always_left,random,permutation", "captioner=fake", "prompt=direct,cot")
    left, coin, permutation = lab.folders()

    assert {row["answer"] for row in left.predictions} == {"Left"}
    assert 35 < coin.metrics["share_answer_1"] < 65
    # Every flip here is permuted in one way, so that baseline knows only the commoner side.
    share = np.mean([flip.answer == "Right" for flip in stories[:160]])
    assert [row["probabilities"]["Right"] for row in permutation.predictions] == pytest.approx([share] * 120)
    assert lab.out.count("n = 120") == 2 and lab.out.count("n = 120, supervised") == 1
    assert not lab.calls()


def test_a_combination_that_cannot_work_fails_in_compose(lab):
    assert "only for a trained reasoner" in lab.fails("run", "modality=caption_image")
    assert "cannot work with dataset=sample_exam" in lab.fails("run", "reasoner=order_model", "dataset=sample_exam")
    assert "caption, image, caption_image" in lab.fails("run", "reasoner=order_model", "modality=ocr")


def test_plan_counts_the_vectors_to_make(lab, stories, fake_encoders, monkeypatch):
    monkeypatch.delenv("SEETHINK_STORE")
    assert "0 stored, 960 to make" in lab.seethink("plan", *ORDER_MODEL)


def test_the_gradient_is_that_of_the_scores():
    generator = np.random.default_rng(0)
    stacks = story_score._Stacks(generator.normal(size=(5, 4, 6)), np.zeros(6), generator.normal(size=(6, 3)))
    slopes = generator.normal(size=(5, 24))
    weights = {name: generator.normal(size=each.shape) for name, each in stacks.gradients(slopes).items()}

    along = sum((weights[name] * each).sum() for name, each in stacks.gradients(slopes).items())
    assert along == pytest.approx((stacks.scores(weights) * slopes).sum(), rel=1e-4)


def test_real_encoders_run_through_dvc(lab):
    lab.params(
        reasoner="order_model", modality="caption_image", subset="test", set={"reasoner.picture_encoder.size": 28}
    )
    assert {"embed", "fit"} <= set(repro(lab))
    assert (lab.current.metrics["status"]["ok"], lab.current.usage["embed_pictures"]["computed"] > 0) == (2, True)
    weights, _ = load_trained(lab.root / "outputs/work/model.safetensors")
    assert weights["captions.position"].shape == weights["pictures.position"].shape == (384, 4)


def test_the_fit_does_not_stop_short_of_its_optimum(monkeypatch):
    stories = np.random.default_rng(0).normal(size=(300, 4, 16)) + np.eye(4, 16) / 2
    settings = {"penalty": 1.5, "other_orders": 0.75, "components": 16, "interaction": 1.5}

    def scores():
        weights = story_score.learn(stories, stories[:, ::-1], **settings)
        return [story_score.story_score(stack, weights) for stack in stories]

    shipped = scores()
    monkeypatch.setattr(story_score, "_SETTLED", 0)
    assert shipped == pytest.approx(scores(), abs=0.002)
