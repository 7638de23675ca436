"""Proposes which column is what, from exact names and a few named layouts. Any other guess is marked as a doubt."""

import string
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from seethink.benchmarks.table import names
from seethink.benchmarks.table.answers import NOTATIONS
from seethink.benchmarks.table.cells import Table, is_address, is_picture, pictures_in
from seethink.benchmarks.table.options import read_options, split_inline
from seethink.benchmarks.table.spec import ColumnNames, Proposal, TableSpec
from seethink.core.errors import UserError, unknown
from seethink.core.items import Picture
from seethink.core.schema import as_list
from seethink.files.ids import ID_COLUMNS, counts_rows
from seethink.files.picture_paths import PICTURE_WORDS, ends_alike, has_word
from seethink.files.pictures import PICTURE_COLUMNS
from seethink.files.tables import column_name

_OPTION_STARTS = ("", "option", "choice", "opt", "op", "选项")
_OTHER_MEDIA = (".svg", ".heic", ".heif", ".avif", ".dcm", ".jfif", ".mp4", ".mov", ".avi", ".webm", ".mkv")
_NOT_CATEGORIES = {"yes", "no", "true", "false", "y", "n", "t", "f", "是", "否", "对", "错"}
_LONG_TEXT = 60
_SAMPLED_ROWS = 200


def named_columns(written: Sequence[str] | str | None, table: Table, key: str) -> list[str] | None:
    """Return the columns that the user named, or None for none named. `name?` may be absent, and `none` gives []."""
    found = []
    for name in as_list(written):
        if (column := column_name(name)) in table.columns or (column := column.removesuffix("?")) in table.columns:
            found.append(column)
        elif name == "none":
            return []
        elif not name.endswith("?"):
            raise unknown(f"column in dataset.{key}:", name, table.columns, table.lines[0].file.relative)
    return found or None


def _quoted(readings: Iterable[Sequence[str]]) -> str:
    return " or ".join(f"'{', '.join(reading)}'" for reading in readings)


def _counted(members: dict[str, str]) -> list[str]:
    """Return the columns of a series that count up without a gap, from a, 0 or 1."""
    for keys in (string.ascii_lowercase, [str(n) for n in range(27)], [str(n) for n in range(1, 27)]):
        if (count := next((index for index, key in enumerate(keys) if key not in members), len(keys))) > 1:
            return [members[key] for key in keys[:count]]
    return []


class _Proposer:
    def __init__(self, table: Table, stated: ColumnNames, names_files: Callable[[str], bool]) -> None:
        self.table, self.names_files = table, names_files
        self.leaves_the_rest = stated.unused == ["all"] and "all" not in table.columns
        given = {role: value for role, value in stated if not (role == "unused" and self.leaves_the_rest)}
        found = {role: named_columns(value, table, f"columns.{role}") for role, value in given.items()}
        self.roles = {role: columns for role, columns in found.items() if columns is not None}
        self.stated, self.expects_id = set(self.roles), stated.id is not None
        self.doubts: dict[str, str] = {}
        self.sample = [line.cells for line in table.lines[:_SAMPLED_ROWS]]

    def one(self, role: str) -> str | None:
        return next(iter(self.roles.get(role, ())), None)

    def free(self) -> list[str]:
        taken = {name for columns in self.roles.values() for name in columns}
        return [name for name in self.table.columns if name not in taken and name.partition(".")[0] not in taken]

    def guess(self, role: str, columns: Sequence[str], reason: str) -> None:
        self.roles[role] = list(columns)
        self.doubts[f"columns.{role}"] = reason

    def choose(self, role: str, readings: Iterable[list[str]]) -> None:
        """Give the role its only reading, or else the first as a guess. Readings with the same cells count as one."""
        distinct: dict[tuple[str, ...], list[list[Any]]] = {}
        for reading in readings if role not in self.roles else ():
            if (cells := [self.table.columns[name] for name in reading]) not in distinct.values():
                distinct[tuple(reading)] = cells
        if len(distinct) > 1:
            self.guess(role, next(iter(distinct)), f"the {role} could be in {_quoted(distinct)}")
        elif distinct:
            self.roles[role] = list(*distinct)

    def by_names(self) -> None:
        """Give each role the column that has one of its usual names."""
        records = {name.partition(".")[0] for name in self.table.columns if self.table.is_field(name)}
        for role, tiers in names.USUAL.items():
            free = set(self.free()) - (records if role == "question" else set())
            present = [[name for name in tier if name in free] for tier in tiers]
            filled = [[name for name in tier if self.table.columns[name]] for tier in present]
            tier = next((tier for tier in (*filled, *(tier[:1] for tier in present)) if tier), [])
            self.choose(role, ([name] for name in tier))
        for marks, layout in names.LAYOUTS.items():
            if self.table.columns.keys() >= set(marks) and set(layout.values()) <= set(self.free()):
                self.roles = {role: [name] for role, name in layout.items()} | self.roles
        passages = [name for name in names.CONTEXTS if name in self.free() and not self.table.holds_categories(name)]
        self.roles.setdefault(
            "hint", [*([] if self.leaves_the_rest else passages), *(["hint"] if "hint" in self.free() else [])]
        )
        self.choose(
            "caption", names.numbered_series([name for name in self.free() if names.stem_of(name) in names.CAPTIONS])
        )

    def id(self) -> None:
        """A column outside `ID_COLUMNS` counts only if it tells most rows apart, and repeats no value."""
        table, count = self.table, len(self.table.lines)
        usual = [name for name in ID_COLUMNS if name in table.columns]
        others = {name: table.texts(name) for name in table.columns if name in names.OTHER_IDS}
        unique = [name for name, values in others.items() if len(set(values)) == len(values) > count / 2]
        telling = [name for name in unique if not counts_rows(others[name])]
        # pandas' `index` would take another column's numbers for its own, and match each to the wrong row.
        if usual[:1] == ["index"] and counts_rows(index := table.texts("index")):
            usual = [name for name in telling if not set(index).isdisjoint(others[name])] or usual
        self.choose("id", ([name] for name in usual[:1] or telling or unique))
        if (
            "id" not in self.stated
            and count > (1 if self.expects_id else 3)
            and 0 < 4 * len(set(table.texts(self.one("id")))) <= 2 * count
        ):
            self.guess("id", [], f"'{self.one('id')}' repeats its values, so the rows would be numbered instead")
            if self.expects_id:  # the spec names an optional id column, and this table has none
                del self.doubts["columns.id"]

    def option_columns(self) -> None:
        """Find a column for each option, such as `A`, `B` or `option_1`, `option_2`."""
        found = {start: own for start, own in names.series(self.free()).items() if start in _OPTION_STARTS}
        found[""] = {key: name for key, name in found.get("", {}).items() if not key.isdecimal()}
        counted = {start: columns for start, own in found.items() if (columns := _counted(own))}
        if "options" in self.stated or not counted:
            return
        start, columns = next(iter(counted.items()))
        behind_gap = [
            name for key, name in sorted(found[start].items()) if name not in columns and (start or key < "g")
        ]
        listed = [name for name in self.roles.pop("options", []) if self.table.columns[name]]

        # A list beside the columns mostly repeats them, though with other escapes.
        def bare(cell: object) -> str:
            return "".join(filter(str.isalnum, ascii(cell or "").replace("\\\\", "\\")))

        cells = ((row.get(name), row.get(other)) for row in self.sample for name in columns[:2] for other in listed)
        agree = all(bare(option) in bare(options) or not str(option).isascii() for option, options in cells)
        self.choose("options", [*counted.values(), *([] if agree else [listed])])
        if behind_gap:
            self.guess("options", columns + behind_gap, f"'{behind_gap[0]}' looks like an option, but follows a gap")

    def pictures(self) -> None:
        table = self.table
        if "pictures" in self.stated:
            return
        entries = {
            name: [entry for cell in cells[:: len(cells) // _SAMPLED_ROWS + 1] for entry in pictures_in(cell)]
            for name in self.free()
            if (cells := table.columns[name])
        }
        # VLMEvalKit's `image` can hold more row indices than pictures, so one embedded picture is enough.
        firsts = {
            name: (cell[0] if isinstance(cell, list) else cell for cell in table.columns[name]) for name in entries
        }
        held = {
            name for name in entries if any(isinstance(cell, Picture) and is_picture(cell) for cell in firsts[name])
        }
        holding = [name for name, own in entries.items() if name in held or 2 * sum(map(is_picture, own)) > len(own)]
        shown = [name for name in holding if not names.is_revealing(name)]
        # A nested record, such as `meta_info`, often tells where the picture came from.
        shown = [name for name in shown if not table.is_field(name)] or shown
        shown = [name for name in shown if not is_address(entries[name][0])] or shown
        numbered = [name for name in self.free() if name[-1].isdecimal() and names.stem_of(name) in PICTURE_WORDS]
        readings = [own for own in names.numbered_series([*dict.fromkeys(shown + numbered)]) if entries.keys() & own]
        readings.sort(key=lambda own: -1 if own[-1] in numbered else (*PICTURE_COLUMNS, own[0]).index(own[0]))
        if not readings:
            return self._pictures_by_name(holding, [name for name in entries if entries[name]])
        first, *others = readings
        embedded = [own for own in readings if held.intersection(own)]
        if len(embedded) == 1 == len(others) and has_word(embedded[0][0], {*PICTURE_WORDS, "bytes", "base"}):
            is_pair = (
                embedded[0] != first and len(embedded[0] + first) == 2
            )  # the same pictures, by path and by content
            self.roles |= {"pictures": first, "picture_bytes": embedded[0]} if is_pair else {"pictures": embedded[0]}
            return None

        def is_rival(other: list[str]) -> bool:
            ours, theirs = ([entry for name in own for entry in entries.get(name, ())] for own in (first, other))
            is_copy = len(ours) == len(theirs) and all(map(ends_alike, map(str, ours), map(str, theirs)))
            is_usual = first[0] in PICTURE_COLUMNS or first[-1] in numbered
            return not is_copy and (other in embedded or not is_usual or any(map(self.names_files, other)))

        return self.choose("pictures", [first, *filter(is_rival, others)])

    def _pictures_by_name(self, withheld: list[str], filled: list[str]) -> None:
        """Take a column such as `image_id` only if it names files. Pictures that cannot be shown are a doubt."""
        ends = ("", "name", "id", "path", "file", "filename", "list", "url")
        starts = {f"{word}{gap}{end}" for word in PICTURE_WORDS for gap in ("", "s", "_") for end in ends}
        named = [name for name in filled if name.removesuffix("s") in starts or name == "image_file_name"]
        found = [name for name in PICTURE_COLUMNS if name in filled] or list(filter(self.names_files, named))
        texts = {name: self.table.texts(name) for name in filled}
        other = [
            n for n, own in texts.items() if own and all(t.endswith(_OTHER_MEDIA) or t[:5] == "<PIL." for t in own)
        ]
        if found:
            self.roles["pictures"] = found[:1]
        elif doubtful := named or withheld or other:
            self.guess("pictures", [], f"'{doubtful[0]}' may be meant as the pictures, but none of it would be shown")

    def question(self) -> None:
        """Guess the question by its look. A table with pictures and no other text asks in its pictures."""
        if "question" in self.roles:
            return

        def asks(name: str) -> float:
            texts = self.table.texts(name)
            return sum("?" in text or "？" in text for text in texts) / len(self.table.lines)

        def is_prose(name: str) -> bool:
            texts = self.table.texts(name)
            differ = len(set(texts)) == len(self.table.lines) and any(" " in own or not own.isascii() for own in texts)
            return differ or self.table.mean_length(name) > 25 or asks(name) > 0

        prose = [name for name in self.free() if not names.is_revealing(name) and is_prose(name)]
        if prose or not self.roles.get("pictures") or not (self.roles.get("options") or self.one("answer") == "answer"):
            prose.sort(key=lambda name: ("question" in name, round(asks(name), 1), self.table.mean_length(name)))
            self.guess("question", prose[-1:], "no column is called question")

    def _point_into(self, answer: str, reading: list[str], notations: Iterable[str]) -> bool:
        """Return whether every answer is the letter, number or text of one of those columns' options."""
        rows = [row for row in self.sample if isinstance(row.get(answer), str) and row[answer]]
        try:
            pairs = [([row[answer]], list(map(str, read_options([row.get(n, "") for n in reading])))) for row in rows]
        except UserError:
            return False
        fits = ([NOTATIONS[notation](*pair) for pair in pairs] for notation in notations)
        # Unlike further accepted answers, options do not always hold the answer in one place.
        return any(
            own and all(own) and (name != "text" or len({*map(str, own)}) > 1)
            for name, own in zip(notations, fits, strict=True)
        )

    def _other_options(self) -> Iterator[tuple[list[str], list[str]]]:
        """Yield the columns that could be options under other names, each with the notations that would be evidence."""
        free = self.free()
        readings = [columns for own in names.series(free).values() if (columns := _counted(own))]
        lists = (
            name
            for name in free
            if all(not isinstance(c, str) or "|" in c or c[0] == "[" for c in self.table.columns[name])
        )
        for reading in [*readings, *([name] for name in lists)]:
            if reading[0] in ("0", "1") or any(word in reading[0] for word in names.OPTION_WORDS):
                yield reading, ["letter", "index0", "index1", *(["text"] if reading[1:] else [])]
            else:  # a count or a mark is a small number too
                has_words = any(letter.isalpha() for row in self.sample for letter in str(row.get(reading[0], "")))
                yield reading, ["letter", *(["index0"] if has_words else [])]

    def answer(self) -> None:
        table, answer = self.table, self.one("answer")
        free = [name for name in self.free() if table.columns[name] and not any(map(is_picture, table.texts(name)[:1]))]
        likely = [name for name in free if has_word(name, names.ANSWER_WORDS) and not has_word(name, ("type", "model"))]
        likely.sort(
            key=lambda name: (
                "answer" not in name,
                len(names.series(free).get(name[:-1].rstrip("_"), ())) > 1,
                table.mean_length(name),
            )
        )
        if "answer" in self.stated:
            return
        if answer == "label" and not self.roles.get("options") and self._could_be_topics(answer):
            self.guess("answer", likely[:1] or [answer], "'label' could hold the answers, or the questions' categories")
        elif not answer:
            options = self.roles.get("options")
            counts = ["index0", "index1"] if self.doubts or "cop" in free else []
            fitting = [
                name
                for name in likely + free
                if options and self._point_into(name, options, ["letter", "text", *counts])
            ]
            last = [name for name in free[-1:] if name.startswith("column_")]
            if guessed := fitting or likely or last:
                self.guess("answer", guessed[:1], "no column is called answer")

    def _could_be_topics(self, name: str) -> bool:
        values, questions = {text.casefold() for text in self.table.texts(name)}, self.table.texts(self.one("question"))
        are_words = all(len(value) > 2 and value[0].isalpha() for value in values) and not values & _NOT_CATEGORIES
        return are_words and self.table.holds_categories(name) and 2 * len(set(questions)) > len(questions)

    def options_by_content(self) -> None:
        answer, question, free = self.one("answer"), self.one("question"), self.free()
        if not answer or "options" in self.roles or "distractors" in self.roles:
            return
        if any(split_inline(text) for text in self.table.texts(question)[:_SAMPLED_ROWS]):
            return
        wrong = [name for name in free if names.stem_of(name) in ("distractor", "incorrect_answer", "wrong_answer")]
        if wrong[1:] or (wrong and isinstance(self.sample[0].get(wrong[0]), list)):
            self.guess("distractors", sorted(wrong), "these look like wrong options, to be shuffled with the answer")
        elif found := [own for own, notations in self._other_options() if self._point_into(answer, own, notations)]:
            self.guess("options", found[0], f"the answers point into {_quoted(found)}, which may be the options")
        elif free[1:] and answer.startswith("column_") and self._point_into(answer, free, NOTATIONS):
            self.guess("options", free, "the columns have no names")
        for name in free if "question" not in self.stated and not self.roles.get("options") else ():
            splits = ((str(row.get(answer)), split_inline(str(row.get(name, "")))) for row in self.sample)
            if not names.is_revealing(name) and all(
                own and NOTATIONS["letter"]([text], own[1]) for text, own in splits
            ):
                self.guess("question", [name], f"'{name}' lists the options, and '{question}' does not")

    def unused_texts(self) -> None:
        """Ask about each text that no prompt would show, unless it is known to hold a solution or a caption."""
        table, question = self.table, self.table.texts(self.one("question"))

        def is_needed(name: str) -> bool:
            if names.is_revealing(name) or names.stem_of(name) in names.CAPTIONS or not (texts := table.texts(name)):
                return name in names.CONTEXTS and bool(table.columns[name])
            is_prose = (
                any(" " in text or not text.isascii() for text in texts[:_SAMPLED_ROWS]) and texts[0][0] not in "[{"
            )
            is_long = table.mean_length(name) > _LONG_TEXT and is_prose and not is_picture(texts[0])
            return (is_long or name in ("instruction", "premise")) and not (
                len(texts) == len(question) and all(map(str.__contains__, question, texts))
            )

        free = [
            name for name in self.free() if not ("question" in self.stated and name in names.usual_names("question"))
        ]
        needed = [] if self.leaves_the_rest else list(filter(is_needed, free))
        if shown := [name for name in needed if name in names.LIKELY_CONTEXTS]:
            reason = f"{_quoted([shown])} would not be shown. List it under `hint` to show it, or under `unused`"
            self.guess("hint", shown + self.roles["hint"], reason)
        if others := [name for name in needed if name not in shown]:
            reason = f"{_quoted([others])} is long text that would not be shown. To show it, move it to `hint`"
            self.guess("unused", self.roles.get("unused", []) + others, reason)


def with_synonyms_merged(table: Table, stated: ColumnNames) -> Table:
    """Return the table with one name for each role that its rows call by several of the usual ones."""
    usual = {role: names.usual_names(role) for role in names.USUAL} | {"id": ID_COLUMNS, "pictures": PICTURE_COLUMNS}
    for role, synonyms in usual.items():
        table = table if getattr(stated, role) else table.merged(synonyms)
    return table


def propose_columns(table: Table, stated: TableSpec, names_files: Callable[[str], bool]) -> Proposal:
    """Return the stated spec with every column's role filled in. `names_files` tells whether a column's paths exist."""
    proposer = _Proposer(table, stated.columns, names_files)
    proposer.id()
    proposer.by_names()
    proposer.option_columns()
    proposer.pictures()
    proposer.question()
    proposer.answer()
    proposer.options_by_content()
    proposer.unused_texts()
    is_list = {role: isinstance(value, list) for role, value in ColumnNames()}
    roles = {role: columns if is_list[role] else proposer.one(role) for role, columns in proposer.roles.items()}
    spec = stated.model_copy(update={"columns": ColumnNames.model_validate(roles)})
    return Proposal(table.lines[0].file.relative, spec, list(table.columns), proposer.doubts)
