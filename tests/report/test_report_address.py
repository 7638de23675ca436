import re

from made_runs import model
from report_page import answering, report
from report_runs import page_of, right_ids, table_run


def test_links_hold_when_runs_are_added_and_a_number_is_a_name(tmp_path, tab):
    table_run(tmp_path, "good", lambda number: number > 2, count=6)
    table_run(tmp_path, "1", lambda number: number > 4, count=6)
    tab.open(page_of(tmp_path), "#items&solved=0")
    without_run = tab.address

    table_run(tmp_path, "best", lambda number: number > 1, count=6)
    table_run(tmp_path, "larger", lambda number: False, count=8)
    tab.open(page_of(tmp_path), "#items&run=1&verdict=wrong")
    assert (tab.ids, tab.notices) == (["1", "2", "3", "4"], [])
    tab.follow(without_run)
    assert (tab.texts("#found"), tab.notices) == (["1 of 6 items"], [])


def test_a_link_outlives_a_rerun_under_a_name(lab, tab):
    first, other = (answering(lab, f"Solution: {side}", f"says{side}") for side in (1, 2))
    links = [f"#items&run={first.path.name}&verdict=wrong", f"#items&run={other.path.name}&vs={first.path.name}"]

    def views():
        tab.open(report(lab))
        return [tab.follow(link) or (tab.ids, tab.texts(".response pre, .difference b"), tab.notices) for link in links]

    before = views()
    answering(lab, "Solution: 1", "says1", "name=baseline")

    assert views() == before and [len(ids) for ids, _, _ in before] == [6, 10]
    assert "baseline" in tab.texts(".runs .run a") and tab.address.endswith("vs=baseline")


def test_a_link_to_what_the_report_lacks_shows_no_items(grid_page, tab):
    tab.open(grid_page)
    for filters, notice in [
        ("run=2&verdict=wrong", "no run “2”"),
        ("run=sharpA&vs=gone&pair=both", "no run “gone”"),
        ("run=gone&vs=sharpA", "no run “gone”"),
        ("run=sharpA&pick.1=gone", "no run “gone”"),
        ("set=1", "no item set “1”"),
        ("run=sharpA&vs=sharpA", "cannot be compared with itself"),
    ]:
        tab.follow(f"#items&{filters}")
        assert (tab.ids, tab.texts("#summary"), tab.address) == ([], [""], f"#items&{filters}")
        assert len(tab.notices) == 1 and notice in tab.notices[0]
    tab.choose("run", "sharpB")
    assert (len(tab.ids), tab.notices) == (10, [])


def test_every_count_leads_to_that_many_items(lab, tab):
    lab.run("dataset=sample_exam", "modality=text")
    answering(lab, "A", "a", "dataset=sample_exam", "name=a")
    lab.write("twice.csv", "id,question,image,answer\n" + "".join(f"{n},What is {n}?,one.png,x\n" for n in range(3)))
    lab.write("one.png", next(lab.root.glob("data/sample_exam/**/*.png")).read_bytes())
    lab.write("captions.csv", "one.png,\n")  # one empty caption, on three items
    lab.run("dataset=table", "dataset.source=twice.csv", "captioner=file", "captioner.path=captions.csv")
    tab.open(report(lab))

    counts = ".runs .statuses a, .breakdown th small a, .lengths [data-title=empty] a, .causes a, .solved a"
    links = tab.each(counts, "[e.hash, e.textContent]")
    assert len(links) > 15 and sum("empty_caption" in address for address, _ in links) == 1
    for address, text in links:
        tab.follow(address)
        assert tab.texts("#found")[0].split()[0] == re.search(r"\d+", text)[0], address


def test_back_closes_an_enlarged_picture(lab, tab):
    lab.run("subset=test")
    tab.open(report(lab))
    tab.choose("id", "fishing")
    tab.click(".picture")
    assert tab.each("dialog", "e.open") == [True]
    tab.back()
    assert tab.each("dialog", "e.open") == [False]


def test_the_address_always_gives_the_view_and_back_gives_the_one_before(grid_page, runs, tab):
    def view():
        return tab.ids, tab.texts(".outcome h5"), tab.each("#filters select", "e.value")

    tab.open(grid_page, "#items&run=sharpD")
    views = [view()]
    tab.choose("verdict", "wrong")
    views.append(view())
    tab.click(".item:nth-child(2) .every-run button:last-child")
    picked = view()
    assert picked[1][1] != views[-1][1][1] and picked[1][0] == views[-1][1][0]

    addresses = []
    for link in ("nav a:first-child", "nav a:last-child"):
        tab.click(link)
        addresses.append(tab.address)
        views.append(picked)
    for earlier in reversed(views):
        tab.back()
        assert view() == earlier
    for address in addresses:
        tab.open(grid_page, address)
        assert view() == picked


def test_a_filter_that_cannot_be_followed_gets_a_notice_and_an_id_names_one_item(grid_page, tab):
    tab.open(grid_page, "#items&id=1")
    assert (tab.ids, tab.notices) == (["1"], [])
    for filters, found, notice in [
        ("group.level=weak", 24, "no value “weak”, so “Weak” is taken"),
        ("group.level=middling", 35, "Its values: Strong, Weak."),
        ("group.constructor=1", 35, "no filter “group.constructor”"),
        ("pair=both", 35, "no value “both” here"),
        ("page=9", 35, "so this is page 4"),
        ("id=0", 3, "those whose ids contain it"),
    ]:
        tab.follow(f"#items&{filters}")
        assert tab.texts("#found") == [f"{found} of 35 items"]
        assert len(tab.notices) == 1 and notice in tab.notices[0]

    tab.follow("#items&id=1&verdict=correct")
    assert "Without the filter “verdict”: 1 item." in tab.texts("#cards")[0]


def test_the_pager_keeps_the_focus_and_jumps(grid_page, tab):
    tab.open(grid_page, "#items")
    tab.page.focus(".next")
    tab.press("Enter", "Enter")
    assert tab.ids[0] == "21"
    tab.press("Shift+Tab", "4", "Enter")
    assert tab.ids == ["31", "32", "33", "34", "35"]


def test_the_search_finds_a_phrase_in_questions_and_in_the_chosen_run_s_replies(grid_page, tab):
    tab.open(grid_page, "#items")
    tab.choose("q", "RIDDLE  27 worth?")
    assert (tab.ids, tab.texts(".hit")) == (["27"], ["riddle 27 worth?"])
    tab.choose("q", "blurryC on item 33.")
    assert tab.ids == ["33"] and tab.texts(".outcome h5")[0].endswith("blurryC")
    tab.choose("run", "sharpA")
    assert tab.ids == []
    tab.back()
    tab.back()
    assert len(tab.ids) == 10


def test_a_breakdown_is_in_words_and_in_order_and_leads_to_its_items(grid_page, runs, tab):
    tab.open(grid_page)
    grades = [str(grade) for grade in range(1, 12)]
    assert tab.each(".breakdown th[scope=col]", "e.firstChild.data") == [*grades, "Strong", "Weak"]
    assert tab.texts("[name='group.grade'] option") == ["any", *grades]
    assert set(tab.each(".breakdown td b, .grid td b, .runs a", "getComputedStyle(e).textDecorationLine")) == {
        "underline"
    }

    tab.click(".breakdown a[href='#items&run=sharpE&group.grade=10']")
    assert tab.ids == ["9", "20", "31"]
    share = 100 * len(right_ids(runs["sharpE"]) & set(tab.ids)) / 3
    assert tab.texts(f".breakdown a[href='{tab.address}'] b") == [f"{share:.1f}"]


def test_a_cell_with_repeats_leads_to_all_of_them_and_to_each(tmp_path, tab):
    for seed in (1, 2):
        table_run(tmp_path, f"seed{seed}", lambda number, seed=seed: number != seed, 4, reasoner=model("m", seed=seed))
    table_run(tmp_path, "other", lambda number: False, 4, reasoner=model("other"))
    tab.open(page_of(tmp_path))

    assert tab.each(".grid .repeats a", "e.hash") == ["#items&run=seed1", "#items&run=seed2"]
    tab.click(".grid .best > a")
    tab.choose("verdict", "wrong")
    assert (tab.ids, tab.texts(".item:first-child .every-run button")) == (["1", "2"], ["✗ seed1", "✓ seed2"])
