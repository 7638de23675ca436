"""Make the bundled MULTI sample from the questions in sample_exam.yaml."""

import math
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import yaml
from PIL import Image, ImageDraw, ImageFont
from sample_tools import parse_options, write_json, write_png, write_text

SOURCE = Path(__file__).with_name("sample_exam.yaml")
WIDTH, HEIGHT = 400, 300
SCALE = 3  # Pillow does not smooth lines, so figures are drawn large and then reduced.
FONT_SIZE = 28
BLUE, RED = "#a9cdf0", "#d21f26"

Point = tuple[float, float]


class Canvas:
    """A figure that remembers its labels, so that its OCR line is true by construction."""

    def __init__(self, font: ImageFont.FreeTypeFont) -> None:
        self._font = font
        self._picture = Image.new("RGB", (WIDTH * SCALE, HEIGHT * SCALE), "white")
        self._draw = ImageDraw.Draw(self._picture)
        self.labels: list[str] = []

    def label(self, centre: Point, text: str, size: int = FONT_SIZE) -> None:
        font = self._font.font_variant(size=size * SCALE)
        self._draw.text(self._scaled(centre)[0], text, font=font, fill="black", anchor="mm")
        self.labels.append(text)

    def line(self, *points: Point) -> None:
        self._draw.line(self._scaled(*points), fill="black", width=2 * SCALE, joint="curve")

    def polygon(self, *points: Point, fill: str = BLUE) -> None:
        self._draw.polygon(self._scaled(*points), fill=fill, outline="black", width=2 * SCALE)

    def box(self, left: float, top: float, right: float, bottom: float) -> None:
        self.polygon((left, top), (right, top), (right, bottom), (left, bottom))

    def ring(self, centre: Point, radius: int, width: int, colour: str) -> None:
        self._draw.circle(self._scaled(centre)[0], radius * SCALE, outline=colour, width=width * SCALE)

    def picture(self) -> Image.Image:
        return self._picture.reduce(SCALE)

    @staticmethod
    def _scaled(*points: Point) -> list[Point]:
        return [(x * SCALE, y * SCALE) for x, y in points]


def triangle(canvas: Canvas, angles: list[int], labels: list[str]) -> None:
    """Draw ABC to scale from the angles at A and B, with a label inside each corner."""
    left, base, floor = 65, 270, 280
    slope_a, slope_b = (math.tan(math.radians(angle)) for angle in angles)
    run = base * slope_b / (slope_a + slope_b)
    apex_x, apex_y = left + run, floor - run * slope_a
    canvas.polygon((left, floor), (left + base, floor), (apex_x, apex_y))
    canvas.label((left - 22, floor - 6), "A")
    canvas.label((left + 58, floor - 24), labels[0])
    canvas.label((left + base + 22, floor - 6), "B")
    canvas.label((left + base - 48, floor - 24), labels[1])
    canvas.label((apex_x, apex_y - 22), "C")
    canvas.label((apex_x, apex_y + 62), labels[2])


def rectangle(canvas: Canvas, name: str, width: int, height: int) -> None:
    left, bottom, centimetre = 30, 230, 42
    right, top = left + width * centimetre, bottom - height * centimetre
    canvas.box(left, top, right, bottom)
    canvas.label(((left + right) / 2, (top + bottom) / 2), name, size=40)
    canvas.label((right + 50, (top + bottom) / 2), f"{height}厘米")
    canvas.label(((left + right) / 2, bottom + 24), f"{width}厘米")


def table(canvas: Canvas, rows: list[list[str | int]]) -> None:
    left, top, right, bottom = 40, 20, WIDTH - 40, HEIGHT - 20
    width, height = (right - left) / len(rows[0]), (bottom - top) / len(rows)
    for edge in range(len(rows) + 1):
        canvas.line((left, top + edge * height), (right, top + edge * height))
    for edge in range(len(rows[0]) + 1):
        canvas.line((left + edge * width, top), (left + edge * width, bottom))
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            canvas.label((left + (column + 0.5) * width, top + (row + 0.5) * height), str(cell))


def block(canvas: Canvas, name: str, mass: int, force: int) -> None:
    left, top, right, floor = 50, 110, 180, 220
    middle, tip = (top + floor) / 2, right + 22 * force
    canvas.box(left, top, right, floor)
    canvas.line((20, floor), (WIDTH - 20, floor))
    canvas.line((right, middle), (tip - 20, middle))
    canvas.polygon((tip, middle), (tip - 20, middle - 9), (tip - 20, middle + 9), fill="black")
    canvas.label(((left + right) / 2, top - 32), name, size=40)
    canvas.label(((left + right) / 2, middle), f"{mass}千克")
    canvas.label(((right + tip) / 2, middle - 28), f"{force}牛")


def sign(canvas: Canvas, text: str) -> None:
    canvas.ring((WIDTH / 2, HEIGHT / 2), radius=135, width=28, colour=RED)
    canvas.label((WIDTH / 2, HEIGHT / 2 - 6), text, size=130)


def bar_chart(canvas: Canvas, title: str, bars: dict[str, int]) -> None:
    left, floor, unit = 20, 250, 3  # A fixed unit keeps the charts of one question comparable.
    slot = (WIDTH - 2 * left) / len(bars)
    canvas.label((WIDTH / 2, 28), title)
    for index, (name, value) in enumerate(bars.items()):
        centre, top = left + (index + 0.5) * slot, floor - value * unit
        canvas.box(centre - 28, top, centre + 28, floor)
        canvas.label((centre, floor + 24), name)
        canvas.label((centre, top - 20), str(value))
    canvas.line((left, floor), (WIDTH - left, floor))


KINDS: dict[str, Callable[..., None]] = {
    draw.__name__: draw for draw in (triangle, rectangle, table, block, sign, bar_chart)
}


class Figures:
    """Writes pictures and collects their caption and OCR lines."""

    def __init__(self, font: ImageFont.FreeTypeFont, out: Path) -> None:
        self._font = font
        self._out = out
        self.captions: list[str] = []
        self.ocr: list[str] = []

    def write(self, prefix: str, number: str, figures: list[dict[str, Any]]) -> list[str]:
        """Return the pictures' paths, spelt as in the release."""
        paths = []
        for index, figure in enumerate(figures, start=1):
            arguments = dict(figure)
            kind, caption = arguments.pop("kind"), arguments.pop("caption")
            canvas = Canvas(self._font)
            KINDS[kind](canvas, **arguments)
            name = f"images/{prefix}/{number}_{index}.png"
            write_png(self._out / name, canvas.picture(), colours=16)
            path = f"../data/{name}"
            paths.append(path)
            # Not real CSV: the release's text runs unquoted from the first comma to the end of the line.
            self.captions.append(f"{path},{caption}\n")
            self.ocr.append(f"{path},{'、'.join(canvas.labels)}\n")
        return paths


def problem_record(problem_id: str, problem: dict[str, Any], figures: Figures) -> dict[str, object]:
    prefix, number = problem_id.split("_")
    questions = problem["questions"]
    return {
        "problem_id": problem_id,
        "problem_url": "",
        "problem_content": problem.get("stem", ""),
        "problem_content_list": [question["text"] for question in questions],
        "problem_type_list": [question["type"] for question in questions],
        "problem_answer_list": [question["answer"] for question in questions],
        "problem_analysis_list": [question["analysis"] for question in questions],
        "img_paths": figures.write(prefix, number, problem.get("figures", [])),
        "knowledge": problem["knowledge"],
        "education": problem["education"],
        "subject": [problem["subject"]],
        "difficulty": problem["difficulty"],
        "quality": 5,
    }


def simplified_chinese(font: ImageFont.FreeTypeFont) -> ImageFont.FreeTypeFont:
    """Pick the SC face of a collection, whose first face has the Japanese forms of the characters."""
    with suppress(OSError):  # Raised past the last face.
        for index in count():
            face = font.font_variant(index=index)
            if (face.getname()[0] or "").endswith(" SC"):
                return face
    return font


def main() -> None:
    font, out = parse_options(
        __doc__,
        folder="sample_exam",
        font_file="NotoSansCJK-Regular.ttc",
        font_package="fonts-noto-cjk",
        font_size=FONT_SIZE,
    )
    source = yaml.safe_load(SOURCE.read_text(encoding="utf-8"))
    figures = Figures(simplified_chinese(font), out)
    problems = {key: problem_record(key, problem, figures) for key, problem in source["problems"].items()}
    knowledge = {
        name: {
            "knowledge": name,
            "knowledge_content": topic["content"],
            "knowledge_images": figures.write("knowledge", str(number), topic.get("figures", [])),
        }
        for number, (name, topic) in enumerate(source["topics"].items(), start=1)
    }
    write_json(out / "problem_sample.json", problems)
    write_json(out / "knowledge_sample.json", knowledge)
    write_json(out / "hard_list_sample.json", source["hard_list"])
    write_text(out / "captions_sample.csv", "".join(figures.captions))
    write_text(out / "ocr_sample.csv", "".join(figures.ocr))
    print(f"Wrote {len(problems)} problems to {out}")


if __name__ == "__main__":
    main()
