import json
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from report_page import report
from report_runs import page_of, table_run

from seethink.benchmarks.protocol import Benchmark
from seethink.reports.groups import value_titles
from seethink.reports.mathml import typeset
from seethink.reports.questions import pieces, question


def characters(tree):
    return tree if isinstance(tree, str) else "".join(map(characters, tree[2:]))


def shown(found):
    """Formulas in angle brackets, a blank as _, and a picture as its position."""
    others = (
        piece
        if isinstance(piece, str)
        else f"⟨{characters(piece['math'])}⟩"
        if "math" in piece
        else str(piece.get("picture", "_"))
        for piece in found
    )
    return "".join(others)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"if $x^2$, \(y\) or \[z\] [MASK] [IMAGE_2]", "if ⟨x2⟩, ⟨y⟩ or ⟨z⟩ _ 1"),
        (r"$a\not=b$ $\mathbb R$ $45^\circ$ $5%$ $25/4 $", "⟨a≠b⟩ ⟨ℝ⟩ ⟨45°⟩ ⟨5%⟩ ⟨25/4⟩"),
        (r"$\begin{aligned}a&=b\\c&=d\end{aligned}$", "⟨a=bc=d⟩"),
        (r"$x_1+x_2+x_3=x_4+x_5+x_6+(-x_7)\cdot 2$", "⟨x1+⟩⟨x2+⟩⟨x3=⟩⟨x4+⟩⟨x5+⟩⟨x6+⟩⟨(−x7)·2⟩"),
        (r"a \$5 note, $5-$10 each, or $3 and then $x$", "a $5 note, $5-$10 each, or $3 and then ⟨x⟩"),
    ],
)
def test_formulas_blanks_and_pictures_take_their_places(text, expected):
    assert shown(pieces(text, "[MASK]")) == expected


@pytest.mark.parametrize(
    "latex",
    [
        r"\ce{H2O}",
        r"\frac{1}",
        "x^",
        "{x",
        "a&b",
        r"a\\b",
        r"{a\not}b",
        r"\href{javascript:1}{x}",
        "{" * 900 + "}" * 900,
    ],
)
def test_a_formula_that_cannot_be_typeset_faithfully_stays_text(latex):
    assert pieces(f"see ${latex}$.") == [f"see ${latex}$."]


@given(
    st.lists(
        st.sampled_from(
            [
                *'{}^_&x1<>"',
                *[r"\text", r"\style", r"\class", r"\color", r"\hspace{99em}", r"\mathbf", r"\frac"],
                "{a:b}",
            ]
        )
    )
)
def test_no_formula_carries_a_link_a_style_or_a_name_of_its_own(parts):
    def check(tree):
        if isinstance(tree, list):
            assert tree[0].startswith("m") and not {"href", "style", "id", "mathcolor"} & tree[1].keys()
            assert tree[1].get("class") in (None, "function") and tree[1].get("width") != "99em"
            for child in tree[2:]:
                check(child)

    check(typeset("".join(parts)))


@pytest.mark.parametrize(
    ("text", "label", "parts"),
    [
        ("Which?\nA. one\nB. [IMAGE_1]\n[IMAGE_2]", "B", ("Which?", ["one", "0"], "1")),
        ("哪个？ A．甲 B．乙 C．丙", "AC", ("哪个？", ["甲", "乙", "丙"], "")),
        ("A. Smith met B. Jones. How old is he?", "42", ("A. Smith met B. Jones. How old is he?", [], "")),
    ],
)
def test_options_that_are_lines_of_the_question_stand_apart(text, label, parts):
    found = question({"text": text, "details": {}}, label)
    assert (shown(found["stem"]), list(map(shown, found["options"])), shown(found["rest"])) == parts


def test_a_group_s_numbers_are_in_order():
    ordered = ["0.5", "1", "2", "10", "grade 9", "Grade 12"]
    assert list(value_titles(Benchmark(), "level", sorted(ordered))) == ordered


def test_the_search_finds_a_formula_as_it_is_shown(tmp_path, tab):
    table_run(tmp_path, "run", bool, 2, r"已知矩阵 $\boldsymbol{{A}}$ 和 $\mathrm{{Cu}}_{{2}} \mathrm{{O}}$, $x-{}$")
    tab.open(page_of(tmp_path))
    for phrase, ids in {"Cu2O": "12", "矩阵 A": "12", "x - 2": "2", r"\boldsymbol": "12", "Cu3O": ""}.items():
        tab.follow(f"#items&q={quote(phrase)}")
        assert tab.ids == list(ids), phrase


def test_multi_s_questions_look_as_they_do_in_the_exam(lab, reference, tab):
    for name in ("caption_direct", "image_cot"):
        answers = reference / f"multi/runs/{name}/prediction.json"
        lab.seethink("import", answers, "dataset=multi", f"dataset.source={reference}/multi/data", f"name={name}")
    page = report(lab)
    tab.open(page, "#items&id=czsx_90002_0")

    assert tab.texts(".runs .run a") == ["caption_direct", "image_cot"]
    assert {"junior high", "several pictures", "fill in the blank"} < set(
        tab.each(".breakdown th", "e.firstChild?.data")
    )
    assert tab.each(".question > *", "e.className") == ["formula", "formula", "blank", "picture"]
    assert tab.each(".options li", "e.querySelectorAll('mfrac, msqrt').length") == [0, 1, 1, 2]
    assert not set("$[\\") & set(tab.texts(".asked")[0])

    tab.follow("#items&id=gzhx_114_0")
    items = map(json.loads, (lab.root / "outputs/runs/image_cot/items.jsonl").read_bytes().splitlines())
    pictures = next(item for item in items if item["id"] == "gzhx_114_0")["pictures"]
    assert tab.each(".options li", "[e.firstChild.textContent, e.querySelector('img').src.split(',')[1]]") == [
        [f"{letter}.", page.data["pictures"][picture["sha256"][:16]]]
        for letter, picture in zip("ABCD", pictures, strict=True)
    ]
    tab.click(".options .picture")
    (small, *_), (large,) = (tab.each(f"{place} img", "e.width") for place in (".options", "dialog[open]"))
    assert large > 2 * small
    for phrase in ("Cu2O", "矩阵 A"):
        tab.follow(f"#items&q={quote(phrase)}")
        assert tab.ids, phrase
