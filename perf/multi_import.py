"""Time and peak memory of `seethink import` on generated MULTI questions, at the release's size and ten times it."""

import json
import random
from pathlib import Path
from typing import Any

from harness import seethink, workspace

# The paper's mix of 18,430 questions.
_MIX = {"单选": 13_963, "多选": 2_137, "填空": 1_432, "解答": 798, "其他": 100}
_WORDS = ["函数", "图像", "速度", "细胞", "反应", "温度", "面积", "历史", "因为", "所以", "增大", "减小", "，", "。"]


def _prose(rng: random.Random, words: int) -> str:
    return "".join(rng.choices(_WORDS, k=words))


def _answer(rng: random.Random, kind: str) -> str:
    if kind in ("单选", "多选"):
        return "".join(sorted(rng.sample("ABCD", 1 if kind == "单选" else rng.randint(2, 4))))
    return "\n".join(_prose(rng, 2) for _ in range(rng.randint(1, 3))) if kind == "填空" else _prose(rng, 60)


def generate(folder: Path, scale: int) -> None:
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


def main() -> None:
    for scale in (1, 10):
        with workspace() as folder:
            generate(folder, scale)
            seconds, megabytes = seethink(["import", "prediction.json", "dataset=multi", "dataset.source=data"])
        print(f"{sum(_MIX.values()) * scale:>8,} questions {seconds:>7.1f} s {megabytes:>7.0f} MB", flush=True)


if __name__ == "__main__":
    main()
