import pytest
from made_runs import flip_run, grouped_run, model

from seethink.analysis.comparison import compare
from seethink.analysis.grid import build_grids
from seethink.analysis.grid_formats import as_text
from seethink.analysis.methods import write_methods
from seethink.benchmarks.protocol import find_benchmark

OUR_RULES = find_benchmark("seethink.benchmarks.table").scoring


@pytest.mark.parametrize(
    ("config", "words"),
    [
        (
            {"reasoner": model("x", quantisation="4bit", max_picture_side=512)},
            "quantisation 4bit, max_picture_side 512",
        ),
        ({"reasoner": model("x", not_yet_invented={"depth": 3})}, "not_yet_invented.depth 3"),
        ({"captioner": model("c", dtype="bfloat16")}, "dtype bfloat16"),
        ({"summariser": model("s", instruction="Shorten it.")}, "asked “Shorten it.”"),
        ({"perturb": {"choice": "absent", "effect": "absent"}}, "The pictures were left out"),
        ({"prompt": {"choice": "direct", "swap": True}}, "“direct” (swap true)"),
        ({"perturb": {"choice": "blur", "effect": "blur", "amount": 0.02}}, "perturb.amount 0.02"),
    ],
)
def test_every_setting_that_could_change_a_result_is_stated(tmp_path, config, words):
    run = grouped_run(tmp_path, "one", [1, 0], config={"reasoner": model("x", timeout=77)} | config)

    paragraph = write_methods([run]).paragraph

    assert words in paragraph and "timeout" not in paragraph and OUR_RULES in paragraph


def test_another_metric_or_scorer_is_not_described_as_our_rules(tmp_path, monkeypatch):
    by_metric = write_methods([grouped_run(tmp_path, "one", [1, 0], metric="anls")]).paragraph
    run = grouped_run(tmp_path, "two", [1, 0])
    monkeypatch.setattr("seethink.benchmarks.table.score.grade.__module__", "mine.score")
    by_scorer = write_methods([run]).paragraph

    assert "the metric anls" in by_metric and "the module mine.score" in by_scorer
    assert OUR_RULES not in by_metric + by_scorer


def test_a_study_gets_one_paragraph_and_each_benchmarks_bibtex_once(tmp_path):
    options = {"source": "pope.csv", "aggregate": "f1", "citation": "@misc{mine}"}
    runs = [grouped_run(tmp_path, f"p{name}", [1, 0], config={"reasoner": model(name)}, **options) for name in "xy"]
    runs += [flip_run(tmp_path, f"f{name}", "L-", reasoner=model(name)) for name in "xy"]

    written = write_methods(runs)

    assert "\n" not in written.paragraph
    for words in ("“pope”", "“flip”", "Answers came from x", "On pope, the score is the F1", "2 had no readable"):
        assert written.paragraph.count(words) == 1, words
    other = flip_run(tmp_path, "z", "LL", reasoner=model("z"), prompt={"choice": "cot", "reasoning": True})
    assert "For “z”, the prompt “cot”" in write_methods([*runs, other]).paragraph
    assert written.bibtex.count("@misc{mine}") == written.bibtex.count("@inproceedings{plesner2025flip") == 1


def test_a_key_that_an_earlier_release_stored_is_in_no_paragraph_table_or_comparison(tmp_path):
    keys = {"one": "hunter2" * 3, "two": "hunter3" * 3}
    runs = [flip_run(tmp_path, name, "LR", reasoner=model("x", api_key=key)) for name, key in keys.items()]

    shown = [write_methods(runs).paragraph, as_text(*build_grids(runs)), compare(*runs).as_json()]

    assert runs[0].stored_config["reasoner"]["api_key"] == keys["one"] and "hunter" not in " ".join(shown)
