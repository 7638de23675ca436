"""The runs of one item set, read once and lined up item by item."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from seethink.benchmarks.protocol import Benchmark, find_benchmark
from seethink.core.errors import UserError
from seethink.files.digests import digest, file_digest
from seethink.reports.entries import Entry
from seethink.reports.questions import options_of, question
from seethink.runs.folder import Run

TEXT_ROLES = {"caption": "captioner", "summary": "summariser", "ocr": "ocr"}
TEXT_TITLES = {"caption": "caption", "summary": "summary", "ocr": "OCR text"}
HASH_DIGITS = 16  # of a picture's hash, as its key in the page
_BLOCK_SIZE = 16
_SHOWN = ("answer", "score", "total", "error", "probabilities", "decided_by", "extractor")
_ROW_FLAGS = {
    "undecided": "undecided by the rules, and counted as wrong",
    "holds_reference": "credited for holding the reference",
    "cut_off": "cut off at the token limit",
}
_LONG = ("prompt", "reasoning", "response")
_JUDGE_JOBS = {"choose": "say what the reply chose", "mark": "mark the reply against the true answer"}
_TOLERANCE = 1e-6


@dataclass
class PictureTexts:
    """What one items.jsonl adds to the item set: its captions, summaries and OCR text, and its own questions."""

    shown: dict[int, dict[str, Any]] = field(default_factory=dict)  # by place and kind, as a block's lines
    by_kind: dict[str, set[tuple[str, str]]] = field(default_factory=dict)  # picture names with their texts
    empty: dict[str, set[int]] = field(default_factory=dict)  # by kind: the places that have an empty one


@dataclass
class Results:
    """One run's results. An item is known by its place in the item set."""

    entry: Entry
    statuses: list[str]
    shares: list[float | None]  # of the item's points; None where it has none
    groups: dict[int, dict[str, str]] = field(default_factory=dict)  # where they are not the item set's
    flags: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))  # see ItemSet.flags
    texts: dict[str, set[tuple[str, str]]] = field(default_factory=dict)  # see PictureTexts.by_kind


@dataclass(frozen=True)
class Tag:
    """Some items that the browser can filter for: those of each run, or the same for all runs."""

    key: str
    title: str
    of_runs: Mapping[Entry, Collection[int]] = field(default_factory=dict)
    of_items: Collection[int] = ()


@dataclass
class Block:
    """A few items in full, which the page unpacks when it shows one of them.

    Runs repeat each other's captions and most of each other's prompts, so a text is a list of shared lines.
    """

    items: list[dict[str, Any]] = field(default_factory=list)
    lines: dict[str, int] = field(default_factory=dict)

    def share(self, text: str) -> list[int]:
        """Return the text as the numbers of its lines, and keep any line that is new."""
        return [self.lines.setdefault(line, len(self.lines)) for line in text.split("\n")]


def verdict(share: float | None) -> str:
    """Return the word for earning this share of an item's points."""
    if share is None:
        return "unscored"
    return "correct" if share >= 1 - _TOLERANCE else "partial" if share > 0 else "wrong"


def benchmark_of(run: Run) -> Benchmark:
    try:
        return find_benchmark(run.benchmark)
    except UserError:  # a co-author's run can be shown without its benchmark's package
        return Benchmark()


def _utf16_offset(text: str, offset: int) -> int:
    """Return the offset as JavaScript counts it, which takes a character beyond U+FFFF for two."""
    return offset + sum(character > "\uffff" for character in text[:offset])


def _judge_facts(judge: Mapping[str, Any]) -> list[tuple[str, str]]:
    return [
        ("judge's task", _JUDGE_JOBS.get(judge["job"], judge["job"])),
        ("judge's verdict", judge["outcome"].replace("_", " ")),
        ("judge's reply", judge.get("reply") or ""),
    ]


def _text(item: Mapping[str, Any]) -> str:
    return "\n".join(map(str, [item["text"], *options_of(item)]))


class ItemSet:
    """The items of some runs, with each run's results on each of them.

    The questions, pictures and groups are those of the first run that has them. A run that was asked something else
    keeps its own. Only a diagnosis passes `key`, and its later runs may cover only a part of the items.
    """

    def __init__(self, entries: Sequence[Entry], key: str | None = None) -> None:
        first = entries[0].run
        self.benchmark = benchmark_of(first)
        self.further_scores = {"rules": "by the rules alone", **self.benchmark.further_scores}
        self.ids: list[str] = []
        self.groups: list[dict[str, str]] = []
        self.items: list[dict[str, Any]] = []
        for item in first.items():
            result = first.results[item["id"]]
            self.ids.append(item["id"])
            self.groups.append(result.groups)
            self.items.append(self._asked(item, result.label) | {"label": result.label, "pictures": [], "runs": []})
        self.places = {item_id: place for place, item_id in enumerate(self.ids)}
        truths = [(item_id, result.label, result.total) for item_id, result in first.results.items()]
        roles = [result.aggregate for result in first.results.values() if result.aggregate]
        content = digest([first.benchmark, truths, first.is_supervised, *roles])
        self.key = key or f"{first.benchmark.rpartition('.')[2]}-{len(self.ids)}-{content[:6]}"
        self.blocks = [Block(self.items[at : at + _BLOCK_SIZE]) for at in range(0, len(self.items), _BLOCK_SIZE)]
        self._own_pictures: list[str] = []
        self._texts_by_file: dict[tuple[str, bool], PictureTexts] = {}
        self.results = [self._read(entry) for entry in entries]

    def _asked(self, item: Mapping[str, Any], label: str | None) -> dict[str, Any]:
        return {"question": question(item, label, self.benchmark.blank_marker), "text": _text(item)}

    def _read(self, entry: Entry) -> Results:
        run, is_perturbed = entry.run, bool(entry.run.config.get("perturb"))
        # Runs with one captioner have the same file, which takes as long to read as their predictions.
        if (content := (file_digest(run.folder / "items.jsonl"), is_perturbed)) not in self._texts_by_file:
            self._texts_by_file[content] = self._picture_texts(run.items(), is_perturbed)
        texts = self._texts_by_file[content]
        results = Results(entry, ["missing"] * len(self.ids), [None] * len(self.ids), texts=texts.by_kind)
        results.flags |= {f"empty_{kind}": places for kind, places in texts.empty.items()}
        for item in self.items:
            item["runs"].append({"isAbsent": True})
        for row in run.predictions():
            place = self.places[row["id"]]
            results.statuses[place] = row["status"]
            results.shares[place] = row["score"] / row["total"] if row["total"] else None
            if row["groups"] != self.groups[place]:
                results.groups[place] = row["groups"]
            self.items[place]["runs"][-1] = self._outcome(place, row, results) | texts.shown[place]
        return results

    def _outcome(self, place: int, row: Mapping[str, Any], results: Results) -> dict[str, Any]:
        block = self.blocks[place // _BLOCK_SIZE]
        shown = {key: row[key] for key in _SHOWN if row.get(key) is not None}
        shown |= {key: block.share(row[key]) for key in _LONG if row.get(key)}
        if others := [other for other in row.get("label_details", {}).get("also", ()) if other != row["label"]]:
            self.items[place]["also"] = list(dict.fromkeys(others))
        if row.get("judge"):
            shown["judge"] = _judge_facts(row["judge"])
        if row.get("answer_span"):
            shown["span"] = [_utf16_offset(row["response"], offset) for offset in row["answer_span"]]
        for key, title in self.further_scores.items():
            answer, score = row.get(f"{key}_answer"), row.get(f"{key}_score")
            if score is None:
                continue
            if is_rescored := abs(score - (row["score"] or 0)) > _TOLERANCE:
                results.flags[key].add(place)
            if is_rescored or answer != row["answer"]:
                shown.setdefault("readings", []).append([title, answer, score])
        if row["answer"] in self.benchmark.sides:
            results.flags[f"chose_{row['answer']}"].add(place)
        if row.get("decided_by") in ("judge", "person"):
            results.flags["judged" if row["decided_by"] == "judge" else "person"].add(place)
        elif row.get("judge"):
            results.flags["judge_undecided"].add(place)
        for flag in filter(row.get, _ROW_FLAGS):
            results.flags[flag].add(place)
        return shown

    def _differences(self, item: Mapping[str, Any], is_perturbed: bool) -> dict[str, Any]:
        """Return the question and pictures of a run's item, as far as they are not the item set's.

        A run that showed no pictures may not know their hashes. So runs that agree fill in each other's gaps.
        """
        common, own = self.items[self.places[item["id"]]], [picture["sha256"] for picture in item["pictures"]]
        words = {} if _text(item) == common["text"] else self._asked(item, common["label"])
        pairs = list(itertools.zip_longest(common["pictures"], own))
        if not words and not is_perturbed and all(None in pair or pair[0] == pair[1] for pair in pairs):
            common["pictures"] = [known or new for known, new in pairs]
            return {}
        self._own_pictures += own
        return {"asked": words | {"pictures": [sha256 and sha256[:HASH_DIGITS] for sha256 in own]}}

    def _picture_texts(self, items: Iterable[dict[str, Any]], is_perturbed: bool) -> PictureTexts:
        found = PictureTexts()
        for item in items:
            place, pictures = self.places[item["id"]], item["pictures"]
            block = self.blocks[place // _BLOCK_SIZE]
            found.shown[place] = self._differences(item, is_perturbed)
            for kind in sorted(TEXT_ROLES.keys() & set().union(*pictures)):
                texts = [picture.get(kind) for picture in pictures]
                found.shown[place][kind] = [None if text is None else block.share(text) for text in texts]
                known = {(picture["name"], picture[kind]) for picture in pictures if picture.get(kind) is not None}
                found.by_kind.setdefault(kind, set()).update(known)
                if any(not text.strip() for _, text in known):
                    found.empty.setdefault(kind, set()).add(place)
        return found

    def tags(self, lists: Iterable[tuple[str, str, Sequence[str]]]) -> list[Tag]:
        """Return a tag for each key, title and list of ids, unless the list is empty."""
        return [Tag(key, title, of_items={self.places[item] for item in ids}) for key, title, ids in lists if ids]

    @cached_property
    def flags(self) -> list[Tag]:
        """The tags for what else is known of a run on an item, beyond its verdict and status."""
        sides = self.benchmark.sides
        titles = {
            **{f"chose_{side}": f"chose {side}" for side in sides},
            "judged": "decided by the judge",
            "judge_undecided": "put to the judge, who did not decide",
            "person": "marked by a person",
            **{key: f"other points {title}" for key, title in self.further_scores.items()},
            **_ROW_FLAGS,
            **{f"empty_{kind}": f"an empty {title}" for kind, title in TEXT_TITLES.items()},
        }
        tags = [
            Tag(key, title, {results.entry: results.flags[key] for results in self.results if key in results.flags})
            for key, title in titles.items()
        ]
        truths = {side: {at for at, item in enumerate(self.items) if item["label"] == side} for side in sides}
        return [
            *(tag for tag in tags if tag.of_runs or tag.key.startswith("chose_")),
            *(Tag(f"true_{side}", f"{side} is true", of_items=places) for side, places in truths.items()),
        ]

    @property
    def group_values(self) -> dict[str, set[str]]:
        values = defaultdict(set)
        for groups in (*self.groups, *(own for results in self.results for own in results.groups.values())):
            for name, value in groups.items():
                values[name].add(value)
        return dict(values)

    @property
    def entries(self) -> list[Entry]:
        return [results.entry for results in self.results]

    @property
    def picture_hashes(self) -> list[str]:
        """The hashes of the distinct pictures, in the order of the items."""
        common = (sha256 for item in self.items for sha256 in item["pictures"])
        return list(dict.fromkeys(filter(None, [*common, *self._own_pictures])))
