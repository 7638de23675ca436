"""Captions from a model and from files, and what becomes of the ones that fail."""

import gzip
import json

import pytest
from flips import FLIPS, RIGHT_ORDER, captions, write_folder
from stages_run import models_called

from seethink import UserError
from seethink.core.guesses import Ambiguous
from seethink.files.captions import read_picture_texts, write_picture_texts
from seethink.files.picture_paths import texts_by_name


@pytest.fixture(autouse=True)
def source(lab):
    write_folder(lab.root / "data/mine")
    lab.params(set={"dataset.source": "data/mine"})


def from_file(path="captions.json"):
    return "captioner=file", f"captioner.path={path}"


def first_captions(run):
    return [item["pictures"][0]["caption"] for item in run.items]


@pytest.mark.slow
def test_the_prompt_has_the_left_stack_then_the_right_one(lab):
    lab.write_json("captions.json", captions())

    prompt = lab.run(*from_file(), "subset=test").predictions[0]["prompt"]

    left, right = ("\n".join(f'- "e-{number}"' for number in order) for order in (range(4), RIGHT_ORDER))
    assert f"Sequence 1:\n{left}\n\nSequence 2:\n{right}" in prompt
    assert [(call["model"], call["text"]) for call in lab.calls()] == [("reasoner", prompt)]


@pytest.mark.slow
def test_a_reasoner_that_sees_gets_the_pictures_in_order(lab):
    (item,) = lab.run("modality=image", "subset=test").items

    (call,) = lab.calls()
    assert call["pictures"] == [picture["sha256"] for picture in item["pictures"]]


@pytest.mark.slow
def test_a_caption_stays_text_and_on_its_line(lab):
    odd = 'a {stories} ${oc.env:HOME}\n"NA" 猫'
    lab.write_json("captions.json", captions() | {"e-0.png": {"blip": odd}, "e-1.png": {"blip": ""}})

    run = lab.run(*from_file(), "subset=test")

    assert first_captions(run) == [odd]
    assert '- "a {stories} ${oc.env:HOME}\'NA\' 猫"\n- ""\n' in run.predictions[0]["prompt"]


@pytest.mark.slow
def test_pictures_are_looked_up_by_name_however_a_file_writes_it(lab):
    lab.write_json("captions.json", {"e-0": "zero", "images/e-1.png": "one", "x\\e-2.JPG": "two", "e-3.png": "three"})

    (item,) = lab.run(*from_file(), "subset=test").items

    assert [picture["caption"] for picture in item["pictures"][:4]] == ["zero", "one", "two", "three"]


@pytest.mark.slow
def test_later_files_win_and_conflicts_are_counted(lab):
    lab.write_json("old.json", captions(FLIPS[:4], text="old"))
    lab.write_json("new.json", captions(FLIPS[3:], text="new") | captions(FLIPS[:1], text="old"))

    assert first_captions(lab.run(*from_file("[old.json,new.json]"))) == ["old", "old", "old", "new", "new"]
    assert "disagree on 4 pictures" in lab.err


@pytest.mark.slow
def test_a_file_of_several_captioners_needs_a_key(lab):
    name = "BLIP,LLaVA.json"
    lab.write_json(name, {picture: {"blip": "b", "llava": "l"} for picture in captions()})

    assert "Choose one with captioner.key: blip, llava" in lab.fails("run", *from_file(name))
    assert "Did you mean 'llava'?" in lab.fails("run", *from_file(name), "captioner.key=lava")
    assert first_captions(lab.run(*from_file(name), "captioner.key=llava")) == ["l"] * 5


@pytest.mark.slow
def test_uncovered_items_are_counted_with_a_way_to_select_the_rest(lab):
    lab.write_json("captions.json", captions(FLIPS[:4]) | {"b-3.png": {"blip": None}})

    message = lab.fails("run", *from_file())
    assert "does not cover 2 of the 5 selected items, such as b with its picture 'b-3.png'" in message
    assert "subset.covered=true" in message and lab.calls() == []

    assert lab.run(*from_file(), "subset.covered=true").ids == ["a", "c", "d"]
    assert len(lab.run(*from_file(), "subset.covered=true", "subset.limit=3").ids) == 3


@pytest.mark.slow
def test_uncovered_support_items_are_only_counted(lab):
    lab.write_json("captions.json", captions(FLIPS[1:]))

    assert lab.run(*from_file(), "subset=test", "support.split=train").ids == ["e"]
    assert "does not cover 1 of 2 support items" in lab.err


@pytest.mark.parametrize("content", ['{"e-0.png": {"blip": "a', "[]", '{"e-0.png": 7}', '{"e-0": "a", "e-0.png": "b"}'])
def test_a_damaged_caption_file_is_named(lab, content):
    lab.write("captions.json", content)

    assert "captions.json: " in lab.fails("run", *from_file())


@pytest.mark.slow
@pytest.mark.parametrize(
    "failure",
    [
        ["captioner.stop=error"],
        ["captioner.stop=refusal"],
        ["captioner.stop=unavailable", "captioner.accept_errors=0.05"],
    ],
)
def test_a_failed_caption_makes_its_item_an_error_that_stays_in_the_denominator(lab, failure):
    run = lab.run("captioner.trigger=d-2", *failure, "reasoner.text='Solution: 1'")

    assert [row["status"] for row in run.predictions] == ["ok", "ok", "ok", "error", "ok"]
    assert "d-2.png" in run.predictions[3]["error"]
    assert (run.metrics["n"], run.metrics["score"]) == (5, 40)
    assert models_called(lab)["reasoner"] == 4


@pytest.mark.slow
def test_a_cut_off_caption_is_used_and_announced(lab):
    run = lab.run("captioner.trigger=d-2", "captioner.stop=length")

    assert run.metrics["status"]["ok"] == 5
    assert "1 of 20 texts were cut off" in run.metrics["warnings"]["cut_captions"]


@pytest.mark.slow
@pytest.mark.parametrize("text", ["''", "'<think>It may be a'"])
def test_a_caption_cut_off_before_it_said_anything_is_an_error(lab, text):
    run = lab.run(f"captioner.text={text}", "captioner.stop=length", "captioner.accept_errors=1")

    assert run.metrics["status"]["error"] == 5
    assert "raise max_new_tokens" in run.predictions[0]["error"]


@pytest.mark.slow
def test_a_captioners_thinking_is_no_part_of_its_caption(lab):
    assert first_captions(lab.run("captioner.text='<think>Hm.</think> a cat '")) == ["a cat"] * 5


@pytest.mark.parametrize(
    "content",
    [
        "image,generated_caption,label\na.png,a pet on a sofa,cat\nb.png,,dog\n",
        "n;Bild;Beschreibung\n1;a.png;a pet on a sofa\n2;b.png; \n",
        "image,ocr,caption,caption_model\na.png,SALE,a pet on a sofa,blip\nb.png,EXIT,,blip\n",
        "output,photo\na pet on a sofa,a.png\n,b.png\n",
        "Captions, spring, by BLIP\na.png,a pet on a sofa\nb.png,\n",
    ],
)
def test_only_the_captions_own_column_is_read(tmp_path, content):
    (tmp_path / "c.csv").write_text(content)
    assert read_picture_texts(tmp_path / "c.csv") == [("a.png", {None: "a pet on a sofa"}), ("b.png", {None: ""})]


@pytest.mark.parametrize("texts", [("", ""), ("a pet", "a pet"), ("12", "7")])
def test_a_label_never_stands_in_for_a_poor_caption(tmp_path, texts):
    (tmp_path / "c.csv").write_text("image,generated_caption,label\na.png,{},cat\nb.png,{},dog\n".format(*texts))
    assert tuple(by_key[None] for _, by_key in read_picture_texts(tmp_path / "c.csv")) == texts


def test_the_role_or_its_key_chooses_among_a_tables_texts(tmp_path):
    (path := tmp_path / "c.csv").write_text("image,caption,generated_caption,ocr\na.png,gold,made,SALE\n")

    assert read_picture_texts(path, "ocr") == [("a.png", {None: "SALE"})]
    assert read_picture_texts(path, "captioner", "Generated caption") == [("a.png", {None: "made"})]
    with pytest.raises(UserError, match=r"any of 'caption', 'generated_caption'\. Choose with captioner\.key"):
        read_picture_texts(path)
    with pytest.raises(UserError, match="Did you mean 'generated_caption'"):
        read_picture_texts(path, "captioner", "generated")


@pytest.mark.parametrize(
    "content",
    ["photo,output,truth\na.png,a pet,cat\n", 'a.png,"a pet, asleep",cat\n', "a.png\ta pet\tcat\nb.png\ta cow\tcow\n"],
)
def test_columns_that_cannot_be_told_apart_are_refused(tmp_path, content):
    (tmp_path / "c.csv").write_text(content)
    with pytest.raises(Ambiguous):
        read_picture_texts(tmp_path / "c.csv")


@pytest.mark.parametrize(
    ("ours", "theirs", "taken"),
    [
        ("test/0.png", ["train/0.png"], None),
        ("test/0.png", ["train/0.png", "D:/set/test/0.png"], "D:/set/test/0.png"),
        ("test/images/0.png", ["train/images/0.png"], None),
        ("test_images/0.png", ["train_images/0.png"], None),
        ("cats/0.png", ["dogs/0.png"], None),
        ("0.png", ["cats/0.png", "dogs/0.png"], None),
        ("test/0.png", ["0.png"], "0.png"),
        ("./images/0.png", ["/mnt/copy/0.png"], "/mnt/copy/0.png"),
        ("C:\\me\\cats\\0.png", ["/home/you/cats/0.png"], "/home/you/cats/0.png"),
    ],
)
def test_a_picture_never_gets_the_text_of_its_namesake_in_another_folder(ours, theirs, taken):
    assert texts_by_name({path: path for path in theirs}, {"0.png": ours}).get("0.png") == taken


def test_an_export_reads_back_whatever_a_caption_holds(tmp_path):
    write_picture_texts(tmp_path / "c.csv", {"a.png": "a\0cat", "b.png": "cut \ud83d"}, "blip")
    assert read_picture_texts(tmp_path / "c.csv") == [("a.png", {None: "a cat"}), ("b.png", {None: "cut ?"})]


def test_cocos_captions_get_a_key_each(tmp_path):
    annotations = [{"image_id": 9, "id": number, "caption": text} for number, text in enumerate(["a cat ", "a pet"])]
    (tmp_path / "c.json").write_text(
        json.dumps({"images": [{"id": 9, "file_name": "9.jpg"}], "annotations": annotations})
    )
    assert read_picture_texts(tmp_path / "c.json") == [("9.jpg", {"1": "a cat", "2": "a pet"})]


def test_multis_captions_in_gb18030_are_the_clean_files(tmp_path, reference):
    (clean, *_) = sorted((reference / "multi/data").rglob("captions*.csv"))
    (tmp_path / "c.csv").write_bytes(clean.read_text("utf-8").encode("gb18030"))
    assert read_picture_texts(tmp_path / "c.csv") == read_picture_texts(clean)


def test_an_archive_is_called_one(lab):
    lab.write("captions.tar.gz", gzip.compress(bytes(1024)))
    assert "an archive, where one text file is expected" in lab.fails("run", *from_file("captions.tar.gz"))


@pytest.mark.slow
def test_a_tables_picture_gets_its_own_folders_caption_or_none(lab):
    lab.write("q.csv", "id,question,image,answer\n1,What?,test/0.png,x\n2,Who?,test/1.png,x\n")
    table = ["dataset=table", "dataset.source=q.csv", *from_file("c.csv")]

    lab.write("c.csv", "train/0.png,other\ntest/1.png,\n")
    assert "does not cover 1 of the 2" in lab.fails("run", *table) and "'train/0.png' is not taken" in lab.err

    lab.write("c.csv", "train/0.png,other\ntest/0.png,own\ntest/1.png,\n")
    run = lab.run(*table)
    assert first_captions(run) == ["own", ""] and "empty_captions" in run.metrics["warnings"]
