"""Both engines on their real weights."""

import importlib.resources
import shutil
import threading

import pytest
from PIL import Image, ImageDraw, ImageFont

pytestmark = pytest.mark.slow

ENGLISH_WEIGHTS = importlib.resources.files("easyocr_en_models") / "models"


@pytest.fixture
def lettered_flip(lab):
    """One flip whose four pictures are the same words in black on a transparent black ground."""
    image = Image.new("RGBA", (260, 70), (0, 0, 0, 0))
    ImageDraw.Draw(image).text((12, 10), "OPEN DOOR", "black", ImageFont.load_default(40))
    for path in (lab.root / "data/sample/test/images").iterdir():
        image.save(path)
    return ("modality=ocr", "subset=test", "subset.limit=1")


def test_easyocr_reads_a_flip_from_a_weights_folder(lab, lettered_flip):
    run = lab.run(*lettered_flip, f"ocr.weights={ENGLISH_WEIGHTS}")

    assert {picture["ocr"] for picture in run.items[0]["pictures"]} == {"OPEN DOOR"}
    assert "a picture with the words: OPEN DOOR" in run.predictions[0]["prompt"]
    assert (run.usage["ocr"]["computed"], run.config["ocr"]["languages"], run.config["captioner"]) == (1, ["en"], None)


def test_damaged_weights_are_named(lab, lettered_flip):
    lab.write("weights/craft_mlt_25k.pth", b"half a file")
    message = lab.fails("run", *lettered_flip, "ocr.weights=weights")
    assert "craft_mlt_25k.pth" in message and "ocr.weights" in message


def test_two_first_runs_fetch_the_weights_once(tmp_path, monkeypatch):
    import easyocr

    from seethink.core.schema import RuntimeConfig
    from seethink.models.ocr import EasyOcrBackend

    fetched, second_fetch = [], threading.Event()

    def fetch(url, filename, folder, verbose):
        fetched.append(filename)
        if len(fetched) == 1:
            second_fetch.wait(1)  # room for the other run to collide
        second_fetch.set()
        shutil.copy(ENGLISH_WEIGHTS / filename, folder)

    monkeypatch.setattr(easyocr.config, "MODULE_PATH", str(tmp_path))
    monkeypatch.setattr(easyocr.easyocr, "MODULE_PATH", str(tmp_path))
    monkeypatch.setattr(easyocr.easyocr, "download_and_unzip", fetch)
    runs = [threading.Thread(target=EasyOcrBackend, args=[RuntimeConfig()], kwargs={"languages": ["en"]}) for _ in "ab"]
    for run in runs:
        run.start()
    for run in runs:
        run.join()

    assert sorted(fetched) == ["craft_mlt_25k.pth", "english_g2.pth"]


def test_easyocr_takes_its_languages_from_the_dataset(lab):
    assert "ch_sim only with en" in lab.fails(
        "run", "dataset=sample_exam", "modality=ocr", "dataset.languages=[ch_sim,fr]"
    )


def test_rapidocr_reads_chinese(lab):
    overrides = ("dataset=sample_exam", "modality=ocr", "subset.subject=shxc")
    read = [picture["ocr"] for item in lab.run(*overrides, "ocr=rapidocr").items for picture in item["pictures"]]
    assert any("甲店销量" in text and "一月" in text and "40" in text for text in read), read


def test_a_picture_without_words_is_no_error(lab):
    run = lab.run("modality=caption_ocr", "ocr=rapidocr", "subset.ids=" + str(lab.write("ids.txt", "sample-chicken")))
    assert run.metrics["status"]["ok"] == 1
    assert "" in {picture["ocr"] for picture in run.items[0]["pictures"]}


def test_easyocr_goes_whole_to_the_gpu_that_is_named(lab, monkeypatch):
    import torch

    from seethink.core.schema import RuntimeConfig
    from seethink.models.ocr import EasyOcrBackend

    moved = []
    monkeypatch.setattr("torch.cuda.device_count", lambda: 2)
    monkeypatch.setattr(torch.nn.Module, "to", lambda net, device: moved.append((net, device)))

    reader = EasyOcrBackend(RuntimeConfig(device="cuda:1"), languages=["en"], weights=str(ENGLISH_WEIGHTS))._reader

    assert moved == [(reader.detector, "cuda:1"), (reader.recognizer, "cuda:1")] and reader.device == "cuda:1"
    assert not any(isinstance(net, torch.nn.DataParallel) for net, _ in moved)
