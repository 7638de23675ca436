"""CPU time and peak memory of `seethink import`, on a generated table and on generated MULTI questions."""

import argparse
import csv
import json
import os
import random
import resource
from pathlib import Path
from typing import Any

from harness import seethink, workspace

# The paper's mix of 18,430 questions.
_MIX = {"单选": 13_963, "多选": 2_137, "填空": 1_432, "解答": 798, "其他": 100}
_REPLIES = {"bare": "{}", "sentence": "I looked closely. The answer is {}."}
_THINGS = ["lamp", "river", "bridge", "kettle", "ladder", "garden", "window", "bicycle", "mirror", "tower"]
_WORDS = ["函数", "图像", "速度", "细胞", "反应", "温度", "面积", "历史", "因为", "所以", "增大", "减小", "，", "。"]


def _prose(rng: random.Random, words: int) -> str:
    return "".join(rng.choices(_WORDS, k=words))


def _answer(rng: random.Random, kind: str) -> str:
    if kind in ("单选", "多选"):
        return "".join(sorted(rng.sample("ABCD", 1 if kind == "单选" else rng.randint(2, 4))))
    return "\n".join(_prose(rng, 2) for _ in range(rng.randint(1, 3))) if kind == "填空" else _prose(rng, 60)


def generate_multi(folder: Path, scale: int) -> None:
    rng = random.Random(0)
    problems: dict[str, Any] = {}
    predictions = {}
    for number, kind in enumerate(kind for kind, count in _MIX.items() for _ in range(count * scale)):
        problem_id, pictures = f"gzsx_{number}", rng.choices((0, 1, 3), (59, 40, 1))[0]
        text = _prose(rng, 60) + "".join(f"[IMAGE_{index + 1}]" for index in range(pictures))
        problems[problem_id] = {
            "problem_content": "",
            "problem_content_list": [text],
            "problem_type_list": [kind],
            "problem_answer_list": [_answer(rng, kind)],
            "problem_analysis_list": [_prose(rng, 80)],
            "img_paths": [f"../data/images/gzsx/{number}_{index + 1}.png" for index in range(pictures)],
            "knowledge": [_prose(rng, 2)],
            "education": rng.choice(("初中", "高中", "大学")),
            "subject": [rng.choice(("数学", "物理", "生物"))],
        }
        predictions[f"{problem_id}_0"] = {
            "question_id": f"{problem_id}_0",
            "question_image_number": pictures,
            "input_message": [{"role": "user", "content": text}],
            "prediction": f"{_prose(rng, 40)}\n答案为：{_answer(rng, kind)}",
        }
    (folder / "data").mkdir()
    for name, content in (("data/problem_generated.json", problems), ("prediction.json", predictions)):
        (folder / name).write_text(json.dumps(content, ensure_ascii=False), encoding="utf-8")


def generate_table(folder: Path, count: int, reply: str) -> None:
    """Write choice questions and short ones, and a file of replies that each have their answer put into `reply`."""
    rng = random.Random(0)
    with (folder / "questions.csv").open("w") as asked, (folder / "answers.csv").open("w") as answered:
        questions, answers = csv.writer(asked), csv.writer(answered)
        questions.writerow(["id", "question", "A", "B", "C", "D", "answer", "category"])
        answers.writerow(["id", "prediction"])
        for number in range(count):
            options = rng.sample(_THINGS, 4) if number % 4 else [""] * 4
            label, answer = rng.choices("ABCD" if number % 4 else "123456789", k=2)
            question = f"What does figure {number} show beside the {' and the '.join(rng.sample(_THINGS, 3))}?"
            questions.writerow([f"q{number}", question, *options, label, rng.choice(_THINGS)])
            answers.writerow([f"q{number}", reply.format(answer)])


def _measured(arguments: list[str], code: Path) -> str:
    """Return the CPU seconds and the peak memory of one import by that code, with an empty store."""
    with workspace():
        os.environ["PYTHONPATH"] = str(code.resolve())
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        megabytes = seethink(["import", *arguments])[1]
        return f"{sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before:7.1f} CPU s {megabytes:6.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=[*_REPLIES, "multi"], help="bare, sentence, multi or multi10")
    parser.add_argument("--against", type=Path, action="append", default=[], help="another checkout, to run beside")
    arguments = parser.parse_args()
    checkouts = [path.resolve() for path in (Path(__file__).parents[1], *arguments.against)]
    for case in arguments.cases:
        with workspace() as folder:
            if case in _REPLIES:
                generate_table(folder, count := 20_000, _REPLIES[case])
                command = [f"{folder}/answers.csv", "dataset=table", f"dataset.source={folder}/questions.csv"]
            else:
                generate_multi(folder, scale := int(case.removeprefix("multi") or 1))
                count = sum(_MIX.values()) * scale
                command = [f"{folder}/prediction.json", "dataset=multi", f"dataset.source={folder}/data"]
            for checkout in checkouts:
                print(f"{case:9}{count:8,} answers {_measured(command, checkout)}  {checkout.name}", flush=True)


if __name__ == "__main__":
    main()
