"""Print the docs' table of benchmarks, from the presets in conf/dataset/.

A preset's first comment describes it. Its comments `Checked:` and `Differs:` say what has been checked, and where its
score differs from the official one. They are comments so that correcting one renames no run.
"""

from pathlib import Path

import yaml

PRESETS = Path(__file__).parents[1] / "conf/dataset"
_HEADINGS = ("`dataset=`", "What it is", "On the hub", "Score", "Checked", "Where our score differs", "Credit")


def _row(path: Path) -> list[str] | None:
    text = path.read_text("utf-8")
    comments = [line.removeprefix("# ") for line in text.splitlines() if line.startswith("# ")]
    facts = dict(comment.split(": ", 1) for comment in comments if comment.startswith(("Checked: ", "Differs: ")))
    if not facts:
        return None
    preset = yaml.safe_load(text)
    place = ", ".join(f"`{preset[key]}`" for key in ("repo", "config", "split") if key in preset)
    score = f"`{preset.get('metric', 'equal')}`, `{preset.get('aggregate', 'mean')}`"
    return [f"`{path.stem}`", comments[0], place, score, facts["Checked"], facts["Differs"], preset["paper"]]


def benchmark_table(folder: Path = PRESETS) -> str:
    """Return a Markdown table with a row for each preset that is read from a table on the hub."""
    rows = [_HEADINGS, ["---"] * len(_HEADINGS), *filter(None, map(_row, sorted(folder.glob("*.yaml"))))]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


if __name__ == "__main__":
    print(benchmark_table(), end="")
