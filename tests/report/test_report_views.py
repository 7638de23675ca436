"""The leaderboard, a diagnosis, checkpoints and undecided replies, in the report of one study."""

import csv
import random
import shutil
from pathlib import Path

import pytest
from made_runs import grouped_run, model
from planted import planted_model, write_questions
from report_page import report
from report_runs import page_of

import seethink
from seethink.runs.folder import Run

pytestmark = pytest.mark.slow
MARKUP = "<b onclick='x'>bold</b>"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Two models on two benchmarks, of which one has another scale, and a training's checkpoints on the first."""
    root, luck = tmp_path_factory.mktemp("study"), random.Random(0)
    mme = {"source": "pairs.csv", "aggregate": "mme", "group_by": ["pair"], "categories": "task"}

    def add(name, skill, reasoner, **options):
        grouped_run(root, name, [luck.random() < skill for _ in range(40)], config={"reasoner": reasoner}, **options)

    for label, skill in ((MARKUP, 0.95), ("weak", 0.4)):
        add(f"charts-{skill}", skill, model(label), source="charts.csv")
        add(f"pairs-{skill}", skill, model(label), **mme)
    for step, skill in ((500, 0.2), (1000, 0.9), (2000, 0.85)):
        folder = f"lora/checkpoint-{step}"
        add(f"step{step}", skill, model(folder, choice="local"), source="charts.csv")
    return page_of(root)


@pytest.fixture(scope="module")
def diagnosed(new_workspace, tmp_path_factory):
    """A diagnosis, in which the last 4 of the 40 items have no reference description, and its report."""
    root = shutil.copytree(new_workspace, tmp_path_factory.mktemp("diagnosed") / "workspace")
    questions = write_questions(root / "squares", 40, described=lambda number: number < 36)
    planted = planted_model(sees=lambda number: number % 3 > 0, thinks=lambda number: number % 7 > 0)
    found = seethink.diagnose(*questions, "modality=image", reasoner=planted, workspace=root)
    return found, page_of(root, picture_budget=1)


def test_the_leaderboard_comes_first_with_the_command_s_figures_and_leads_to_its_runs(study, grid_page, tab):
    table = seethink.leaderboard(workspace=study.path.parent).table.set_index("model")
    tab.open(study)

    assert tab.each("section", "e.id")[0] == "leaderboard" and "Leaderboard" not in grid_page.texts("nav")[0]
    assert tab.texts(".leaderboard thead th") == ["model", "charts", "pairs", "mean"]
    assert tab.texts(".leaderboard tbody th") == list(table.index) and MARKUP in table.index[0]
    assert tab.each(".leaderboard td", "e.querySelector('b')?.textContent ?? 'nan'") == [
        f"{score:.1f}" for score in table[["charts", "pairs", "mean"]].to_numpy().flat
    ]
    assert tab.each(".leaderboard tr:first-child td", "e.classList.contains('best')") == [True] * 3
    tab.click(".leaderboard tr:nth-child(2) td:nth-of-type(2) a")
    assert tab.address == "#items&run=pairs-0.4"


def test_checkpoints_are_plotted_by_step_with_the_best_and_its_ties(study, tab):
    tab.open(study)

    points = tab.each(".curve a", "[e.className, parseFloat(e.style.left), parseFloat(e.style.bottom)]")
    kinds, lefts, heights = zip(*points, strict=True)
    assert kinds == ("", "best", "tied") and lefts == (25, 50, 100) and heights[0] < heights[2] < heights[1]
    scores = [Run(study.path.parent / f"outputs/runs/step{step}").metrics["score"] for step in (500, 1000, 2000)]
    assert tab.texts(".steps b") == [f"{score:.1f}" for score in scores]
    tab.click(".steps li:nth-child(2) a")
    assert tab.address == "#items&run=step1000"


def test_a_diagnosis_gives_its_figures_and_each_count_leads_to_its_items(diagnosed, tab):
    found, page = diagnosed
    tab.open(page)

    assert tab.texts(".diagnosis .findings li") == found.sentences and len(page.rows("runs")) == 1
    assert tab.texts(".given b") == [f"{own.score:.1f}" for own in found.conditions.values()]
    lengths = tab.each(".chart .loss i", "100 * e.offsetWidth / e.parentElement.offsetWidth")
    assert lengths == pytest.approx([found.loss.score, found.loss.seeing, found.loss.thinking], abs=0.5)
    links = tab.each(".diagnosis :is(.causes, .categories) a", "[e.hash, parseInt(e.textContent)]")
    assert [count for _, count in links] == [*(len(own.ids) for own in found.items.values()), 20, 16]
    for address, count in links:
        tab.follow(address)
        assert (tab.texts("#found"), tab.notices) == ([f"{count} of 40 items"], [])


def test_an_item_has_its_replies_under_all_conditions_side_by_side(diagnosed, tab):
    found, page = diagnosed
    item, key = found.items["seeing"].ids[0], page.data["sets"][1]["key"]
    rows = [{row["id"]: row for row in Run(Path(own.folder)).predictions()} for own in found.conditions.values()]
    tab.open(page, f"#items&set={key}&id={item}")

    assert tab.texts(".conditions .response pre") == [own[item]["response"] for own in rows]
    assert tab.each(".conditions h5", "e.lastChild.data.slice(3)") == [own.given for own in found.conditions.values()]
    assert len(set(tab.each(".conditions > *", "e.offsetTop"))) == 1
    assert tab.texts(".described")[-1].startswith("The square is") and tab.texts(".finding")[0].startswith("seeing")
    own_picture, other_picture = tab.each(".item img", "e.src")
    assert own_picture != other_picture
    tab.choose("id", "q39")
    assert tab.texts(".conditions > :last-child p") == ["This item has no reference description."]


def test_a_diagnosis_whose_run_is_gone_is_left_out_with_a_note(diagnosed, tmp_path, capsys):
    found, page = diagnosed
    root = shutil.copytree(page.path.parent, tmp_path / "copy")
    shutil.rmtree(root / "outputs/runs" / found.conditions["absent"].run)

    assert "Diagnosis" not in page_of(root).texts("nav")[0]
    assert "a diagnosis is left out of the report" in capsys.readouterr().err


def test_the_views_fit_a_phone_and_a_keyboard_reaches_their_items(study, diagnosed, tab):
    for page, section in ((study, "leaderboard"), (study, "checkpoints"), (diagnosed[1], "diagnosis")):
        tab.open(page, width=360)
        tab.press(*["Tab"] * (2 if section == "checkpoints" else 1), "Enter", "Tab")
        assert tab.each(":focus", "e.closest('section').id")[0].startswith(section)
        tab.press("Enter")
        assert tab.each(":focus", "e.id") == ["items"] and tab.ids and "=" in tab.address
        assert tab.each("html", "e.scrollWidth <= e.clientWidth") == [True]


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs apt-get install poppler-utils")
def test_paper_has_a_diagnosis_with_every_condition_of_an_item(diagnosed, tab):
    found, page = diagnosed
    tab.open(page, f"#items&set={page.data['sets'][1]['key']}&id=q1")

    overview, items = " ".join(tab.printed()).split("Item browser")

    assert all(f"{own.score:.1f}" in overview and own.given in items for own in found.conditions.values())


def test_undecided_replies_give_a_range_and_people_s_marks_are_named(lab, tab):
    replies = {"Paris": "The Louvre is in Paris.", "New York": "They call it NYC.", "Rome": "It is Roma, I believe."}
    lab.write_json("cities.json", [{"id": city, "question": "Where?", "answers": [city, "Xanadu"]} for city in replies])
    lab.write_json("replies.json", [{"id": city, "prediction": text} for city, text in replies.items()])
    lab.seethink("import", "replies.json", "dataset=table", "dataset.source=cities.json", "name=model")
    sheet = seethink.review("model").path
    rows = list(csv.DictReader(sheet.read_text("utf-8-sig").splitlines()))
    with sheet.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(row | {"verdict": "" if row["id"] == "New York" else "yes"} for row in rows)
    lab.seethink("review", "model", "--verdicts", sheet)
    page = report(lab)

    ((_, score, _, counts),) = page.rows("runs")
    assert score.startswith("66.7") and score.endswith("up to 100.0")
    assert counts.endswith("2 marked by a person, in whose sample the rules agreed on 1 of 1")
    assert "run again with a judge" in page.texts("p", "undecided")[0]
    tab.open(page)
    tab.click(".runs .upper a")
    assert tab.ids == ["New York"] and "undecided by the rules" in tab.texts("dd")[0]
    tab.follow("#items&id=Paris")
    facts = dict(zip(tab.texts("dt"), tab.texts("dd"), strict=True))
    assert facts["decided by"] == "a person" and facts["extractor"] and "holding the reference" in facts["status"]
    assert (facts["true answer"], facts["also right"]) == ("Paris", "Xanadu")
