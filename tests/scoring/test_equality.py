from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seethink.scoring import formulas
from seethink.scoring.equality import Matching, same_answer

# fmt: off
EQUAL = [
    ("1/2", "0.5"), ("70,000", "70000"), ("70{,}000", "70000"), ("$29.00", "29"), ("60%", "60"), ("60%", "0.6"),
    ("0.6", "60\\%"), ("72°", "72"), ("72 degrees", "$72^{\\circ}$"), ("1 1/2", "1.5"), ("3\\frac{1}{2}", "3.5"),
    ("1.6 × 10^-19", "1.6e-19"), ("3 million", "3,000,000"), ("9 square centimeters", "9 cm²"), ("−4", "-4 ."),
    ("2√2", "\\sqrt{8}"), ("sqrt(3)/2", "\\frac{\\sqrt{3}}{2}"), ("14π", "$14 \\pi$"), ("\\frac{2}{4}", "\\dfrac12"),
    ("y=3x", "3 x-y=0"), ("(x+1)^2", "x^2+2x+1"), ("x > -1/4", "\\left(-\\frac{1}{4},+\\infty\\right)"),
    ("\\{2,1\\}", "\\{1,2\\}"), ("(3, 0.5)", "(3,\\frac{1}{2})"), ("4", "x=4"), ("NO", "no"), ("b", "B"),
    ("1-ln2", "1-\\ln 2"), ("\\frac{\\pi}{2}", "\\pi/2"), ("5 m/s", "5"),
]
DIFFERENT = [
    ("0.33", "1/3"), ("0.333333", "1/3"), ("7", "007"), ("4 cm", "4 m"), ("4m", "4"), ("60%", "0.6%"), ("y=4", "x=4"),
    ("1e-9", "2e-9"), ("\\sqrt{2} \\times 10^{-20}", "\\sqrt{3} \\times 10^{-20}"), ("dog", "god"), ("AB", "BA"),
    ("H2O", "HO2"), ("CO", "Co"), ("aabb", "AaBb"), ("10-20", "20-30"), ("2020-01-05", "2020-05-01"), ("3:30", "1:10"),
    ("1, 2, 3", "3, 2, 1"), ("(1,2)", "(2,1)"), ("[1,2]", "(1,2)"), ("1 2", "12"), ("1 2", "3"), ("3", "3 Musketeers"),
    ("1,5", "15"), ("2", "2x+y=2"), ("1/0", "2/0"), ("3 million", "3"), ("2ab", "2"), ("x^2", "X^3"), ("1.2.3", "1.23"),
    ("2/4/2020", "1/2/2020"), ("2 or 3", "2"), ("5 and 6", "11"), ("x=1, x=2", "2"), ("\\pm 2", "2"),
]
# fmt: on


def test_values_are_equal_however_they_are_written():
    assert [pair for pair in EQUAL if not same_answer(*pair)] == []


def test_what_only_looks_alike_is_not_equal():
    assert [pair for pair in DIFFERENT if same_answer(*pair)] == []


def test_a_tolerance_and_stated_places_reach_formulas():
    assert same_answer("3.1", "\\pi", Matching(tolerance=0.02))
    assert not same_answer("3", "\\pi", Matching(tolerance=0.02))
    assert same_answer("\\sqrt{2}", "1.41", Matching(decimals=2))
    assert same_answer("0.215", "0.22", Matching(decimals=2))
    assert not same_answer("0.214", "0.22", Matching(decimals=2))


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.integers(-(10**9), 10**9), st.integers(1, 999))
def test_plain_numbers_are_compared_exactly(numerator, denominator):
    assert same_answer(f"{numerator:,}.0", f"{numerator * denominator}/{denominator}")
    assert not same_answer(f"{numerator + 1}/{denominator}", f"{numerator}/{denominator}")


@pytest.mark.slow
def test_an_endless_comparison_is_ended_off_the_main_thread(monkeypatch):
    with ThreadPoolExecutor(2) as threads:
        with monkeypatch.context() as patch:
            patch.setattr(formulas, "SECONDS", 0.3)
            assert threads.submit(same_answer, "(x+1)^{9^{9^{9}}}", "x^2+1").result() is None
        assert list(threads.map(same_answer, ["\\sqrt{12}", "\\sqrt{13}"], ["2\\sqrt{3}"] * 2)) == [True, False]
