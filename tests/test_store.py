"""The response store's records and keys."""

import dataclasses
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seethink import Generation, Message, PictureFile, Reply, Request, UserError
from seethink.files import digests
from seethink.files.digests import content_digest, digest
from seethink.store.replies import ReplyStore, request_key

MODEL = {"backend": "test"}
AWKWARD = ["", "NA", "007", " two\r\nlines\n", "答案是 2\u2028", "\x00", "cut \ud83d", "\\ud83d", "long " * 20_000]

texts = st.text() | st.sampled_from(AWKWARD)
replies = st.builds(
    Reply,
    text=texts,
    stop=st.sampled_from(["stop", "length", "refusal"]),
    reasoning=st.none() | texts,
    prompt_tokens=st.integers(0, 10**6),
)


def keep(folder, records):
    with ReplyStore(folder, MODEL).writer() as append:
        for key, reply in records.items():
            append(key, reply)


def keyed(values):
    return {digest(number): reply for number, reply in enumerate(values)}


def test_awkward_texts_come_back_unchanged(tmp_path):
    records = keyed(map(Reply, AWKWARD))
    keep(tmp_path, records)

    assert ReplyStore(tmp_path, MODEL).find(records) == records
    assert ReplyStore(tmp_path, {"backend": "another"}).find(records) == {}


@settings(max_examples=25)
@given(st.lists(st.dictionaries(st.integers(0, 5).map(digest), replies), max_size=4))
def test_what_many_writers_kept_comes_back_and_the_first_record_wins(writers):
    with tempfile.TemporaryDirectory() as folder:
        expected = {}
        for records in writers:
            keep(Path(folder), records)
            expected = records | expected

        assert ReplyStore(Path(folder), MODEL).find([digest(number) for number in range(7)]) == expected


def test_a_record_torn_at_any_byte_costs_only_itself(tmp_path):
    records = keyed([Reply("first"), Reply("第二")])
    keep(tmp_path, records)
    (log,) = tmp_path.rglob("*.log")
    first, second = log.read_bytes().splitlines(keepends=True)

    for length in range(len(second) - 1):
        for padding in (b"", bytes(40)):
            log.write_bytes(first + second[:length] + padding)
            assert ReplyStore(tmp_path, MODEL).find(records) == {digest(0): Reply("first")}
    keep(tmp_path, {digest(1): Reply("第二")})
    assert ReplyStore(tmp_path, MODEL).find(records) == records


def test_a_record_with_any_byte_changed_is_never_believed(tmp_path):
    records = keyed([Reply("Solution: 1"), Reply("Solution: 2")])
    keep(tmp_path, records)
    (log,) = tmp_path.rglob("*.log")
    whole = log.read_bytes()

    for position in range(len(whole)):
        log.write_bytes(whole[:position] + bytes([whole[position] ^ 3]) + whole[position + 1 :])
        assert ReplyStore(tmp_path, MODEL).find(records).items() <= records.items()


def test_a_store_of_a_later_format_is_refused_and_left_alone(tmp_path):
    (tmp_path / "store.json").write_text('{"format_version": 99}')

    with pytest.raises(UserError, match="has format 99"):
        ReplyStore(tmp_path, MODEL)
    assert [path.name for path in tmp_path.iterdir()] == ["store.json"]


def picture(sha256="ab" * 32, name="cat.png"):
    return PictureFile(sha256, Path(name), name)


def asking(*parts, role="user", **generation):
    return Request((Message(role, parts),), Generation(**generation))


def test_whatever_can_change_a_reply_changes_the_key():
    other = picture("cd" * 32)
    requests = [
        asking("a", picture()),
        asking("b", picture()),
        asking("a ", picture()),
        asking("a", other),
        asking(picture(), "a"),
        asking("a", picture(), other),
        asking("a", other, picture()),
        asking("a", picture().sha256),
        asking("a", picture(), role="system"),
        Request((Message("user", ("a",)), Message("user", (picture(),)))),
        *(
            asking("a", picture(), **{field.name: value})
            for field in dataclasses.fields(Generation)
            if field.name != "limit_is_default"
            for value in (0, 1)
        ),
    ]
    keys = {request_key(request, attempt) for request in requests for attempt in (1, 2)}

    assert len(keys) == 2 * len(requests)
    assert request_key(asking("a", picture(name="renamed.jpg"), limit_is_default=True)) == request_key(requests[0])


def test_an_edit_that_keeps_size_and_time_is_noticed(tmp_path, monkeypatch):
    monkeypatch.setattr(digests, "_SETTLED_AFTER_NS", 0)
    file, store = tmp_path / "data/picture.png", tmp_path / "store"
    file.parent.mkdir()
    file.write_bytes(b"old")
    before, stat = content_digest(file.parent, store), file.stat()

    while file.stat().st_ctime_ns == stat.st_ctime_ns:  # what the settling time is for
        file.write_bytes(b"new")
        os.utime(file, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert content_digest(file.parent, store) != before

    file.write_bytes(b"old")
    assert content_digest(file.parent, store) == before
