"""Models with planted faults that really read pixels, their questions, and the same as bare results.

A picture is a square of one colour, with its number in its first pixel. The question asks for the fruit of that colour.
So seeing is reading the colour, and thinking is going from the colour to the fruit. Whoever fails at either guesses.

`python tests/support/planted.py [TRIALS]` prints the figures of docs/evidence.md.
"""

import csv
import hashlib
import re
import sys
from collections import Counter

import numpy as np
from PIL import Image

import seethink
from seethink.analysis.losses import Trials
from seethink.runs.results import Result

COLOURS = {"red": (255, 0, 0), "green": (0, 128, 0), "yellow": (255, 255, 0), "purple": (128, 0, 128)}
FRUITS = dict(zip(COLOURS, ("cherry", "lime", "banana", "plum"), strict=True))


def luck(*keys):
    return int(hashlib.sha256(repr(keys).encode()).hexdigest()[:8], 16) / 16**8


def write_questions(folder, count, described=lambda number: True, probes=False):
    """Returns the overrides that select them. Without any described picture there is no column of captions."""
    folder.mkdir()
    rows = []
    for number in range(count):
        colour = list(COLOURS)[number % 4]
        picture = Image.new("RGB", (8, 8), COLOURS[colour])
        picture.putpixel((0, 0), (number // 256, number % 256, 0))
        picture.save(folder / f"{number}.png")
        row = {"id": f"q{number}", "question": f"Which fruit has the colour of square {number}?"}
        row |= {"image": f"{number}.png", **dict(zip("ABCD", FRUITS.values(), strict=True))}
        row |= {"answer": "ABCD"[number % 4], "half": "first" if number < count / 2 else "second"}
        row |= {"caption": f"The square is {colour}." if described(number) else ""} if described else {}
        rows.append(row | ({"probe_of": ""} if probes else {}))
        if probes:
            options = dict(zip("ABCD", COLOURS, strict=True))
            rows.append(row | options | {"id": f"p{number}", "question": "Name the colour.", "probe_of": row["id"]})
    with (folder / "questions.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return "dataset=table", f"dataset.source={folder / 'questions.csv'}"


def planted_model(sees=1.0, thinks=1.0, uses=1.0, calls=None):
    """`sees` and `thinks` are rates, or functions of the number. `uses` is how often it uses what it sees to answer."""

    def can(skill, name, number):
        return skill(number) if callable(skill) else luck(name, number) < skill

    def reply(prompt, pictures):
        if calls is not None:
            calls.append(prompt)
        colour = next(iter(re.findall(r"The square is (\w+)", prompt)), None)
        for picture in pictures:
            high, low, _ = picture.getpixel((0, 0))
            if can(sees, "sees", 256 * high + low):
                colour = next(name for name, rgb in COLOURS.items() if rgb == picture.getpixel((4, 4)))
        if prompt.startswith("Describe"):
            return f"The square is {colour}." if colour else "It is hard to make out."
        if "Name the colour" in prompt:
            return "ABCD"[list(COLOURS).index(colour)] if colour else "I cannot tell."
        number = int(re.search(r"square (\d+)", prompt)[1])
        if colour and can(thinks, "thinks", number) and (not pictures or can(uses, "uses", number)):
            return "ABCD"[list(COLOURS).index(colour)]
        return "ABCD"[int(4 * luck("guess", prompt))]

    version = hashlib.sha256(repr((sees, thinks, uses, id(calls))).encode()).hexdigest()[:8]
    return seethink.as_model(reply, name="planted", version=version)


def planted_loss(sees, thinks):
    """The points lost to seeing and to thinking. A quarter of the failures are made good by a lucky guess."""
    return 75 * (1 - sees) * thinks, 75 * (1 - thinks)


def simulated_trials(generator, sees, thinks, count=400, per_picture=1):
    """What such a model would get under each condition. The questions about one picture are seen, or not, together."""
    ids, pictures = [f"q{number}" for number in range(count)], np.arange(count) // per_picture
    labels = generator.integers(4, size=count)
    is_seen, is_solved = (generator.random(count) < sees)[pictures], generator.random(count) < thinks
    known = {"pictures": is_seen & is_solved, "reference": is_solved, "absent": False}
    known |= {"padded": known["pictures"], "mismatched": known["pictures"]}
    results = {}
    for condition, knows in known.items():
        shown = np.roll(labels, per_picture) if condition == "mismatched" else labels
        answers = np.where(knows, shown, generator.integers(4, size=count))
        results[condition] = {
            key: Result("ok", str(answer), str(label), float(answer == label), 1, str(picture), {}, None)
            for key, answer, label, picture in zip(ids, answers, labels, pictures, strict=True)
        }
    return Trials(results, ids, dict.fromkeys(ids, 4))


def coverage(sees, thinks, trials, per_picture=1):
    """For seeing and thinking: the shares of trials whose interval covers the truth, and that are within 5 points."""
    generator, found = np.random.default_rng(0), []
    seeing, thinking = planted_loss(sees, thinks)
    for _ in range(trials):
        loss = simulated_trials(generator, sees, thinks, per_picture=per_picture).loss()
        parts = ((seeing, loss.seeing, loss.seeing_interval), (thinking, loss.thinking, loss.thinking_interval))
        found.append([(low <= truth <= high, abs(value - truth) <= 5) for truth, value, (low, high) in parts])
    return np.mean(found, axis=0).T


def main(trials):
    for sees, thinks, per_picture in ((0.6, 0.8, 1), (0.9, 0.5, 1), (0.6, 0.8, 4)):
        covered, close = (
            ", ".join(f"{share:.1%}" for share in row) for row in coverage(sees, thinks, trials, per_picture)
        )
        print(f"{planted_loss(sees, thinks)} planted, {per_picture} to a picture: covered {covered}; within 5 {close}")
    generator = np.random.default_rng(0)
    coins = [simulated_trials(generator, 0, 0) for _ in range(trials)]
    print(f"a coin gets a cause in {np.mean([coin.loss().seeing is not None for coin in coins]):.1%}")
    print("a model that never sees:", Counter(simulated_trials(generator, 0, 0.8).picture_use() for _ in range(trials)))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
