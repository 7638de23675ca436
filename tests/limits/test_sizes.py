"""Input above a limit is refused before any work is spent on it."""

import io
import struct
import tarfile
import zipfile
import zlib

import pytest
from faulty_server import Answer, completion
from PIL import Image

from seethink import UserError
from seethink.benchmarks.flip.parse import read_choice
from seethink.core import limits
from seethink.files.archives import unpack
from seethink.files.picture_stacks import write_stack
from seethink.files.pictures import open_picture


@pytest.fixture(autouse=True)
def pillows_limit_is_restored(monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", Image.MAX_IMAGE_PIXELS)


def png_claiming(path, width, height):
    """It has one pixel's data, so that decoding it would fail in another way."""
    Image.new("L", (1, 1)).save(path)
    raw = path.read_bytes()
    header = raw[12:16] + struct.pack(">II", width, height) + raw[24:29]
    path.write_bytes(raw[:12] + header + struct.pack(">I", zlib.crc32(header)) + raw[33:])
    return path


@pytest.mark.parametrize("side", [15_812, 100_000])
def test_a_picture_is_refused_from_its_header(tmp_path, side, recwarn):
    with pytest.raises(UserError, match=r"'big\.png' has more than the limit of 250,000,000 pixels"):
        open_picture(png_claiming(tmp_path / "a.png", side, side), "big.png")
    assert not recwarn


def test_a_picture_at_the_limit_opens_and_a_stack_above_it_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PICTURE_PIXELS", 100)
    Image.new("RGB", (100, 1)).save(tmp_path / "a.png")
    wide = open_picture(tmp_path / "a.png", "a.png")

    with pytest.raises(UserError, match=r"100 x 1, 1 x 5 has more than the limit of 100 pixels"):
        write_stack(tmp_path / "stack", [wide, Image.new("RGB", (1, 5))])
    assert [path.name for path in tmp_path.iterdir()] == ["a.png"]


def packed(path, sizes, links=0):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for number, size in enumerate(sizes):
                archive.writestr(str(number), bytes(size))
        return path
    with tarfile.open(path, "w:gz") as archive:
        for number, size in enumerate([*sizes, *[0] * links]):
            member = tarfile.TarInfo(str(number))
            member.size = size
            if number >= len(sizes):
                member.type, member.linkname = tarfile.LNKTYPE, "0"
            archive.addfile(member, io.BytesIO(bytes(size)))
    return path


@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz"])
@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [
        ("ARCHIVE_MEMBERS", 2, "holds more than the limit of 2 members"),
        ("ARCHIVE_BYTES", 2_000_000, "unpacks to more than 2,000,000 bytes"),
        ("ARCHIVE_BYTES_AT_ANY_RATIO", 2_000_000, "unpacks to more than 2,000,000 bytes"),
    ],
)
def test_an_archive_above_a_limit_is_refused_before_anything_is_written(
    tmp_path, monkeypatch, name, limit, value, cause
):
    monkeypatch.setattr(limits, limit, value)
    unpack(packed(tmp_path / name, [1_000_000] * 2), tmp_path / "within")

    with pytest.raises(UserError, match=f"{name}: {cause}.*unpack it yourself"):
        unpack(packed(tmp_path / name, [1_000_000, 1_000_000, 1]), tmp_path / "above")
    assert [len(list((tmp_path / folder).iterdir())) for folder in ("within", "above")] == [2, 0]


def test_links_count_as_the_copies_that_they_become(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", 2500)

    with pytest.raises(UserError, match="unpacks to more than 2,500 bytes"):
        unpack(packed(tmp_path / "a.tar.gz", [1000], links=2), tmp_path / "out")


def test_an_over_long_reply_is_cut_counted_and_not_paid_for_again(lab, server):
    endless = completion("(" * (limits.REPLY_CHARACTERS + 1))
    server.script = lambda request: endless if request.number == 1 else completion(reasoning="short")
    overrides = [*server.role(price_input=1, price_output=1, max_cost=1), "subset.limit=3", "prompt=cot"]

    run = lab.run(*overrides)
    assert "a reply of 2,000,001 characters was cut at the limit of 2,000,000" in lab.err
    (row,) = [row for row in run.predictions if row["status"] != "ok"]
    assert (row["status"], len(row["response"])) == ("truncated", limits.REPLY_CHARACTERS)
    assert "was cut at the limit" in row["error"]
    assert run.usage["reason"]["completion_tokens"] == 30

    first = run.results
    assert (lab.run(*overrides).results, len(server.requests)) == (first, 3)


def test_over_long_thinking_does_not_cost_the_answer(lab, server, monkeypatch):
    monkeypatch.setattr(limits, "REPLY_CHARACTERS", 20)
    server.script = lambda request: completion(reasoning="hm " * 20)

    (row,) = lab.run(*server.role(), "subset.limit=1", "prompt=cot").predictions
    assert (row["status"], len(row["reasoning"])) == ("ok", 20)


def test_a_body_nested_too_deeply_fails_only_its_own_call(lab, server):
    server.script = lambda request: Answer(b"[" * 100_000) if request.item == 1 else completion()

    run = lab.run(*server.role(retries=0, accept_errors=0.5), "subset.limit=3")
    assert (run.metrics["status"]["ok"], run.metrics["status"]["error"]) == (2, 1)


@pytest.mark.parametrize("marks", ["\u0315\u0300", "\u0f73", "\uff9e\u0300"])
def test_a_flood_of_combining_marks_leaves_the_answer_readable(marks):
    assert read_choice(f"a{marks * 100_000}\nSolution: ２").choice == 2
