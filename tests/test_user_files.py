"""The one reading layer, under the small files that users bring."""

import csv
import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seethink import UserError
from seethink.core import limits
from seethink.core.guesses import recording
from seethink.files.decoding import read_text
from seethink.files.ids import read_ids
from seethink.files.json_yaml import read_mapping
from seethink.files.tables import is_table, read_table
from seethink.files.writing import write_yaml

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "gb18030")


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("ids.txt", "007\r\n\r\n# a comment\r\n 题目一 \r\nNA"),
        ("ids.txt", '["007", "题目一", "NA"]'),
        ("ids.csv", '"007",\n"题目一",\n"NA",\n'),
        ("ids.txt", "ID\n007\n题目一\nNA\n"),
        ("ids.csv", "My list\n\nnote; Question ID \nx;007\n;题目一\n;\ny;NA\n"),
    ],
)
def test_ids_as_people_save_them(tmp_path, name, content, encoding):
    (tmp_path / name).write_bytes(content.encode(encoding))
    assert [written for _, written in read_ids(tmp_path / name)] == ["007", "题目一", "NA"]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_yaml_as_people_save_it(tmp_path, encoding):
    (tmp_path / "params.yaml").write_bytes("captioner: fake\r\nset:\r\n  name: 第一次\r\n".encode(encoding))
    assert read_mapping(tmp_path / "params.yaml") == {"captioner": "fake", "set": {"name": "第一次"}}


@given(
    st.lists(st.lists(st.text(st.sampled_from('a0 ,;\t"\n图|')).map(str.strip), min_size=2, max_size=2), max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from(ENCODINGS),
)
def test_any_cells_come_back_as_they_were_written(tmp_path_factory, rows, separator, encoding):
    out, path = io.StringIO(), tmp_path_factory.mktemp("table") / "table.csv"
    csv.writer(out, delimiter=separator).writerows([["问题 title"], ["id", "text"], *rows])
    path.write_bytes(out.getvalue().encode(encoding))

    assert [list(row.values()) for _, row in read_table(path, ("id", "text"))] == [row for row in rows if any(row)]


@pytest.mark.parametrize("suffix", [".json", ".yaml"])
@pytest.mark.parametrize("depth", [limits.NESTING, 1_000_000])
def test_nesting_beyond_the_limit_is_refused(tmp_path, suffix, depth):
    path = tmp_path / f"deep{suffix}"
    path.write_text('{"a": ' + "[" * (limits.NESTING - 1) + "]" * (limits.NESTING - 1) + "}")
    assert json.dumps(read_mapping(path)) == path.read_text()

    path.write_text('{"a": ' + "[" * depth + "]" * depth + "}")
    with pytest.raises(UserError, match="nested deeper than the limit of 100 levels"):
        read_mapping(path)


def test_aliases_cannot_multiply_without_end(tmp_path):
    lines = ["k0: &k0 [x]", *(f"k{n + 1}: &k{n + 1} [{', '.join([f'*k{n}'] * 9)}]" for n in range(12))]
    (tmp_path / "a.yaml").write_text("\n".join(lines))
    with pytest.raises(UserError, match="its aliases stand for more than"):
        read_mapping(tmp_path / "a.yaml")


def test_a_packed_table_has_the_limit_of_an_archive(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", 1000)
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"a" * 1001))
    with pytest.raises(UserError, match="more than the limit of 1,000 bytes"):
        read_text(tmp_path / "a.csv.gz")


QUESTIONS = {
    "cp1252": "Welche Größe",
    "cp1251": "Какого цвета кошка?",
    "cp932": "画像の中に何人いますか。",
    "cp949": "이것은 무엇입니까?",
    "big5": "這是什麼動物？",
    "gb18030": "这是什么动物？",
    "utf-16": "Größe 猫",
    "utf-16-le": "Größe 猫",
}


@pytest.mark.parametrize("encoding", QUESTIONS)
def test_one_row_is_enough_to_tell_the_encoding_which_is_named(tmp_path, encoding):
    (tmp_path / "q.csv").write_bytes(f"id,question,answer\n1,{QUESTIONS[encoding]},B\n".encode(encoding))

    with recording() as inferred:
        assert [row["question"] for _, row in read_table(tmp_path / "q.csv")] == [QUESTIONS[encoding]]
    assert inferred["encoding of q.csv"].startswith(encoding)


@pytest.mark.slow
def test_a_key_states_the_encoding_of_each_kind_of_file(lab):
    """These bytes are valid UTF-8 too, or in an encoding that is never detected."""
    lab.write("q.csv", "id,question,image,answer\nż,Który?,a.png,x\nb,Two?,a.png,x\n".encode("cp1250"))
    lab.write("ids.txt", "ż\n".encode("iso8859-2"))
    lab.write("captions.csv", "a.png,一只猫\n".encode("gb18030"))
    files = ["dataset=table", "dataset.source=q.csv", "subset.ids=ids.txt", "captioner=file"]
    files += ["captioner.path=captions.csv", "subset.encoding=iso8859-2"]

    run = lab.run(*files, "dataset.encoding=cp1250", "captioner.encoding=gb18030")

    (item,) = run.items
    assert (item["id"], item["pictures"][0]["caption"]) == ("ż", "一只猫") and "Który?" in item["text"]
    assert "'polish' is no encoding" in lab.fails("run", *files, "dataset.encoding=polish")
    assert "row 2 is not utf-8 text" in lab.fails("run", *files, "dataset.encoding=utf-8")


def test_one_stray_byte_does_not_garble_a_file_in_utf8(tmp_path):
    (tmp_path / "a.txt").write_bytes("图中有几只猫\n".encode() + b"caf\xe9")
    with pytest.raises(UserError, match="row 2 is not utf-8 text"):
        read_text(tmp_path / "a.txt")


@pytest.mark.parametrize("header", ["question,A,B,C,D,answer", ",question,A,B,C,D", "Frage,A,B,C,D,Lösung"])
@pytest.mark.parametrize("at", [0, 2])
@pytest.mark.parametrize("title", ["", "Quiz, spring\n", "label,v2\n\n", ",Question,,,,\n"])
def test_a_row_of_data_is_never_taken_for_the_header(tmp_path, header, at, title):
    rows = [f"{number},a,b,c,d,e" for number in range(4)]
    rows.insert(at, "Which word?,prompt,label,hint,token,e")
    (tmp_path / "q.csv").write_text(title + "\n".join([header, *rows]))
    expected = ("question", "answer", "prompt", "label", "hint", *(("frage", "lösung") if title else ()))

    assert len(list(read_table(tmp_path / "q.csv", expected))) == 5


@pytest.mark.parametrize("header", ["question,Lösung", "question,,answer"])
def test_a_short_or_gapped_header_is_still_the_header(tmp_path, header):
    gap = "," * (header.count(",") - 1)
    (tmp_path / "q.csv").write_text(f"{header}\nWhat?,{gap}x\nprompt,{gap and 'hint,'}label\n")
    rows = read_table(tmp_path / "q.csv", ("question", "answer", "prompt", "label", "hint"))
    assert [row["question"] for _, row in rows] == ["What?", "prompt"]


@pytest.mark.parametrize("padded", [0, 1, 2, 1200])
def test_any_row_may_have_any_number_of_empty_cells_at_its_end(tmp_path, padded):
    lines = ["id,text", *(f"{number},x" for number in range(1200))]
    lines[padded] += "," * 40
    (tmp_path / "a.csv").write_text("\n".join(lines))
    assert [row for _, row in read_table(tmp_path / "a.csv")] == [{"id": str(n), "text": "x"} for n in range(1200)]


def test_a_row_beyond_the_limit_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("id,text\n1,x" + "," * limits.COLUMNS)
    with pytest.raises(UserError, match="more than the limit of 20,000 cells"):
        list(read_table(tmp_path / "a.csv"))


def test_a_json_list_of_objects_is_a_table(tmp_path):
    (path := tmp_path / "a.json").write_text(' [\n {"ID": 7, "price": 1.50, "options": ["a", null]}]', "utf-16")
    assert is_table(path) and list(read_table(path)) == [(1, {"id": "7", "price": "1.50", "options": ["a", ""]})]

    rows = list(read_table(path))
    assert list(read_table(path.rename(tmp_path / "a.jsonl"))) == rows
    path.write_text('{"id": 1}\r\n{"id": 2}')
    assert is_table(path) and len(list(read_table(path))) == 2

    for other in ('["a"]', '{"a": [{}]}'):
        path.write_text(other)
        assert not is_table(path)


def test_the_row_of_an_open_quote_is_named_however_far_down_it_is(tmp_path):
    (tmp_path / "a.csv").write_text("id,text\n" + '1,"two\nlines"\n' * 1500 + '2,"open\n3,x\n')
    with pytest.raises(UserError, match="row 1502: cannot be read"):
        list(read_table(tmp_path / "a.csv"))


def test_a_list_of_ids_with_several_id_columns_is_read_by_the_datasets(tmp_path):
    (path := tmp_path / "ids.csv").write_text("id,pid\n1,7\n2,1\n")

    assert read_ids(path, "pid", {"1", "2", "7"}) == read_ids(path, None, {"7", "1"}) == [(2, "7"), (3, "1")]
    with pytest.raises(UserError, match="the ids could be in id or pid"):
        read_ids(path, None, {"1", "2", "7"})


def test_half_a_character_leaves_a_yaml_file_readable(tmp_path):
    write_yaml(tmp_path / "config.yaml", {"served": ["gpt-\ud83d", "C:\\uD83D\n"]})
    assert read_mapping(tmp_path / "config.yaml") == {"served": ["gpt-\ufffd", "C:\\uD83D\n"]}


@pytest.mark.slow
def test_what_was_inferred_is_one_line_and_in_the_run_also_from_a_stored_manifest(lab):
    lab.write("q.csv", "My quiz\nid,question,image,answer\n1,Welche Größe?,a.png,x\n".encode("cp1252"))
    lab.write("c.csv", "image,generated_caption,label\na.png,a pet,cat\n")

    for _ in range(2):
        run = lab.run("dataset=table", "dataset.source=q.csv", "captioner=file", "captioner.path=c.csv")
        (line,) = (line for line in lab.err.splitlines() if "q.csv" in line)
        assert "cp1252" in line and "row 2" in line
        assert run.config["inferred"]["header of q.csv"] == "row 2"
        assert run.config["inferred"]["text column of c.csv"] == "generated_caption"
