import json
import shutil

from report_page import answering, report

from seethink.runs.integrity import folder_digests

MARKUP = '</script><script>window.ran = 1</script><img src="x" onerror="window.ran = 1"><!-- &amp; "\''
CHINESE = "答案是第二个故事：先有鸡蛋，后有小鸡。"


def test_filters_paging_and_links_select_the_right_items(lab, tab):
    left = answering(lab, "Solution: 1", "left", "name=left").predictions
    refusing = lab.run("reasoner.stop=refusal", f"reasoner.trigger='{left[0]['prompt'].split('picture ')[2][:8]}'")
    lab.run("subset=test")
    everything = [row["id"] for row in left]
    page = report(lab)

    tab.open(page)
    assert (tab.texts("#found"), tab.ids) == (["12 of 12 items"], everything[:10])
    tab.click(".pager .next")
    assert tab.ids == everything[10:]

    tab.choose("status", "refused")
    assert tab.ids == [row["id"] for row in refusing.predictions if row["status"] == "refused"] != []
    assert set(tab.texts(".outcome dd:first-of-type")) == {"refused"}
    tab.choose("run", "left")
    assert tab.texts("#found") == ["0 of 12 items"]

    tab.choose("status", "")
    tab.choose("verdict", "wrong")
    assert tab.ids == [row["id"] for row in left if not row["score"]]
    tab.choose("group.consensus", "Weak")
    weak = [row["id"] for row in left if not row["score"] and row["groups"]["consensus"] == "Weak"]
    assert tab.ids == weak != []
    tab.open(page, tab.address)
    assert (tab.ids, tab.each("[name=verdict]", "e.value")) == (weak, ["wrong"])

    tab.click(".histogram a:nth-child(2)")
    pairs = zip(left, refusing.predictions, strict=True)
    assert tab.ids == [one["id"] for one, other in pairs if one["score"] + other["score"] == 1][:10] != []
    tab.choose("set", page.data["sets"][1]["key"])
    assert tab.texts("#found") == ["2 of 2 items"]
    tab.choose("id", "FISH")
    assert tab.ids == ["sample-fishing"]


def test_an_item_shows_its_pictures_captions_prompt_and_how_each_run_did(lab, tab):
    runs = [answering(lab, "Solution: 1", "left"), answering(lab, "Solution: 2", "right", "captioner.text=PICTURE")]
    page = report(lab)
    tab.open(page, "#items&id=apple", width=390)

    assert sorted(tab.each(".every-run button", "e.className")) == ["correct", "wrong"]
    assert tab.each(".item img", "e.naturalWidth") == [128] * 8
    assert tab.each("html", "e.scrollWidth <= e.clientWidth") == [True]
    for run, verdict in zip(runs, ("correct", "wrong"), strict=True):
        tab.click(f".every-run .{verdict}")
        row, pictures = run.predictions[0], run.items[0]["pictures"]
        assert tab.texts(".item pre") == [row["response"], row["prompt"]]
        assert tab.texts(".item figcaption") == [picture["caption"] for picture in pictures]
        thumbnails = [page.data["pictures"][picture["sha256"][:16]] for picture in pictures]
        assert tab.each(".item img", "e.src.split(',')[1]") == thumbnails
        assert tab.texts(".outcome dd") == [
            "ok",
            row["answer"],
            row["extractor"].replace("_", " "),
            "Left",
            f"{row['score']} of 1",
        ]


def test_markup_and_chinese_stay_text(lab, tab):
    problems = json.loads((lab.root / "data/sample_exam/problem_sample.json").read_bytes())
    problems["czsx_1"] |= {"problem_content": f"{MARKUP}\n[IMAGE_1]", "subject": [MARKUP]}
    shutil.copytree(lab.root / "data/sample_exam", lab.root / "data/mine")
    lab.write_json("data/mine/problem_sample.json", problems)
    lab.write_yaml(
        "conf/captioner/odd.yaml", {"_target_": "fake_models.Scripted", "model": "odd", "label": MARKUP, "text": MARKUP}
    )
    exam = ("dataset=sample_exam", "dataset.source=data/mine", "captioner=odd")
    reply = f"{MARKUP}\n\n{CHINESE}\u2028 😀\n"
    run = answering(lab, reply, f"模型_{MARKUP}", *exam)
    answering(lab, reply, "other", *exam, "reasoner.stop=refusal")
    tab.open(report(lab), "#items&id=czsx_1_0")
    tab.choose("group.subject", MARKUP)

    row = next(row for row in run.predictions if row["id"] == "czsx_1_0")
    tab.click(".every-run [title*='模型']")
    assert tab.texts(".item pre") == [reply, row["prompt"]]
    assert tab.texts(".item figcaption") == [MARKUP]
    assert tab.texts(".question")[0].startswith(MARKUP)
    assert f"模型_{MARKUP}" in tab.texts(".grid th")
    assert any(heading.startswith(MARKUP) for heading in tab.texts(".breakdown thead th"))
    assert (len(tab.texts("script")), tab.texts("[onerror]")) == (2, [])
    assert tab.page.evaluate("'ran' in window") is False


def test_many_runs_fold_and_items_of_later_blocks_keep_their_own_rows(lab, tab):
    source = shutil.copytree(lab.root / "data/sample", lab.root / "data/more")
    for path in sorted(source.glob("*/tasks/*.json")):
        path.with_name(f"{path.stem}-2.json").write_text(path.read_text().replace("sample-", "twin-"))
    run = lab.run("dataset.source=data/more")
    for number in range(15):
        copy = shutil.copytree(run.path, run.path.with_name(f"copy-{number}"))
        config = run.config | {"name": copy.name, "reasoner": run.config["reasoner"] | {"label": copy.name}}
        for name in ("items.jsonl", "predictions.jsonl"):
            lab.write(copy / name, b"".join(reversed((copy / name).read_bytes().splitlines(keepends=True))))
        lab.write_yaml(copy / "config.yaml", config | {"digests": folder_digests(copy, run.metrics)})
    tab.open(report(lab), "#items&run=copy-9&page=3")

    assert tab.ids == run.ids[:4][::-1]
    assert tab.texts(".prompt pre") == [row["prompt"] for row in run.predictions[:4][::-1]]
    assert sum(tab.each(".runs tbody th", "e.checkVisibility()")) == 12
    tab.click(".unfold")
    assert sum(tab.each(".runs tbody th", "e.checkVisibility()")) == 16
