import json
import re
import shutil

import pytest
from flips import FLIPS, RIGHT_ORDER, Flip, captions, picture_bytes, write_folder, write_parquet
from stages_run import models_called

from seethink.benchmarks.flip.load import load
from seethink.benchmarks.protocol import Needs
from seethink.core.errors import UserError
from seethink.files.digests import HashedFile

TASK = "validation/tasks/_flip_c.json"
PICTURE = "validation/images/c-1.png"


@pytest.fixture
def source(lab):
    lab.params(set={"dataset.source": "data/mine"})
    return write_folder(lab.root / "data/mine")


def test_the_stacks_are_read_by_position_left_then_right(lab, source):
    task = FLIPS[2].folder_task
    task["image_lst2"] = dict(reversed(task["image_lst2"].items()))
    (source / TASK).write_text(json.dumps(task))

    run = lab.run()

    assert [picture["name"] for picture in run.items[2]["pictures"]] == [
        f"c-{n}.png" for n in (0, 1, 2, 3, *RIGHT_ORDER)
    ]
    assert [(row["id"], row["label"], row["groups"]["split"]) for row in run.predictions] == [
        (flip.id, flip.answer, flip.split) for flip in FLIPS
    ]


@pytest.mark.slow
def test_parquet_shards_give_what_the_folder_gives(lab, source):
    write_parquet(lab.root / "data/shards")

    shards = lab.run("dataset.source=data/shards")
    assert models_called(lab) == {"captioner": 20, "reasoner": 5}
    folder = lab.run()

    assert (shards.items, shards.predictions, shards.metrics) == (folder.items, folder.predictions, folder.metrics)
    assert models_called(lab) == {}


@pytest.mark.slow
def test_an_archive_gives_what_the_folder_gives(lab, source):
    expected = lab.run().predictions
    for kind in ("zip", "tar", "gztar"):
        archive = shutil.make_archive(lab.root / "data/packed", kind, source.parent, source.name)
        assert lab.run(f"dataset.source={archive}").predictions == expected


def test_tasks_and_pictures_may_come_from_different_sources(lab, source):
    write_folder(lab.root / "data/tasks", pictures=False)
    for name in (name for flip in FLIPS for name in flip.pictures):
        lab.write(f"data/pictures/{name}.png", picture_bytes(name))

    assert lab.run("dataset.source=[data/tasks,data/pictures,data/tasks]").items == lab.run().items


def test_of_two_pictures_with_one_name_the_later_wins_and_is_announced(lab, source):
    lab.write("data/better/c-1.png", picture_bytes("c-0"))

    pictures = lab.run("dataset.source=[data/mine,data/better]").items[2]["pictures"]

    assert pictures[1]["sha256"] == pictures[0]["sha256"]
    assert "1 pictures are in the sources twice" in lab.err


def test_sources_that_disagree_on_an_answer_are_an_error(lab, source):
    write_folder(lab.root / "data/other", [Flip("c", answer="Left")])

    message = lab.fails("run", "dataset.source=[data/mine,data/other]")

    assert f"data/mine/{TASK}" in message and f"data/other/{TASK}" in message


def test_one_picture_under_two_ids_is_captioned_once(lab, source):
    task = FLIPS[2].folder_task
    task["image_lst2"]["0"] = "blob:https://example.org/twin"
    (source / TASK).write_text(json.dumps(task))
    (source / "validation/images/twin.png").write_bytes(picture_bytes("c-2"))

    pictures = {picture["name"]: picture["caption"] for picture in lab.run().items[2]["pictures"]}

    assert models_called(lab)["captioner"] == 20
    assert pictures["twin.png"] == pictures["c-2.png"] != pictures["c-1.png"]


def test_tasks_and_a_caption_file_are_enough(lab):
    write_folder(lab.root / "data/tasks", pictures=False)
    lab.write_json("captions.json", captions())

    run = lab.run("dataset.source=data/tasks", "captioner=file", "captioner.path=captions.json")

    assert run.metrics["status"]["ok"] == 5


@pytest.mark.slow
def test_a_missing_picture_is_named_only_when_it_is_needed(lab, source):
    (source / PICTURE).unlink()

    assert "the picture 'c-1.png' of item c is missing (1 of 5 items" in lab.fails("run")
    assert lab.calls("any") == []
    assert lab.run("subset=train").ids == ["a", "b"]


@pytest.mark.parametrize("content", [b"", b"<html>Not found</html>", picture_bytes("c-1")[:45]], ids=len)
def test_a_damaged_picture_is_named_before_a_model_loads(lab, source, content):
    (source / PICTURE).write_bytes(content)

    assert "the picture 'c-1.png' is damaged" in lab.fails("run")
    assert lab.calls("any") == []


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (b'{"name": "/flip/c", "ima', "not valid JSON"),
        (b"", "not valid JSON"),
        (b"\x80\x81", "Save the file as UTF-8"),
        (b"[]", "not a JSON object"),
        (b'{"name": "/flip/c"}', "the key 'image_lst1' is missing"),
        ({"image_lst2": {"0": "x", "1": "y", "2": "z"}}, "each stack must name 4 pictures"),
        ({"agreed_answer": ["None", "Strong"]}, "agreed_answer is ['None', 'Strong']"),
        ({"votes": {"Left": "many"}}, "a vote count is 'many'"),
        ({"name": ""}, "its name is empty"),
    ],
)
def test_a_damaged_task_is_named_with_the_cause(tmp_path, change, cause):
    path = tmp_path / "_flip_c.json"
    path.write_bytes(change if isinstance(change, bytes) else json.dumps(FLIPS[2].folder_task | change).encode())

    with pytest.raises(UserError, match=f"^{TASK}: .*{re.escape(cause)}"):
        load([HashedFile(path, TASK, "")], Needs())


def test_a_task_in_an_archive_is_named_as_the_user_knows_it(lab, source):
    (source / TASK).write_text("[]")
    shutil.make_archive(lab.root / "data/packed", "zip", source)

    assert f"data/packed.zip/{TASK}: " in lab.fails("run", "dataset.source=data/packed.zip")


def test_a_damaged_shard_is_named(lab):
    shard = write_parquet(lab.root / "data/shards") / "data/test-00000-of-00001.parquet"
    shard.write_bytes(shard.read_bytes()[:-20])

    assert f"{shard.name}: a damaged parquet file" in lab.fails("run", "dataset.source=data/shards")
    assert lab.run("dataset.source=data/shards", "subset=validation").ids == ["c", "d"]


def test_a_source_without_tasks_says_what_was_expected(lab):
    lab.write("data/empty/notes.txt", "nothing")

    assert "Expected <split>/tasks/_flip_<id>.json" in lab.fails("run", "dataset.source=data/empty")
