"""Which pictures the loader gives each question."""

import base64
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from flips import picture_bytes
from loaded_table import CAT, DOG, Loaded, sha

from seethink.benchmarks.protocol import Needs
from seethink.benchmarks.table.frames import save_frame
from seethink.benchmarks.table.load import embedded_pictures, load
from seethink.files.digests import HashedFile, file_digest


@pytest.mark.parametrize(
    ("columns", "cells", "shown"),
    [
        ("photo", "images/1.png", ["images/1.png"]),
        ("image_name", "1", ["images/1.png"]),
        ("Bild,solution_image", "1.png,images/2.png", ["images/1.png"]),
        ("image,image_2", "images/1.png,images/2.png", ["images/1.png", "images/2.png"]),
        ("image,file_name", "images/1.png,IMG_0042.jpg", ["images/1.png"]),
        ("image,source", "images/1.png,https://example.org/a.png", ["images/1.png"]),
        ("A,B", "images/2.png,images/1.png", ["images/2.png", "images/1.png"]),
    ],
)
def test_pictures_are_found_under_any_name(read, columns, cells, shown):
    table = read(f"question,{columns}\nq,{cells}", "images/1.png images/2.png")
    assert (table.pictures, table.dataset.picture_doubt) == ([list(map(sha, shown))], "")


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("question,left,right\nq,images/1.png,images/2.png", "'left' or 'right'"),
        ("question,image,crop\nq,images/1.png,images/2.png", "'image' or 'crop'"),
        ("question,clip\nq,clips/1.mp4", "'clip' may be meant"),
        ("question,image_id\nq,391895", "'image_id' may be meant"),
        ("question,annotated_image\nq,images/1.png", "'annotated_image' may be meant"),
        ("question\nWhat is in ![](gone.png)?", "'gone.png' is not there"),
    ],
)
def test_pictures_in_doubt_are_named(read, content, named):
    doubt = read(content, "images/1.png images/2.png").dataset.picture_doubt
    assert named in doubt and "dataset.columns.pictures" in doubt


@pytest.mark.parametrize(
    ("paths", "files", "shown"),
    [
        ("images/1.png images/2.png", "images/1.png solutions/2.png", "images/1.png -"),
        ("images/2.png", "solutions/2.png", "-"),
        ("images/2.png", "images/1.png other/2.png", "-"),
        ("1.png 2.png", "images/1.png answers/1.png answers/2.png", "images/1.png -"),
        ("1.png 2.png", "images/1.png marked/2.png", "- -"),
        ("/old/images/1.png /old/images/2.png", "images/1.png other/2.png", "images/1.png -"),
        ("test/1.png", "train/1.png", "-"),
        ("data/test/images/1.png", "train/images/1.png", "-"),
        ("cats/1.png", "dogs/1.png", "-"),
        ("1.png", "cats/1.png dogs/1.png", "-"),
        ("1.png 2.png", "cats/1.png dogs/2.png", "cats/1.png dogs/2.png"),
        ("D:\\scans\\1.png", "images/1.png", "images/1.png"),
        ("/old/pictures/1.png", "scans/1.png", "scans/1.png"),
        ("solutions/1.png", "solutions/1.png", "solutions/1.png"),
    ],
)
def test_a_missing_picture_is_not_replaced_by_a_namesake(read, paths, files, shown):
    table = read([{"question": "q", "image": path} for path in paths.split()], files)

    assert table.pictures == [[None if name == "-" else sha(name)] for name in shown.split()]
    assert len(table.dataset.picture_faults) == shown.split().count("-")


def test_a_word_for_no_picture_is_no_path(read):
    assert read("question,scan\nq,1.png\nr,None\ns,N/A", "1.png").pictures == [[sha("1.png")], [], []]


def test_two_tables_keep_their_own_pictures(tmp_path):
    files = []
    for folder in ("cat", "dog"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "q.csv").write_text("question,image\nq,1.png")
        (tmp_path / folder / "1.png").write_bytes(picture_bytes(folder))
        files += [HashedFile(path, str(path), file_digest(path)) for path in (tmp_path / folder).iterdir()]

    pictures = [example.item.pictures[0] for example in load(files, Needs()).examples]
    assert [(picture.name, picture.sha256) for picture in pictures] == [
        ("cat/1.png", sha("cat")),
        ("dog/1.png", sha("dog")),
    ]


def test_the_files_looked_at_grow_with_the_rows_and_not_their_square(read, monkeypatch):
    joins = []
    joinpath = Path.joinpath
    monkeypatch.setattr(Path, "joinpath", lambda *parts: joins.append(1) or joinpath(*parts))
    names = [f"case_{number}/view.png" for number in range(60)]

    table = read([{"question": "q", "image": f"/old/{name}"} for name in names], " ".join(names))
    assert table.pictures == [[sha(name)] for name in names] and len(joins) < 10 * len(names)


@pytest.mark.parametrize(
    ("row", "text", "shown"),
    [
        (
            {"question": "<image 2>?", "image_1": "", "image_2": "1.png", "image_3": "2.png"},
            "[IMAGE_2]\n[IMAGE_1]?",
            "12",
        ),
        ({"question": "<image_1>, <image_0>", "images": ["1.png", "2.png"]}, "[IMAGE_2], [IMAGE_1]", "12"),
        ({"question": "<image 1>?", "explanation": "<image 2>", "images": ["1.png", "2.png"]}, "[IMAGE_1]?", "1"),
        ({"question": 'See <img src="2.png" alt="">.'}, "See [IMAGE_1].", "2"),
        (
            {"question": "<image1><image2>", "image": "1.png"},
            "[IMAGE_1]\n(part 1 of the picture)(part 2 of the picture)",
            "1",
        ),
    ],
)
def test_tags_mean_the_pictures_that_their_author_meant(read, row, text, shown):
    table = read([row], "1.png 2.png")
    assert (table.items[0].text, table.pictures) == (text, [[sha(f"{number}.png") for number in shown]])


def test_pictures_held_as_options(read):
    cat, dog = (base64.b64encode(content).decode() for content in (CAT, DOG))
    table = read(f"question,A,B,answer\nWhich barks?,{cat},{dog},B")
    assert (table.options, table.pictures) == ([["[IMAGE_1]", "[IMAGE_2]"]], [[sha("cat"), sha("dog")]])


@pytest.mark.parametrize("cell", [CAT, {"bytes": CAT, "path": None}, [{"bytes": CAT, "path": "1.png"}]])
def test_a_pictures_bytes_as_pandas_prints_them(read, cell):
    loaded = read(pd.DataFrame([{"question": "q", "decoded": cell, "answer": "x"}]).to_csv())
    assert loaded.pictures == [[sha("cat")]] and list(embedded_pictures(loaded.files, Needs())) == [CAT]


def test_a_frames_array_of_pixels_is_a_picture(tmp_path):
    frame = pd.DataFrame([{"question": "q", "frame": np.zeros((4, 4, 3), "uint8"), "answer": "x"}])
    assert all(Loaded(save_frame(frame, tmp_path), {}).pictures[0] or [None])
