"""The question files that people publish, and small files in their layouts."""

import pytest
from loaded_table import preset

from seethink.benchmarks.protocol import Needs
from seethink.benchmarks.table.load import load
from seethink.files.digests import HashedFile


@pytest.fixture
def small(reference):
    return reference / "tables/small"


@pytest.fixture
def published(reference):
    """A file's examples by id, under a preset's settings."""

    def examples(name, preset_name=None):
        path, options = reference / "tables/published" / name, preset(preset_name) if preset_name else {}
        dataset = load([HashedFile(path, name, "", is_named=True)], Needs(options=options))
        return {example.item.id: example for example in dataset.examples}

    return examples


def imported(lab, predictions, source, *settings):
    lab.seethink("import", predictions, "dataset=table", f"dataset.source={source}", *settings)
    return lab.folders()[0].metrics


@pytest.mark.parametrize(
    ("predictions", "source"),
    [
        ("pid_p.csv", "pid_q.csv"),
        ("inline_options.csv", "inline_options.csv"),
        ("result_with_tag.csv", "result_with_tag.csv"),
        *(
            ("p.csv", name)
            for name in ("two_tags_one_picture.tsv", "nested_options.jsonl", "list.json", "no_question.tsv")
        ),
    ],
)
def test_right_predictions_score_100(lab, small, predictions, source):
    assert imported(lab, small / predictions, small / source)["score"] == 100


@pytest.mark.parametrize(
    ("source", "first"), [("twin_options.jsonl", "B"), ("twin_options.jsonl", "C"), ("gap.tsv", "D")]
)
def test_twins_and_gaps(lab, small, source, first):
    assert imported(lab, lab.write("p.csv", f"id,prediction\n1,{first}\n2,B"), small / source)["score"] == 100


def test_a_lost_option_stops_the_run_or_is_counted(lab, small):
    error = lab.fails("import", small / "p.csv", "dataset=table", f"dataset.source={small / 'none_lost.tsv'}")
    assert "row 2: the answer 'D' is not the letter" in error and "dataset.bad_rows=skip" in error

    metrics = imported(lab, small / "p.csv", small / "none_lost.tsv", "dataset.bad_rows=skip")
    assert (metrics["score"], metrics["n"]) == (100, 1)
    assert metrics["warnings"]["left_out"].startswith("1 of 2 rows")


@pytest.mark.parametrize("source", ["img_list.jsonl", "decoded_image.parquet"])
def test_the_reasoner_sees_the_pictures(lab, small, source):
    lab.run("dataset=table", f"dataset.source={small / source}", "modality=image")
    assert [len(call["pictures"]) for call in lab.calls()] == [1, 1]


def test_the_score_of_rotated_copies_is_circular(lab, small):
    metrics = imported(lab, small / "circular.csv", small / "circular.csv")
    assert [(own["score"], own["n"]) for own in (metrics["mean_of_rows"], metrics["circular"])] == [(50, 4), (0, 2)]
    assert (metrics["score"], metrics["aggregate"]) == (0, "circular")


@pytest.mark.slow
def test_mmbenchs_real_results(lab, reference):
    results = reference / "tables/published/mmbench_dev.llava_v1.5_13b.xlsx"
    metrics = imported(lab, results, results, "dataset=mmbench")
    assert [(round(own["score"], 1), own["n"]) for own in (metrics["mean_of_rows"], metrics, metrics["circular"])] == [
        (76.4, 4377),
        (67.7, 4377),
        (67.7, 1176),
    ]


@pytest.mark.slow
def test_mmmu_pro(published):
    examples = published("mmmu_pro_standard.parquet", "mmmu_pro")
    nested = examples["validation_Accounting_29"]

    assert len(examples) == 1730 and len({example.item.groups["subject"] for example in examples.values()}) == 30
    assert (nested.item.details["options"], nested.label.answer) == (["A", "B", "Not enough information"], "B")
    assert all(picture.sha256 for example in examples.values() for picture in example.item.pictures)


@pytest.mark.parametrize("name", [None, "mmmu_pro"])
def test_mmmu_pros_screenshots(published, name):
    items = [example.item for example in published("mmmu_pro_vision.parquet", name).values()]
    assert [(item.text, len(item.pictures)) for item in items] == [("[IMAGE_1]", 1)] * 50


@pytest.mark.slow
def test_mathvista(published):
    examples = published("mathvista_testmini.parquet", "mathvista")

    assert list(examples) == [str(number) for number in range(1, 1001)]
    assert sum(example.item.groups["type"] == "SA" for example in examples.values()) == 540
    assert (examples["781"].label.answer, examples["781"].label.details) == ("C", {"also": ["D"]})
    assert examples["1"].item.text.endswith("to 1 decimal place.") and examples["2"].item.text.endswith("in g.")
    assert examples["1"].item.groups["task"] == "textbook question answering"
    assert all(example.item.pictures[0].sha256 for example in examples.values())


@pytest.mark.slow
def test_mathvision(published):
    items = [example.item for example in published("mathv_test.jsonl.gz", "mathvision").values()]

    assert [len(item.pictures) for item in items] == [1] * 3040
    assert not any("<image" in item.text or "[IMAGE_2]" in item.text for item in items)
