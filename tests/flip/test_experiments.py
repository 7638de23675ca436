import ast
import hashlib
import json
import re
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
import yaml
from PIL import Image

from seethink.core.workspace import BUNDLED
from seethink.files.picture_stacks import write_stack


@pytest.fixture
def summarising(lab):
    fake = {"_target_": "fake_models.Scripted", "model": "summariser", "trigger": None, "stop": "stop"}
    lab.write_yaml("conf/summariser/fake.yaml", fake | {"text": "Summary: no. Summary: **in short**"})
    lab.params(summariser="fake")
    return lab


@pytest.mark.slow
def test_six_answers_about_each_picture_are_cut_to_one_summary(summarising):
    run = summarising.run("subset.limit=1")

    calls = summarising.calls()
    assert len({call["text"] for call in calls if call["model"] == "captioner"}) == 6
    assert [run.usage[stage]["computed"] for stage in ("caption", "summarise", "reason")] == [24, 4, 1]
    assert all(call["text"].count("\nAnswer: picture ") == 6 for call in calls if call["model"] == "summariser")
    assert run.predictions[0]["prompt"].count('- "**in short**"') == 8
    assert summarising.run("subset.limit=1", "summariser.text=other").usage["caption"]["computed"] == 0


def test_extended_captions_can_stay_whole_and_plain_ones_can_be_summarised(summarising):
    whole = summarising.run("subset.limit=1", "summariser=none", "captioner.extended=true")
    assert whole.predictions[0]["prompt"].count("Answer: picture") == 48
    plain = summarising.run("subset.limit=1", "captioner.extended=false")
    assert (plain.usage["caption"]["computed"], plain.usage["summarise"]["computed"]) == (4, 4)


@pytest.mark.slow
def test_a_failed_answer_makes_its_item_an_error_and_is_not_summarised(summarising):
    name = next((summarising.root / "data/sample/test/images").iterdir()).name
    run = summarising.run("subset=test", "captioner.stop=error", f"captioner.trigger={name}")
    assert (run.metrics["status"]["error"], run.metrics["status"]["ok"], run.usage["summarise"]["computed"]) == (
        1,
        1,
        7,
    )


def test_summaries_work_on_multi(summarising):
    (row,) = summarising.run("dataset=sample_exam", "subset.subject=shjk").predictions
    assert "[IMAGE_1]: **in short**" in row["prompt"]


@pytest.mark.slow
def test_the_authors_summaries_need_no_captioner(lab, reference, flip_archive):
    (path,) = flip_archive("captions").rglob("*meta_Llama*SUMMARY.json")
    tasks = ("dataset=flip", f"dataset.source={flip_archive('flips_with_images')}", "subset=validation")

    run = lab.run(*tasks, "subset.limit=3", "summariser=file", f"summariser.path={path}")

    picture, key = run.items[0]["pictures"][0], "meta_Llama_3_1_70B__BLIP2_flan_t5_xxl"
    assert picture["summary"] == json.loads(path.read_bytes())[picture["name"]][key]
    assert {call["model"] for call in lab.calls()} == {"reasoner"} and run.config["captioner"] is None


@pytest.mark.slow
def test_every_published_preset_has_the_hash_and_the_key_of_the_authors_file(flip_archive):
    presets = [
        yaml.safe_load(path.read_bytes())
        for path in BUNDLED.glob("conf/*/paper_*.yaml")
        if path.parent.name != "subset"
    ]
    # The files that are known only by their git blob id are not at hand: see test_published_files.py.
    files = [(preset["key"], *file) for preset in presets for file in preset["published"].items() if len(file[1]) == 64]
    assert len({name for _, name, _ in files}) == 15
    for key, name, sha256 in files:
        content = (flip_archive("captions") / "captions" / name.replace("exp0/captions", "exp0")).read_bytes()
        assert hashlib.sha256(content).hexdigest() == sha256 and f'"{key}"'.encode() in content


@pytest.fixture
def published(lab):
    """A preset whose one file lies on a local server, which counts its requests."""
    names = [path.name for path in (lab.root / "data/sample").rglob("*.png")]
    file = lab.write_json("served/exp0/a,b.json", {name: {"theirs": f"caption {name[:4]}"} for name in names})
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=lab.root / "served")) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        preset = {"defaults": ["file", "_self_"], "base_url": f"http://127.0.0.1:{server.server_port}"}
        sha256 = hashlib.sha256(file.read_bytes()).hexdigest()
        lab.write_yaml("conf/captioner/published.yaml", preset | {"published": {"exp0/a,b.json": sha256}})
        yield file, requests
        server.shutdown()


@pytest.mark.slow
def test_published_captions_are_fetched_once(lab, published):
    assert lab.run("captioner=published").items[0]["pictures"][0]["caption"].startswith("caption ")
    lab.run("captioner=published", "subset=test")
    assert published[1] == ["/exp0/a%2Cb.json"]


def test_a_published_file_that_differs_or_is_gone_is_refused(lab, published):
    published[0].write_text("{}")
    assert "SHA-256" in lab.fails("run", "captioner=published")
    published[0].unlink()
    assert "captioner.path" in lab.fails("run", "captioner=published")


def lettering(row):
    captions = dict(re.findall(r"^([A-H]): (.*)$", row["prompt"], re.MULTILINE))
    return captions, [ast.literal_eval(order) for order in re.findall(r"Order \d: (.*)", row["prompt"])]


@pytest.mark.slow
def test_reframed_orders_spell_the_two_stacks(lab):
    run = lab.run("prompt=reframed")
    for row, item in zip(run.predictions, run.items, strict=True):
        captions, (left, right) = lettering(row)
        assert list(captions) == ["A", "B", "C", "D"]
        assert [captions[letter] for letter in left + right] == [picture["caption"] for picture in item["pictures"]]


@pytest.mark.slow
def test_the_lettering_follows_the_seed_and_knows_nothing_of_the_stacks(lab):
    before = [lettering(row)[0] for row in lab.run("prompt=reframed").predictions]
    assert [lettering(row)[0] for row in lab.run("prompt=reframed", "prompt.seed=1").predictions] != before
    for path in (lab.root / "data/sample").rglob("_flip_*.json"):
        task = json.loads(path.read_bytes())
        lab.write_json(path, task | {"image_lst1": task["image_lst2"], "image_lst2": task["image_lst1"]})
    assert [lettering(row)[0] for row in lab.run("prompt=reframed").predictions] == before


@pytest.mark.slow
def test_the_authors_wording_fits_every_prompt(lab, reference):
    lab.run("name=pool", "reasoner.text=1")
    protocol = json.loads((reference / "flip/protocol.json").read_bytes())
    cases = {"reframed_orders": ["prompt=reframed"], "reframed_wording": ["prompt=reframed_wording"]}
    for name, overrides in (cases | {"history": ["prompt=history", "prompt.run=pool"]}).items():
        run = lab.run("subset=test", f"prompt.wording={reference / 'flip/protocol.json'}", *overrides)
        assert run.predictions[0]["prompt"].startswith(protocol[f"{name}_prompt"].partition("{")[0])


def exemplars(row, pool):
    """Each exemplar's id, the answer that it shows, and its verdict."""
    ids = {item["pictures"][0]["caption"]: item["id"] for item in pool.items}
    shown = re.findall(
        r'Sequence 1:\n- "([^"]*)"[^S]*Sequence 2:[^S]*Solution: (\d)\nThat answer was (\w+)', row["prompt"]
    )
    return [(ids[caption], answer, verdict) for caption, answer, verdict in shown]


@pytest.mark.slow
def test_history_shows_half_right_and_half_wrong_and_never_an_evaluated_item(lab):
    pool = lab.run("name=pool", "reasoner.text=1")
    overrides = ("prompt=history", "prompt.run=pool", "prompt.k=4", "subset=validation")

    run = lab.run(*overrides)

    shown = exemplars(run.predictions[0], pool)
    assert all(exemplars(row, pool) == shown for row in run.predictions)
    assert sorted(verdict for *_, verdict in shown) == ["right", "right", "wrong", "wrong"]
    marks = {row["id"]: row["score"] for row in pool.predictions}
    assert all(answer == "1" and marks[item] == (verdict == "right") for item, answer, verdict in shown)
    assert not {item for item, *_ in shown} & set(run.ids)
    assert exemplars(lab.run(*overrides, "prompt.seed=1").predictions[0], pool) != shown


@pytest.mark.slow
def test_history_says_what_it_lacks(lab):
    lab.run("name=pool", "reasoner.text=1")
    assert "prompt.run" in lab.fails("run", "prompt=history")
    assert "Runs here: pool" in lab.fails("run", "prompt=history", "prompt.run=puddle")
    assert "all 12 of them are evaluated" in lab.fails("run", "prompt=history", "prompt.run=pool")
    assert "Lower prompt.k" in lab.fails("run", "prompt=history", "prompt.run=pool", "subset=test", "prompt.k=12")
    assert "modality=image" in lab.fails("run", "prompt=history", "prompt.run=pool", "modality=image")


@pytest.mark.slow
def test_pictures_go_singly_or_as_one_a_story(lab):
    (item,) = lab.run("subset.limit=1", "modality=image").items
    assert lab.calls()[0]["pictures"] == [picture["sha256"] for picture in item["pictures"]]
    lab.run("subset.limit=1", "modality=image_stacked")
    (call,) = lab.calls()
    assert call["sizes"] == [[240, 720]] * 2 and len(set(call["pictures"])) == 2


def test_a_stack_is_top_to_bottom_centred_on_black_and_not_resized(tmp_path):
    write_stack(tmp_path / "stack", [Image.new("RGB", (1, 2), "red"), Image.new("RGB", (3, 1), "blue")])
    black, red, blue = b"\0\0\0", b"\xff\0\0", b"\0\0\xff"
    assert Image.open(tmp_path / "stack").tobytes() == (black + red + black) * 2 + blue * 3
