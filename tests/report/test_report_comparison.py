import itertools
import random
import re

import pytest
from made_runs import flip_run, grouped_run, multi_run
from report_page import answering, report
from report_runs import page_of, reply, right_ids, table_run

from seethink.analysis.comparison import compare
from seethink.analysis.explanation import explain_grid
from seethink.analysis.grid import build_grids


def assert_difference_is_that_of_compare(tab, first, second):
    found = compare(first, second)
    figures = re.findall(r"[-+]\d+\.\d|(?<=p = )[\d.e-]+", tab.texts(".difference")[0].replace("−", "-"))
    assert figures[:3] == [f"{figure:+.1f}" for figure in (found.difference, found.ci_low, found.ci_high)]
    assert abs(float(figures[3]) / found.p_value - 1) < 0.05
    return found


def test_a_correlation_cell_gives_the_difference_the_counts_and_their_items(grid_page, runs, tab):
    tab.open(grid_page)
    first, second = (runs[name] for name in tab.each(".matrix tbody tr", "e.dataset.run")[12::-11])
    tab.click(".matrix tbody tr:nth-child(13) td:nth-of-type(2)")

    assert tab.address == f"#items&run={first.name}&vs={second.name}"
    assert_difference_is_that_of_compare(tab, first, second)
    one, other = right_ids(first), right_ids(second)
    parts = {
        "both": one & other,
        "first": one - other,
        "second": other - one,
        "neither": set(first.results) - one - other,
    }
    assert tab.texts(".counts a") == [str(len(ids)) for ids in parts.values()]
    for pair, ids in parts.items():
        tab.click(f".counts a[href$='pair={pair}']")
        assert tab.ids == sorted(ids, key=int)[:10]
    tab.click(".difference p:last-child a")
    assert_difference_is_that_of_compare(tab, second, first)


def test_the_page_s_own_paired_test_gives_the_figures_of_compare(tmp_path, tab):
    luck = random.Random(0)
    skills = (0, 0.3, 0.5, 0.6, 0.7, 1)

    def right(count, skill):
        return [luck.random() < skill for _ in range(count)]

    def flips(name, count, skill, **options):
        return flip_run(tmp_path, name, ["RL"[one] for one in right(count, skill)], **options)

    def grouped(name, count, skill, **options):
        return grouped_run(tmp_path, name, right(count, skill), source=f"{count}.csv", text=f"{count}?", **options)

    families = [
        [flips(f"plain{at}", 30, skill) for at, skill in enumerate(skills)],
        [flips(f"authors{at}", 301, skill, start=100, authors=43) for at, skill in enumerate(skills)],
        [grouped(f"f1{at}", 40, skill, aggregate="f1") for at, skill in enumerate(skills[1:4])],
        [grouped(f"mme{at}", 48, 0.8, aggregate="mme", group_by=["pair"], categories="task") for at in range(3)],
    ]
    tab.open(page_of(tmp_path))

    for first, second in (pair for family in families for pair in itertools.combinations(family, 2)):
        found = compare(first, second)
        shown = tab.page.evaluate("(names) => pairedDifference(...names.map(findRun))", [first.name, second.name])
        assert [shown[key] for key in ("difference", "from", "to", "pValue")] == pytest.approx(
            [found.difference, found.ci_low, found.ci_high, found.p_value], abs=2e-6
        ), (first.name, second.name)


def test_the_counts_of_a_comparison_follow_the_filters_and_their_links_keep_them(grid_page, runs, tab):
    one, other = right_ids(runs["sharpF"]), right_ids(runs["blurryA"])
    strong = {str(number) for number in range(3, 36, 3)}
    tab.open(grid_page, "#items&run=sharpF&vs=blurryA&group.level=Strong")

    parts = (strong & one & other, strong & one - other, strong & other - one, strong - one - other)
    assert tab.texts(".counts a") == [str(len(ids)) for ids in parts]
    tab.click(".counts a[href$='pair=both']")
    assert set(tab.ids) == parts[0] != one & other


def test_counts_that_leave_out_items_without_points_say_so(tmp_path, tab):
    questions = [("p1", "SA", "A"), ("p2", "SA", "A"), ("p3", "OP", "")]
    multi_run(tmp_path, "first", questions, ["A", "B", "x"])
    multi_run(tmp_path, "second", questions, ["A", "A", "x"])
    tab.open(page_of(tmp_path), "#items&run=first&vs=second")

    assert tab.texts(".counts a") == ["1", "0", "1", "0"]
    assert "The counts leave out 1 item without points." in tab.texts(".difference p")


def test_each_run_shows_the_question_that_it_was_asked(tmp_path, tab):
    table_run(tmp_path, "english", lambda number: True, count=2)
    german = {"dataset": {"choice": "de", "benchmark": "seethink.benchmarks.table"}}
    table_run(tmp_path, "german", bool, 2, "Was ist Rätsel {} wert?", ["halb", "zwei", "", "vier"], **german)
    tab.open(page_of(tmp_path), "#items&run=german&id=2")

    assert tab.texts(".question") == ["Was ist Rätsel 2 wert?"]
    assert tab.texts(".options li:has(.chosen) .option-text") == ["zwei"]
    tab.choose("vs", "english")
    assert tab.texts(".question") == ["Was ist Rätsel 2 wert?", "What is riddle 2 worth?"]
    tab.follow("#items&run=english&q=Rätsel")
    assert tab.ids == []


def test_a_half_is_rounded_as_everywhere_else(tmp_path, tab):
    table_run(tmp_path, "run", lambda number: number > 3, count=16)
    tab.open(page_of(tmp_path), "#items&run=run")
    assert tab.texts("#summary b") == tab.texts(".runs b") == ["81.2"]


def test_partial_credit_and_clusters_count_as_in_compare(tmp_path, tab):
    questions = [(f"p{number // 2}", "MA", "ABC") for number in range(8)]
    first = multi_run(tmp_path, "first", questions, ["A", "AB", "ABC", "D", "A", "A", "D", "D"])
    second = multi_run(tmp_path, "second", questions, ["AB", "A", "ABC", "A", "ABC", "A", "AB", "D"])
    tab.open(page_of(tmp_path))
    tab.choose("run", "first")
    tab.choose("vs", "second")

    found = assert_difference_is_that_of_compare(tab, first, second)
    for pair, ids in (("gained", found.gained), ("lost", found.lost)):
        tab.click(f".difference a[href$='pair={pair}']")
        assert tab.ids == ids != []


def test_runs_of_two_sections_are_compared_on_the_items_that_they_share(tmp_path, tab):
    whole = table_run(tmp_path, "whole", lambda number: number > 3, count=9)
    part = table_run(tmp_path, "part", lambda number: number > 1, count=5)
    multi_run(tmp_path, "unrelated", [("p", "SA", "A")], ["A"])
    tab.open(page_of(tmp_path), "#items&run=whole")
    assert tab.each("[name=vs] option", "e.value") == ["", "part"]
    tab.choose("vs", "part")

    assert_difference_is_that_of_compare(tab, whole, part)
    assert (tab.ids, tab.texts(".counts a")) == (["1", "2", "3", "4", "5"], ["2", "0", "2", "1"])


def test_two_replies_show_their_differences_the_part_read_and_the_options_chosen(tmp_path, tab):
    table_run(tmp_path, "right", lambda number: True, count=1)
    table_run(tmp_path, "wrong", lambda number: False, count=1)
    tab.open(page_of(tmp_path), "#items&run=right&vs=wrong")

    assert tab.texts(".response pre") == [reply("right", 1, "A"), reply("wrong", 1, "D")]
    assert tab.texts(".response .read") == ["A", "D"]
    assert set(tab.texts(".response .differs.side-1")) == {"wrong", "D", "\nend1ofwrong"}
    assert tab.texts(".options li") == ["A.12true answerfirst chose", "B.two", "D.foursecond chose"]


def test_texts_too_long_to_align_are_still_marked(grid_page, tab):
    tab.open(grid_page)
    words = [f"w{number}" for number in range(4000)]
    first, second = " ".join(["start", *words, "end"]), " ".join(["begin", *words[:2000], "新", *words[2000:], "stop"])
    ranges = tab.page.evaluate(f"differingRanges({first!r}, {second!r})")
    marked = [[text[start:end] for start, end in own] for text, own in zip((first, second), ranges, strict=True)]
    assert marked == [["start", "end"], ["begin", "新", "stop"]]


def test_captions_of_any_length_show_whole_and_their_differences_are_marked(lab, tab):
    long = "a tall tree " * 150
    for name, ending in (("oak", "一棵橡树"), ("elm", "一棵榆树")):
        answering(lab, "Solution: 1", "left", "subset=test", f"captioner.text='{long}{ending}'", f"name={name}")
    tab.open(report(lab), "#items&run=oak&id=sample-fishing")
    assert set(tab.texts(".item figcaption")) == {f"{long}一棵橡树"}
    assert all(tab.each(".item figcaption", "e.scrollHeight <= e.clientHeight && e.clientHeight > 140"))

    tab.choose("vs", "elm")
    assert tab.texts("figcaption .differs") == ["橡", "榆"] * 4
    assert tab.texts(".prompt .differs") == ["橡"] * 8 + ["榆"] * 8


def test_explain_s_sentences_stand_at_the_top_and_its_lists_are_filters(grid_page, runs, tab):
    explanation = explain_grid(build_grids(list(runs.values()))[0])
    tab.open(grid_page)
    assert tab.texts(".findings li") == explanation.sentences != []

    links = tab.each(".causes a", "[e.hash, parseInt(e.textContent)]")
    for (address, count), ids in zip(links, [explanation.suspect_labels.ids], strict=True):
        tab.follow(address)
        assert (count, tab.ids, tab.notices) == (len(ids), sorted(ids, key=int)[:10], [])
    assert "1" in tab.ids  # which every run misses alike


def test_the_judge_s_verdicts_show_beside_the_rules_own(lab, tab):
    lab.write("questions.csv", "id,question,options,answer\nread,Which purrs?,cat|dog,A\nunread,Which barks?,cat|dog,B")
    lab.write("replies.csv", "id,prediction\nread,A\nunread,The one that fetches sticks.")
    lab.write_yaml("conf/judge/fake.yaml", {"_target_": "fake_models.Scripted", "model": "judge", "text": "B"})
    lab.seethink("import", "replies.csv", "dataset=table", "dataset.source=questions.csv", "judge=fake")
    page = report(lab)
    assert page.rows("breakdown")[0][1].startswith("50.0") and page.rows("runs")[0][-1] == "2 ok; 1 judged"

    tab.open(page)
    tab.click(".statuses a:last-child")
    facts = dict(zip(tab.texts("dt"), tab.texts("dd"), strict=True))
    assert tab.ids == ["unread"]
    assert [facts[name] for name in ("answer", "decided by", "judge's reply", "by the rules alone")] == [
        *("B", "the judge", "B", "no answer, 0 of 1")
    ]


def test_a_warning_stands_by_the_score_in_the_table_and_in_the_browser(tmp_path, tab):
    habit = table_run(tmp_path, "habit", lambda number: False, count=8)
    table_run(tmp_path, "sound", lambda number: True, count=8)
    tab.open(page_of(tmp_path), "#items&run=habit")

    sentence = habit.warnings["one_answer"]
    assert tab.texts(".runs tr:nth-child(3) .warning") == tab.texts("#summary .warning") == [sentence]
    assert tab.each(".grid .warned", "e.title") == [sentence]


def test_score_against_cost_places_every_run_and_leads_to_it(grid_page, runs, tab):
    tab.open(grid_page)
    points = {key: (x, y) for key, x, y in tab.each(".scatter a", "[e.hash.slice(11), e.offsetLeft, -e.offsetTop]")}

    assert points.keys() == runs.keys()
    for axis, figure in enumerate([lambda run: run.usage["reason"]["total_cost"], lambda run: run.metrics["score"]]):
        figures = [figure(runs[name]) for name in sorted(points, key=lambda name: points[name][axis])]
        assert figures == sorted(figures)
