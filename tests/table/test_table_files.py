"""However a table is saved, it gives the clean file's examples, or an error that names the row."""

import base64
import csv
import gzip
import hashlib
import io
import json

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from flips import picture_bytes
from loaded_table import Loaded

from seethink.core.errors import UserError

HEADER = ["id", "question", "image", "A", "B", "C", "answer", "topic"]
ROWS = [
    ["007", '哪一个是猫, "really"?\nLook twice.', "images/cat.png", "None", "NA", "1.50", "B", "pets"],
    ["NA", "What is it?", "images/dog.png", "", "", "", "007", "pets"],
    ["3", "One and one?", "", "2", "11", "", "A", "sums"],
]


def separated(rows, separator=","):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, lineterminator="\n").writerows(rows)
    return out.getvalue()


def workbook(**sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append([int(cell) if cell in ("2", "3", "11") else cell or None for cell in row])
    book.save(out)
    return out.getvalue()


def parquet(records):
    out = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), out)
    return out.getvalue()


CLEAN = separated([HEADER, *ROWS])
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
LISTED = [
    {key: row[key] for key in ("id", "question", "answer", "topic")}
    | {"images": [row["image"]], "choices": [row[letter] for letter in "ABC" if row[letter]]}
    for row in RECORDS
]
VARIANTS = {
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "crlf.csv": CLEAN.replace("\n", "\r\n"),
    "utf16.tsv": separated([HEADER, *ROWS], "\t").encode("utf-16"),
    "gb18030.csv": CLEAN.encode("gb18030"),
    "semicolons.csv": "sep=;\n" + separated([HEADER, *ROWS], ";"),
    "headers.csv": separated([[f" {name.swapcase()} " for name in HEADER], *ROWS]),
    "title.csv": separated([["Quiz; spring, 2026"], [], HEADER, ROWS[0], [], [""] * 8, *ROWS[1:]]),
    "groups.csv": CLEAN.replace("007,pets", "007,Pets."),
    "padded.csv": separated([[*row, "", ""] for row in (HEADER, *ROWS)]),
    "backslashes.csv": CLEAN.replace("images/", "images\\"),
    "prefix.csv": CLEAN.replace("images/", "C:\\Users\\me\\old pictures\\"),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "book.xlsx": workbook(notes=[["read me"]], quiz=[["Quiz"], [], HEADER, *ROWS]),
    "lines.jsonl": "".join(json.dumps(row) + "\n\n" for row in LISTED).replace('"1.50"', "1.50"),
    "columns.parquet": parquet(LISTED),
    "python_lists.csv": separated([list(LISTED[0]), *(row.values() for row in LISTED)]),
}


@pytest.fixture
def loaded(tmp_path):
    (tmp_path / "images").mkdir()
    for name in ("cat", "dog"):
        (tmp_path / f"images/{name}.png").write_bytes(picture_bytes(name))

    def load(content, name="questions.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return Loaded(tmp_path / name, options)

    return load


@pytest.mark.slow
def test_the_clean_table_keeps_its_text(lab, table):
    run = lab.run(table(CLEAN))

    assert [(row["id"], row["label"]) for row in run.predictions] == [("007", "B"), ("NA", "007"), ("3", "A")]
    assert '"really"?\nLook twice.\nA. None\nB. NA\nC. 1.50\n' in run.predictions[0]["prompt"]
    assert run.items[0]["pictures"][0]["sha256"] == hashlib.sha256(picture_bytes("cat")).hexdigest()
    assert {topic: group["n"] for topic, group in run.metrics["by_topic"].items()} == {"pets": 2, "sums": 1}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_variant_gives_the_clean_files_examples(loaded, name):
    clean, variant = loaded(CLEAN), loaded(VARIANTS[name], name)

    assert variant.dataset.examples == clean.dataset.examples and all(map(all, variant.pictures))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,question,answer\n1,a,x\n1,b,y", "row 2: the id '1' is a duplicate of the one in"),
        ("question,answer\na,x\nb, with a comma,y", "row 3: 3 cells under 2 columns"),
        ("question,answer\na,x\nb,", "row 3: the answer is empty"),
        ("question,answer\na,x\n,y", "row 3: the question is empty"),
        ("question,A,B,answer\na,x,y,A\nb,x,y,C", "row 3: the answer 'C' is not the letter"),
        ("question,A,B,C,answer\na,x,,z,B", "row 2: the answer 'B' is not the letter of one of its 2 options"),
        ("question,A,B,C,answer\na,2,1,7,1", "could be its option's text (text) or its number from 1 (index1)"),
        ("question,answer,label\na,x,y", "the answer could be in 'answer' or 'label'"),
        ("text,answer\na,x", "no column is called question, or looks like one. Its columns are text, answer"),
        ("question,answer\n<image 2>,x", "row 2: <image 2> has no picture"),
        ("question,image,answer\na,images/cat.png,x\nb,test/cat.png,x", "row 3: 'test/cat.png' is not there"),
        ('question,answer\n"never closed,x\nb,y', "row 2: cannot be read"),
    ],
)
def test_what_is_ambiguous_or_damaged_is_named(loaded, content, message):
    try:
        (error,) = loaded(content).dataset.picture_faults.values()
    except UserError as stop:
        error = str(stop)
    assert "questions.csv" in error and message in error


def test_a_workbook_with_two_tables_needs_its_sheet_named(loaded):
    content = workbook(one=[HEADER, ROWS[0]], two=[HEADER, *ROWS[1:]])

    with pytest.raises(UserError, match=r"several sheets could be the table \(one, two\)"):
        loaded(content, "book.xlsx")
    assert [item.id for item in loaded(content, "book.xlsx", sheet="two").items] == ["NA", "3"]


@pytest.mark.parametrize(("way", "label"), [("text", "B"), ("index0", "B"), ("index1", "A")])
def test_the_user_says_how_ambiguous_answers_are_written(loaded, way, label):
    assert loaded("q,choices,gold\na,2|1|7,1", columns={"question": "Q"}, answer_is=way).answers == [label]


@pytest.mark.slow
def test_vlmevalkits_layout_runs_and_its_results_import(lab, table):
    cat, dog = (base64.b64encode(picture_bytes(name, "JPEG")).decode() for name in ("cat", "dog"))
    rows = [
        ["index", "question", "hint", "A", "B", "answer", "category", "image", "l2-category"],
        ["0", "Which?", "Look.", "cat", "dog", "A", "x", cat, "p"],
        ["1", "And <image 2> or <image 1>?", "", "cat", "dog", "B", "x", str([cat, dog]), "q"],
        ["2", "Again?", "", "cat", "dog", "B", "y", "0", "q"],
    ]
    source = table(separated(rows, "\t"), "MMStar.tsv")

    run = lab.run(source, "modality=image", "reasoner.text=B")
    first, second = (hashlib.sha256(base64.b64decode(text)).hexdigest() for text in (cat, dog))
    assert [call["pictures"] for call in lab.calls()] == [[first], [second, first], [first]]
    assert run.predictions[0]["prompt"].startswith("[IMAGE_1]\nLook.\nWhich?\nA. cat\nB. dog\n")
    assert (run.metrics["by_category"]["x"]["score"], run.metrics["by_l2_category"]["q"]["score"]) == (50, 100)

    assert "looks like the dataset itself" in lab.fails("import", source.partition("=")[2], source)
    results = lab.write(
        "results.xlsx", workbook(s=[["index", "answer", "prediction"], ["0", "A", "B"], ["2", "B", "B"]])
    )
    lab.seethink("import", results, source)
    assert [(row["status"], row["score"]) for row in lab.folders()[0].predictions] == [
        ("ok", 0),
        ("missing", 0),
        ("ok", 1),
    ]


@pytest.mark.slow
def test_an_edited_picture_beside_the_table_takes_effect(lab, table):
    before = lab.run(table(CLEAN))
    lab.calls()
    lab.write("我的 data/images/cat.png", picture_bytes("another"))

    assert lab.run(table(CLEAN)).config["experiment_id"] != before.config["experiment_id"]
    assert [call["model"] for call in lab.calls()] == ["captioner", "reasoner"]


@pytest.mark.slow
def test_pictures_with_one_name_in_two_folders_keep_their_own_captions(lab, table):
    source = table("question,image,answer\na,cats/1.png,x\nb,dogs/1.png,x\nc,dogs/2.png,x")
    lab.write("texts.csv", "text;picture\ncat;D:\\p\\cats\\1.png\ndog;D:\\p\\dogs\\1.png\npup;D:\\p\\dogs\\2.png")

    run = lab.run(source, "captioner=file", "captioner.path=texts.csv")
    assert [item["pictures"][0]["caption"] for item in run.items] == ["cat", "dog", "pup"]
