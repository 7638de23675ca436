import json

import pytest


@pytest.fixture
def release(reference):
    """The overrides that choose the reference questions."""
    return ["dataset=multi", f"dataset.source={reference / 'multi/data'}"]


@pytest.fixture
def exam(lab):
    """A workspace on the bundled exam, with a fake OCR engine and a reasoner that always says A."""
    lab.write_yaml("conf/ocr/fake.yaml", {"_target_": "fake_models.Scripted", "model": "ocr", "text": "左\n右"})
    lab.params(dataset="sample_exam", ocr="fake", set={"reasoner.text": "A"})
    return lab


@pytest.fixture
def edit_problems(exam):
    def edit(change):
        path = exam.root / "data/sample_exam/problem_sample.json"
        problems = json.loads(path.read_bytes())
        exam.write_json(path, change(problems) or problems)

    return edit
