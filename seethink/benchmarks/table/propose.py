"""Proposes which column is what, from exact names and a few named layouts."""

from collections.abc import Callable

from seethink.benchmarks.table import guessing, names
from seethink.benchmarks.table.cells import Table
from seethink.benchmarks.table.draft import Draft
from seethink.benchmarks.table.picture_columns import find_pictures
from seethink.benchmarks.table.spec import Proposal, TableSpec
from seethink.files.ids import ID_COLUMNS, OTHER_IDS, counts_rows

_OPTION_STARTS = ("", "option", "choice", "opt", "op", "选项")


def _find_id(draft: Draft, is_optional: bool) -> None:
    """Find the id. A column outside `ID_COLUMNS` counts only if it tells most rows apart, and repeats no value."""
    table, count = draft.table, len(draft.table.lines)
    usual = [name for name in ID_COLUMNS if name in table.columns]
    others = {name: table.texts(name) for name in table.columns if name in OTHER_IDS}
    unique = [name for name, values in others.items() if len(set(values)) == len(values) > count / 2]
    telling = [name for name in unique if not counts_rows(others[name])]
    # pandas' `index` would take another column's numbers for its own, and match each to the wrong row.
    if usual[:1] == ["index"] and counts_rows(index := table.texts("index")):
        usual = [name for name in telling if not set(index).isdisjoint(others[name])] or usual
    draft.choose("id", ([name] for name in usual[:1] or telling or unique))
    if "id" not in draft.stated and 0 < 2 * len(set(table.texts(draft.one("id")))) <= count:
        if is_optional:
            draft.roles["id"] = []
        elif count > 3:
            draft.guess("id", [], f"'{draft.one('id')}' repeats its values, so the rows would be numbered instead")


def _find_by_names(draft: Draft) -> None:
    """Give each role the column that has one of its usual names. A record such as ARC's `question` has its fields."""
    table = draft.table
    records = {name.partition(".")[0] for name in table.columns if table.is_field(name)}
    for role, tiers in names.USUAL.items():
        free = [
            name for name in draft.free() if role == "options" or name not in records or f"{name}.text" in table.columns
        ]
        present = [[name for name in tier if name in free] for tier in tiers]
        filled = [[name for name in tier if table.columns[name]] for tier in present]
        tier = next((tier for tier in (*filled, *(tier[:1] for tier in present)) if tier), [])
        draft.choose(role, ([name] for name in tier))
    for marks, layout in names.LAYOUTS.items():
        if table.columns.keys() >= set(marks) and set(layout.values()) <= set(draft.free()):
            draft.roles = {role: [name] for role, name in layout.items()} | draft.roles
    free = draft.free()
    passages = [name for name in names.CONTEXTS if name in free and not table.holds_categories(name)]
    draft.roles.setdefault("hint", ([] if draft.leaves_the_rest else passages) + (["hint"] if "hint" in free else []))
    draft.choose("caption", names.numbered_series([name for name in free if names.stem_of(name) in names.CAPTIONS]))


def _find_option_columns(draft: Draft) -> None:
    """Find a column for each option, such as `A`, `B` or `option_1`, `option_2`."""
    found = {start: own for start, own in names.series(draft.free()).items() if start in _OPTION_STARTS}
    found[""] = {key: name for key, name in found.get("", {}).items() if not key.isdecimal()}
    counted = {start: columns for start, own in found.items() if (columns := names.counted(own))}
    if "options" in draft.stated or not counted:
        return
    start, columns = next(iter(counted.items()))
    listed = [name for name in draft.roles.pop("options", []) if draft.table.columns[name]]
    # A list beside the columns mostly repeats them.
    cells = (
        (str(row.get(name, "")), str(row.get(other))) for row in draft.sample for name in columns for other in listed
    )
    agree = all(option in options for option, options in cells if option.isascii() and option.isalnum())
    draft.choose("options", [*counted.values(), *([] if agree else [listed])])
    if later := [name for key, name in sorted(found[start].items()) if name not in columns and (start or key < "g")]:
        draft.guess("options", columns + later, f"'{later[0]}' looks like an option, but follows a gap")


def propose_columns(table: Table, stated: TableSpec, names_files: Callable[[str], bool]) -> Proposal:
    """Return the stated spec with every column's role filled in. `names_files` tells whether a column's paths exist."""
    draft = Draft(table, stated.columns)
    _find_id(draft, is_optional=stated.columns.id is not None)
    _find_by_names(draft)
    _find_option_columns(draft)
    if "pictures" not in draft.stated:
        find_pictures(draft, names_files)
    guessing.guess_the_rest(draft)
    spec = stated.model_copy(update={"columns": draft.columns()})
    return Proposal(table.name, stated, spec, list(table.columns), draft.doubts)
