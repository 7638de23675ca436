"""The bundled picture quiz, which `make run` scores."""

import csv
from collections import Counter, defaultdict

import pytest

from seethink.core.workspace import BUNDLED


def test_no_answer_beats_chance_without_the_picture():
    with (BUNDLED / "data/picture_quiz/questions.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    answers = defaultdict(list)
    for row in rows:
        answers[row["question"], *(row[letter] for letter in "ABCD")].append(row["answer"])

    assert len(rows) >= 64 and all(row["caption"] for row in rows)
    assert all(Counter(letters) == Counter("ABCD") for letters in answers.values())


@pytest.mark.slow
def test_init_gives_the_repositorys_own_first_run(lab, tmp_path):
    lab.seethink("init", tmp_path / "quiz", "--experiment", "quiz")

    assert (tmp_path / "quiz/params.yaml").read_text() == (BUNDLED / "params.yaml").read_text()
    run = lab.run("+experiment=quiz", "captioner=reference", "reasoner=fake", "reasoner.text=A")
    assert (run.metrics["n"], run.metrics["score"]) == (64, 25)
