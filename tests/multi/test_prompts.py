import re
from collections import defaultdict

import pytest
import yaml
from lab import read_lines

from seethink.core.workspace import BUNDLED

KINDS = {"sa": "单选", "ma": "多选", "fb": "填空", "op": "解答"}
SWITCHES = {
    "--cap_in_cnt": "prompt.captions=inline",
    "--knowledge_file": "prompt.knowledge=true",
    "--cot": "prompt=cot",
    "-k": "prompt.example=true",
    "--in_turn": "prompt.in_turn=true",
    "--blank_image": "prompt.blank_picture=true",
    "--no_sys": "prompt.system=none",
    "--no_background": "prompt.background=false",
    "--lang": "prompt.language=en",
}
# Their tags are out of order or repeated, which the official tool garbles. They are tested below.
GARBLED = {"czwl_90002_2", "gzsx_90001_0"}


def slot_wording():
    """Each template is the name of its slot in the reference structure."""
    guides = ("image", "image_in_turn", "caption", "no_image", "pure_text", "pure_text_with_blank_image")
    wording = {"role": "<<role:{topic}|{type}>>", "role_without_topic": "<<role:|{type}>>"}
    wording |= {f"guide_{guide}": f"<<image_guide:{guide}>>" for guide in guides}
    wording |= {f"ending_{ending}": f"\n<<ending:{ending}>>" for ending in ("direct", "cot", "confirm")}
    for kind, name in KINDS.items():
        wording |= {f"type_{kind}": name, f"format_{kind}": f"<<format:{name}>>"}
        if kind != "op":
            wording |= {f"format_{kind}_cot": f"<<format:{name}>>", f"example_{kind}": f"<<example:{name}>>"}
    return wording | {"example_end": "<<example_end>>", "knowledge_intro": "<<knowledge_intro>>"}


def overrides_for(record):
    flags = record["flags"]
    overrides = [override for flag, override in SWITCHES.items() if flag in flags]
    overrides += [] if record["system_split"] else ["prompt.system=merged"]
    if "--caption_file" not in flags:
        return [*overrides, "modality=image" if flags[1] == "2" else "modality=text"]
    if "ocr_" in flags[flags.index("--caption_file") + 1]:
        return [*overrides, "modality=ocr", "ocr=file", "ocr.key=easyocr"]
    return [*overrides, "captioner=file", "captioner.key=blip"]


def mended(record):
    """The official prompt with its listed defects put right."""
    turns = record.get("prompted_content_list") or [record["prompted_content"]]
    text = "\n".join(filter(None, [record.get("prompted_system_content"), *turns]))
    question, intro, knowledge = text.partition("<<knowledge_intro>>")
    own = record["question_image_number"]
    knowledge = re.sub(r"\[IMAGE_(\d+)", lambda tag: f"[IMAGE_{int(tag[1]) + own}", knowledge)
    if not own:  # pictures in the knowledge are no reason to refuse
        question = re.sub("image_guide:(caption|no_image)", "image_guide:pure_text", question)
    # The first appended caption starts a line of its own.
    question, knowledge = (re.sub(r"(\[IMAGE_\d+\]: )", r"\n\1", part, count=1) for part in (question, knowledge))
    return (question + intro + knowledge).replace("<<ending:", "\n<<ending:")


@pytest.mark.slow
def test_prompts_have_the_official_structure_apart_from_its_defects(lab, reference, release):
    lab.write_yaml("slots.yaml", slot_wording())
    settings = defaultdict(list)
    for record in read_lines(reference / "multi/prompts/structure.jsonl"):
        misses_bare_topic = record["question_id"] == "shjk_90004_0" and "--knowledge_file" in record["flags"]
        if "error" not in record and record["question_id"] not in GARBLED and not misses_bare_topic:
            settings[record["setting"]].append(record)
    assert len(settings) == 32
    for number, (setting, records) in enumerate(settings.items()):
        lab.write_json("ids.json", [record["question_id"] for record in records])
        extra = ["prompt.wording=slots.yaml", "subset.ids=ids.json", f"reasoner.attempt={number + 1}"]
        run = lab.run(*release, *overrides_for(records[0]), *extra)
        prompts = {row["id"]: row["prompt"] for row in run.predictions}
        hashes = {picture["name"]: picture["sha256"] for item in run.items for picture in item["pictures"]}
        calls = lab.calls()
        assert len(calls) == sum(len(record.get("prompted_content_list", "1")) for record in records), setting
        for record in records:
            prompt, names = prompts[record["question_id"]], record.get("image_list", [])
            if names == [""]:
                assert prompt.count("[IMAGE_1]") == 1
                prompt = prompt.replace("[IMAGE_1]", "")
            else:
                assert [hashes[name] for name in names if name] in [call["pictures"] for call in calls]
            assert prompt == mended(record), (setting, record["question_id"])


def test_tags_out_of_order_keep_their_pictures_and_a_repeated_one_is_sent_once(exam, edit_problems):
    text = "先[IMAGE_2]后[IMAGE_1]再[IMAGE_2]"
    edit_problems(lambda problems: problems["czsx_2"].update(problem_content="", problem_content_list=[text]))
    exam.write("ids.txt", "czsx_2_0")

    (item,) = exam.run("modality=image", "subset.ids=ids.txt").items

    assert item["text"] == "\n先[IMAGE_1]后[IMAGE_2]再[IMAGE_1]"
    assert [picture["name"][-7:] for picture in item["pictures"]] == ["2_2.png", "2_1.png"]
    assert exam.calls()[0]["pictures"] == [picture["sha256"] for picture in item["pictures"]]


def test_an_untagged_picture_is_never_sent(exam, edit_problems):
    edit_problems(lambda problems: problems["czsx_2"].update(problem_content="", problem_content_list=["[IMAGE_1]"]))
    exam.write("ids.txt", "czsx_2_0")
    assert exam.run("modality=image", "subset.ids=ids.txt").predictions[0]["groups"]["pictures"] == "SI"
    assert len(exam.calls()[0]["pictures"]) == 1


def test_a_bare_topic_is_looked_up_in_the_knowledge(exam, edit_problems):
    edit_problems(lambda problems: problems["shjk_1"].update(knowledge="力的单位"))
    (row,) = exam.run("modality=text", "subset.subject=shjk", "prompt.knowledge=true").predictions
    assert "力的单位" in row["prompt"] and "参考资料" in row["prompt"]


def test_each_turn_carries_the_replies_before_it_and_the_last_is_scored(exam):
    exam.write("ids.txt", "shxc_1_0")
    run = exam.run("modality=image", "prompt=cot", "prompt.in_turn=true", "subset.ids=ids.txt", "reasoner.text=B")

    calls = exam.calls()
    assert [len(call["pictures"]) for call in calls] == [1, 2, 2]
    assert calls[-1]["roles"] == ["system", "user", "assistant", "user", "assistant", "user"]
    assert (run.metrics["score"], run.config["dataset"]["answer_position"]) == (100, "end")


def test_a_blank_picture_goes_only_to_questions_without_one(exam):
    exam.run("modality=image", "prompt.blank_picture=true", "questions=single")
    sizes = [call["sizes"] for call in exam.calls()]
    assert sizes.count([[224, 224]]) == 2 and all(sizes) and len(sizes) == 4


def test_caption_ocr_gives_both_texts_and_joins_fragments_as_the_release_does(exam):
    (row,) = exam.run("modality=caption_ocr", "subset.subject=shjk").predictions
    assert re.search(r"\n\[IMAGE_1\]: picture \w{8}（图中文字：左、右）\n", row["prompt"])


def test_english_has_an_example_and_english_type_names_and_reasoning_does_not_ask_for_a_letter_alone(exam):
    overrides = ("modality=text", "subset.subject=czwl", "prompt.language=en", "prompt.example=true")
    direct, reasoning = (exam.run(*overrides, f"prompt={name}").predictions[0]["prompt"] for name in ("direct", "cot"))
    assert "single-choice" in direct and "Practice question" in direct and "单选" not in direct
    assert "letter alone" in direct and "letter alone" not in reasoning and "答案为：" in reasoning


def test_both_languages_have_the_same_templates():
    chinese, english = (
        yaml.safe_load((BUNDLED / f"conf/wording/multi_{name}.yaml").read_bytes()) for name in ("zh", "en")
    )
    assert list(chinese) == list(english)


PROMPTS_PY = r"""
import nothing_by_this_name
open("was_run", "w")
question_prompts = {"zh": {"单选": "甲", "多选": "乙"}, "en": {"single_choice": "pick one"}}
question_cot_prompts = question_prompts
system_prompt = {"zh": "考%s的%s题\n%s", "en": "%s, %s\n%s"}
knowledge_prompt = {"zh": "\n资料\n%s"}
image_noncot_guide_prompts = {"zh": {"pure_text": "\n无图\n"}, "en": {"pure_text": "\nno figure\n"}}
ending_prompt = {"zh": "\n说：", "en": "\nsay:"}
ending_cot_prompt = {"zh": "\n想：{你的答案}", "en": "\nthink: {answer}"}
def get_prompt(): return "\[x]"
"""


@pytest.mark.parametrize(
    ("language", "start", "end"),
    [
        ("zh", "考力的单位的单选题\n甲\n无图\n", "\n想：{你的答案}"),
        ("en", "力的单位, 单选\npick one\nno figure\n", "\nthink: {answer}"),
    ],
)
def test_the_official_wording_is_read_as_data(exam, language, start, end):
    exam.write("official/eval/prompts.py", PROMPTS_PY)

    exam.seethink("wording", "official", "--language", language, "-o", "official.yaml")

    assert "format_fb" in exam.err and not (exam.root / "was_run").exists()
    overrides = ("prompt=cot", f"prompt.language={language}", "prompt.wording=official.yaml")
    prompt = exam.run("modality=text", "subset.subject=czwl", *overrides).predictions[0]["prompt"]
    assert prompt.startswith(start) and prompt.endswith(end)


def test_a_file_without_the_constants_is_refused(exam):
    exam.write("other.py", "x = 1")
    assert "eval/prompts.py" in exam.fails("wording", "other.py", "-o", "official.yaml")
