"""The runs of one item set, read once and lined up item by item."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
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
_BLOCK_SIZE = 16
_SHOWN = ("answer", "score", "total", "cut_off", "error", "probabilities", "decided_by")
_LONG = ("prompt", "reasoning", "response")
_JUDGE_JOBS = {"choose": "say what the reply chose", "mark": "mark the reply against the true answer"}
_TOLERANCE = 1e-6


@dataclass
class PictureTexts:
    """The captions, summaries and OCR text of one items.jsonl."""

    shown: dict[int, dict[str, Any]] = field(default_factory=dict)  # by place and kind, as a block's lines
    by_kind: dict[str, set[tuple[str, str]]] = field(default_factory=dict)  # picture names with their texts
    empty: dict[str, set[int]] = field(default_factory=dict)  # by kind: the places that have an empty one


@dataclass
class Results:
    """One run's part. An item is known by its place in the item set."""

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
        return [self.lines.setdefault(line, len(self.lines)) for line in text.split("\n")]


def verdict(share: float | None) -> str:
    if share is None:
        return "unscored"
    return "correct" if share >= 1 - _TOLERANCE else "partial" if share > 0 else "wrong"


def benchmark_of(run: Run) -> Benchmark:
    try:
        return find_benchmark(run.benchmark)
    except UserError:  # a co-author's run can be shown without its benchmark's package
        return Benchmark()


def further_scores(benchmark: Benchmark) -> dict[str, str]:
    return {"rules": "by the rules alone", **benchmark.further_scores}


def _utf16_offset(text: str, offset: int) -> int:
    """JavaScript counts a character beyond U+FFFF twice."""
    return offset + sum(character > "\uffff" for character in text[:offset])


def _judge_facts(judge: Mapping[str, Any]) -> list[tuple[str, str]]:
    return [
        ("judge's task", _JUDGE_JOBS.get(judge["job"], judge["job"])),
        ("judge's verdict", judge["outcome"].replace("_", " ")),
        ("judge's reply", judge.get("reply") or ""),
    ]


class ItemSet:
    """Its text, pictures and groups are those of the first run that has them."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        first = entries[0].run
        self.benchmark = benchmark_of(first)
        self.further_scores = further_scores(self.benchmark)
        self.ids: list[str] = []
        self.groups: list[dict[str, str]] = []
        self.labels: list[str | None] = []
        self.items: list[dict[str, Any]] = []
        for item in first.items():
            result = first.results[item["id"]]
            self.ids.append(item["id"])
            self.groups.append(result.groups)
            self.labels.append(result.label)
            shown = question(item, result.label, self.benchmark.blank_marker)
            text = "\n".join(map(str, [item["text"], *options_of(item)]))  # for the search
            self.items.append({"question": shown, "text": text, "label": result.label, "pictures": [], "runs": []})
        self.places = {item_id: place for place, item_id in enumerate(self.ids)}
        truths = [(item_id, result.label, result.total) for item_id, result in first.results.items()]
        content = digest([first.benchmark, truths, first.is_supervised])
        self.key = f"{first.benchmark.rpartition('.')[2]}-{len(self.ids)}-{content[:6]}"
        self.blocks = [Block(self.items[at : at + _BLOCK_SIZE]) for at in range(0, len(self.items), _BLOCK_SIZE)]
        self._texts_by_file: dict[str, PictureTexts] = {}
        self.results = [self._read(entry) for entry in entries]

    def _placed(self, rows: Iterable[dict[str, Any]], run: Run) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each row with its item's place."""
        unread, is_whole = dict(self.places), True
        for row in rows:
            if not (is_whole := row["id"] in unread):
                break
            yield unread.pop(row["id"]), row
        if unread or not is_whole:
            raise UserError(f"{run.folder}: its files do not list the same items. Run that experiment again.")

    def _read(self, entry: Entry) -> Results:
        items = entry.run.items()
        # Runs with one captioner have the same file, which takes as long to read as their predictions.
        if (content := file_digest(entry.run.folder / "items.jsonl")) not in self._texts_by_file:
            self._texts_by_file[content] = self._picture_texts(self._placed(items, entry.run))
        texts = self._texts_by_file[content]
        results = Results(entry, [""] * len(self.ids), [None] * len(self.ids), texts=texts.by_kind)
        results.flags |= {f"empty_{kind}": places for kind, places in texts.empty.items()}
        for place, row in self._placed(entry.run.predictions(), entry.run):
            results.statuses[place] = row["status"]
            results.shares[place] = row["score"] / row["total"] if row["total"] else None
            if row["groups"] != self.groups[place]:
                results.groups[place] = row["groups"]
            self.items[place]["runs"].append(self._outcome(place, row, results) | texts.shown[place])
        return results

    def _outcome(self, place: int, row: Mapping[str, Any], results: Results) -> dict[str, Any]:
        block = self.blocks[place // _BLOCK_SIZE]
        shown = {key: row[key] for key in _SHOWN if row.get(key) is not None}
        shown |= {key: block.share(row[key]) for key in _LONG if row.get(key)}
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
        if row.get("decided_by") == "judge":
            results.flags["judged"].add(place)
        elif row.get("judge"):
            results.flags["judge_undecided"].add(place)
        if row.get("cut_off"):
            results.flags["cut_off"].add(place)
        return shown

    def _picture_texts(self, items: Iterable[tuple[int, dict[str, Any]]]) -> PictureTexts:
        found = PictureTexts()
        for place, item in items:
            pictures, hashes, block = item["pictures"], self.items[place]["pictures"], self.blocks[place // _BLOCK_SIZE]
            hashes += [None] * (len(pictures) - len(hashes))
            for position, picture in enumerate(pictures):
                hashes[position] = hashes[position] or picture["sha256"]
            found.shown[place] = {}
            for kind in sorted(TEXT_ROLES.keys() & set().union(*pictures)):
                texts = [picture.get(kind) for picture in pictures]
                found.shown[place][kind] = [None if text is None else block.share(text) for text in texts]
                known = {(picture["name"], picture[kind]) for picture in pictures if picture.get(kind) is not None}
                found.by_kind.setdefault(kind, set()).update(known)
                if any(not text.strip() for _, text in known):
                    found.empty.setdefault(kind, set()).add(place)
        return found

    @cached_property
    def flags(self) -> list[Tag]:
        """What else can be said of a run on an item, beyond its verdict and status."""
        sides = self.benchmark.sides
        titles = {
            **{f"chose_{side}": f"chose {side}" for side in sides},
            "judged": "decided by the judge",
            "judge_undecided": "put to the judge, who did not decide",
            **{key: f"other points {title}" for key, title in self.further_scores.items()},
            "cut_off": "cut off at the token limit",
            **{f"empty_{kind}": f"an empty {title}" for kind, title in TEXT_TITLES.items()},
        }
        tags = [
            Tag(key, title, {results.entry: results.flags[key] for results in self.results if key in results.flags})
            for key, title in titles.items()
        ]
        truths = {side: {place for place, label in enumerate(self.labels) if label == side} for side in sides}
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
        """Each once, in the order of the items."""
        return list(dict.fromkeys(sha256 for item in self.items for sha256 in item["pictures"] if sha256))
