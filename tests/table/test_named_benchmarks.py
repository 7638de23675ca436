"""The presets, fetched from a stand-in hub that has each dataset's own layout and columns, with made-up rows."""

import json

import pyarrow
import pyarrow.parquet
import pytest
import yaml
from flips import picture_bytes
from hub_stand_in import HubStandIn

pytestmark = pytest.mark.slow

CAT, DOG = ({"bytes": picture_bytes(name), "path": f"{name}.png"} for name in ("cat", "dog"))
PAIR = ["cat", "dog"]
ASKED = "\nA. cat\nB. dog\nReply with the letter"


def mmmu_row(item_id, **changes):
    row = {"id": item_id, "question": "Who is <image 1>?", "options": str(PAIR), "explanation": "See <image 2>."}
    return row | {"image_1": DOG, "image_2": CAT, "image_3": None, "answer": "B", "topic_difficulty": "Easy"} | changes


def blink_row(task, split):
    prompt = "The second picture is the copy. Who?\nTake one.\n(A) cat\n(B) dog"
    row = {"idx": f"{split}_{task}_1", "question": "Who?", "sub_task": task, "image_1": CAT, "image_2": DOG}
    return row | {"choices": PAIR, "answer": "(B)" if split == "val" else "hidden", "prompt": prompt}


def mmbench_row(index, first, second, answer):
    row = {"index": index, "question": "Who?", "hint": "nan", "A": first, "B": second, "C": "nan", "D": "nan"}
    return row | {"answer": answer, "category": "pets", "image": DOG, "L2-category": "finding", "split": "dev"}


MATHVISTA = {"pid": "7", "question": "Who?", "image": "images/7.jpg", "decoded_image": DOG, "choices": PAIR}
MATHVISTA |= {"unit": None, "precision": None, "answer": "dog", "metadata": {"task": "naming"}, "query": "Hint: ..."}
MATHVISION = {"id": "7", "question": "Who?\n<image1>", "options": PAIR, "image": "images/7.jpg", "decoded_image": DOG}
MATHVISION |= {"answer": "B", "solution": None, "level": 2, "subject": "logic"}
MMSTAR = {"index": 0, "question": "Who?\nOptions: A: cat, B: dog", "image": DOG["bytes"], "answer": "B"}
MMSTAR |= {"category": "pets", "l2_category": "naming", "meta_info": {"split": "test", "image_path": "images/0.jpg"}}

# By configuration and split: its rows. The files are named as on the hub.
REPOS = {
    "MMMU/MMMU": {
        (subject, split): [mmmu_row(f"{split}_{subject}_1")]
        for subject in ("Art_Theory", "Math")
        for split in ("dev", "validation")
    },
    "MMMU/MMMU_Pro": {
        ("standard (10 options)", "test"): [mmmu_row("test_Art_1", subject="Art")],
        ("vision", "test"): [{"id": "test_Art_1", "image": DOG, "options": str(PAIR), "answer": "B", "subject": "Art"}],
    },
    "AI4Math/MathVista": {("default", "testmini"): [MATHVISTA], ("default", "test"): [MATHVISTA | {"answer": ""}]},
    "MathLLMs/MathVision": {("default", "test"): [MATHVISION], ("default", "testmini"): [MATHVISION]},
    "Lin-Chen/MMStar": {("val", "val"): [MMSTAR]},
    "BLINK-Benchmark/BLINK": {
        (task, split): [blink_row(task, split)] for task in ("Counting", "Jigsaw") for split in ("val", "test")
    },
    "lmms-lab-encoder/MMBench": {
        (language, "dev"): [mmbench_row(4, "cat", "dog", "B"), mmbench_row(1000004, "dog", "cat", "A")]
        for language in ("cn", "en")
    },
}


def write_repo(folder, parts):
    configs = {}
    for (config, split), rows in parts.items():
        start = "mmstar" if config == "val" else f"{'data' if config == 'default' else config}/{split}-"
        path = folder / (f"{start}00000-of-00001.parquet" if "/" in start else f"{start}.parquet")
        path.parent.mkdir(parents=True, exist_ok=True)
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path)
        configs.setdefault(config, []).append({"split": split, "path": f"{start}*"})
    listed = [{"config_name": name, "data_files": files} for name, files in configs.items()]
    (folder / "README.md").write_text(f"---\n{yaml.safe_dump({'configs': listed})}---\n# A card\n")
    return folder


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """The hub client has read its settings on import, so they are replaced there."""
    from huggingface_hub import constants, hf_api

    server = HubStandIn()
    server.datasets |= {repo: write_repo(tmp_path / repo, parts) for repo, parts in REPOS.items()}
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, server.url)
    settings = {"ENDPOINT": server.url, "HUGGINGFACE_CO_URL_TEMPLATE": template, "HF_HUB_OFFLINE": False}
    for name, value in (settings | {"HF_HUB_CACHE": str(tmp_path / "hub_cache")}).items():
        monkeypatch.setattr(constants, name, value)
    monkeypatch.setattr(hf_api.api, "endpoint", server.url)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    yield server
    server.stop()


def run_on_pictures(lab, *settings):
    return lab.run("modality=image", "reasoner.text=B", *settings)


@pytest.mark.parametrize(
    ("settings", "ids", "start", "breakdown"),
    [
        ("mmmu", "validation_Art_Theory_1 validation_Math_1", f"Who is [IMAGE_1]?{ASKED}", "subject=Art_Theory"),
        ("mmmu_pro", "test_Art_1", f"Who is [IMAGE_1]?{ASKED}", "topic_difficulty=Easy"),
        ("mmmu_pro dataset.config=vision", "test_Art_1", "[IMAGE_1]\nReply with the letter", "subject=Art"),
        ("mathvista", "7", f"[IMAGE_1]\nWho?{ASKED}", "task=naming"),
        ("mathvision", "7", f"Who?\n[IMAGE_1]{ASKED}", "level=2"),
        ("mmstar", "0", f"[IMAGE_1]\nWho?{ASKED}", "l2_category=naming"),
        (
            "blink",
            "val_Counting_1 val_Jigsaw_1",
            f"[IMAGE_1]\n[IMAGE_2]\nThe second picture is the copy. Who?\nTake one.{ASKED}",
            "sub_task=Jigsaw",
        ),
        ("mmbench", "4 1000004", f"[IMAGE_1]\nWho?{ASKED}", "l2_category=finding"),
    ],
)
def test_a_benchmark_runs_by_its_name(lab, hub, settings, ids, start, breakdown):
    run = run_on_pictures(lab, *f"dataset={settings}".split())
    (group, value), dataset = breakdown.split("="), run.config["dataset"]

    assert run.ids == ids.split() and run.predictions[0]["prompt"].startswith(start)
    assert run.predictions[0]["score"] == 1 and value in run.metrics[f"by_{group}"]
    assert len(hub.fetched) == 1 + (2 if settings in ("mmmu", "blink") else 1)  # the card, and the chosen files
    assert len(dataset["revision"]) == 40 and dataset["paper"] and dataset["citation"].startswith("@")


def test_a_split_whose_answers_are_withheld_only_predicts(lab, hub):
    run = run_on_pictures(lab, "dataset=blink", "dataset.config=Jigsaw", "dataset.split=test")
    assert (run.ids, run.metrics["score"]) == (["test_Jigsaw_1"], None)


def test_few_shot_examples_are_fetched_from_another_split(lab, hub):
    rows = {
        split: [{"question": split, "image": CAT if split == "dev" else DOG, "answer": "B"}]
        for split in ("dev", "test")
    }
    hub.datasets["lab/quiz"] = write_repo(lab.root / "served", {("default", split): own for split, own in rows.items()})
    source = ["dataset=table", "dataset.source=hf://datasets/lab/quiz", "dataset.split=test"]

    (row,) = run_on_pictures(lab, *source, "prompt.shots=1", "prompt.shots_from=dev").predictions
    assert "dev\nAnswer: B" in row["prompt"] and len(set(lab.calls()[0]["pictures"])) == 2


def test_a_local_copy_gives_the_same_items_with_no_download(lab, hub):
    local = run_on_pictures(lab, "dataset=mmmu", f"dataset.source={hub.datasets['MMMU/MMMU']}")
    assert hub.fetched == []
    assert local.items == run_on_pictures(lab, "dataset=mmmu").items


def test_any_hub_dataset_is_a_source_once_its_part_is_named(lab, hub):
    source = ["dataset=table", "dataset.source=hf://datasets/MMMU/MMMU"]
    assert "could be any of 'Art_Theory', 'Math'. Choose with dataset.config" in lab.fails("run", *source)
    assert "could be any of 'dev', 'validation'" in lab.fails("run", *source, "dataset.config=Math")
    assert "Did you mean 'Math'?" in lab.fails("run", *source, "dataset.config=Maths")
    assert hub.fetched == ["README.md"]

    run = run_on_pictures(lab, *source, "dataset.config=Math", "dataset.split=dev")
    assert (run.ids, run.config["dataset"]["repo"]) == (["dev_Math_1"], "MMMU/MMMU")

    pinned = f"dataset.source=hf://datasets/MMMU/MMMU@{run.config['dataset']['revision']}"
    assert run_on_pictures(lab, "dataset=table", pinned, "dataset.config=Math", "dataset.split=dev").path == run.path


def test_a_hub_dataset_without_a_card_brings_its_picture_files(lab, hub):
    for split in ("train", "test"):
        lab.write(
            f"served/{split}/metadata.jsonl", json.dumps({"file_name": "1.png", "question": split, "answer": "B"})
        )
        lab.write(f"served/{split}/1.png", picture_bytes(split))
    hub.datasets["lab/quiz"] = lab.root / "served"

    run = run_on_pictures(lab, "dataset=table", "dataset.source=hf://datasets/lab/quiz", "dataset.split=test")
    assert run.predictions[0]["prompt"].startswith("[IMAGE_1]\ntest\n") and run.metrics["score"] == 100


def test_the_report_finds_the_fetched_pictures_and_the_circular_score(lab, hub):
    lab.run("dataset=mmbench", "modality=text", "reasoner.text=B")
    lab.seethink("report", "-o", "report.html")

    page = (lab.root / "report.html").read_text("utf-8")
    assert "data:image/" in page and "mean of rows" in page
