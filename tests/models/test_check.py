"""`seethink check`, with back ends that need no weights."""

import re

import pytest


@pytest.mark.slow
def test_each_model_is_tried_on_the_pictures_that_the_experiment_shows_it(lab):
    printed = lab.seethink("check")
    calls = lab.calls()
    lab.seethink("check", "modality=image")
    calls += lab.calls()[1:3]

    assert [(call["model"], len(set(call["pictures"]))) for call in calls] == [
        ("captioner", 1),
        ("reasoner", 0),
        ("reasoner", 1),
        ("reasoner", 4),
    ]
    assert calls[0]["text"].startswith("Describe this picture") and calls[3]["sizes"] == [[224, 224]] * 4
    assert re.search(r"reasoner fake\n  0 pictures: 'Solution: \d' \(stop, 10 \+ 2 tokens, [\d.]+ s\)", printed)


def test_an_experiment_without_pictures_tries_none_and_an_unused_captioner_is_not_loaded(lab):
    lab.seethink("check", "modality=text")

    assert [(entry["event"], entry["model"], entry.get("pictures")) for entry in lab.calls("any")] == [
        ("load", "reasoner", None),
        ("call", "reasoner", []),
    ]


@pytest.mark.slow
def test_it_touches_neither_the_store_nor_the_dataset(lab, monkeypatch):
    monkeypatch.setattr("seethink.files.hub.resolve_commit", lambda *_: pytest.fail("the hub was asked"))
    before = set(lab.root.rglob("*"))

    for _ in range(2):
        lab.seethink("check", "dataset=flip")
        assert len(lab.calls()) == 2

    assert set(lab.root.rglob("*")) == before


@pytest.mark.parametrize(("configured", "sent"), [(2000, 32), ("null", 32), (5, 5)])
def test_it_asks_for_few_tokens(configured, sent, lab):
    code = "def generate(self, requests): return [(r, Reply(f'{r.generation.max_new_tokens}')) for r in requests]"
    lab.write("limit_echo.py", f"from seethink import Reply\nclass Echo:\n    {code}\n")
    lab.write_yaml("conf/reasoner/echo.yaml", {"_target_": "limit_echo.Echo"})

    assert f"0 pictures: '{sent}'" in lab.seethink("check", "reasoner=echo", f"reasoner.max_new_tokens={configured}")


@pytest.mark.parametrize("stop", ["error", "unavailable"])
def test_a_failed_call_is_named_and_the_other_models_are_still_tried(stop, lab):
    message = lab.fails("check", f"captioner.stop={stop}")

    assert message == "error: captioner fake failed: on 1 picture, scripted failure."
    assert "0 pictures: 'Solution" in lab.out


def test_a_reply_that_is_cut_off_passes(lab):
    assert "(length, " in lab.seethink("check", "reasoner.stop=length")


@pytest.mark.parametrize(
    ("module", "body", "expected"),
    [
        ("raising", "raise KeyError('no such voice')", "KeyError: 'no such voice'"),
        ("silent", "return []", "must yield each request once"),
        ("untyped", "return [(requests[0], 'text')]", "with a Reply of text"),
    ],
)
@pytest.mark.slow
def test_a_faulty_back_end_gives_one_line(module, body, expected, lab):
    lab.write(f"{module}_model.py", f"class Model:\n    def generate(self, requests): {body}\n")
    lab.write_yaml("conf/reasoner/mine.yaml", {"_target_": f"{module}_model.Model"})

    message = lab.fails("check", "reasoner=mine")

    assert "reasoner mine failed" in message and expected in message


@pytest.mark.parametrize("dataset", ["sample", "flip"])
@pytest.mark.slow
def test_any_model_is_sent_the_longest_prompt_if_that_is_far_beyond_the_probes(dataset, lab):
    code = "return [(r, Reply(stop='error', error='too long') if r.pictures[4:] else Reply('1')) for r in requests]"
    lab.write(
        "small_context.py", f"from seethink import Reply\nclass Model:\n    def generate(self, requests): {code}\n"
    )
    lab.write_yaml("conf/reasoner/mine.yaml", {"_target_": "small_context.Model", "sees_pictures": True})
    arguments = "check", "reasoner=mine", f"dataset={dataset}"

    assert "on the longest prompt, too long" in lab.fails(*arguments, "modality=image")
    assert "Every model replied" in lab.seethink(*arguments, "modality=image_stacked")
