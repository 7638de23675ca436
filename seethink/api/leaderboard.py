"""`leaderboard`: every model on every benchmark, as a table for the terminal or for a paper."""

from collections.abc import Sequence
from pathlib import Path

from seethink.analysis.grid import build_grids
from seethink.analysis.grid_formats import as_text
from seethink.analysis.leaderboard import Leaderboard, build_leaderboard, has_several_benchmarks
from seethink.api.comparing import named_or_all
from seethink.core.errors import UserError, announce
from seethink.core.workspace import Workspace
from seethink.files.writing import write_bytes
from seethink.runs.folder import Run

_WRITERS = {".md": Leaderboard.to_markdown, ".tex": Leaderboard.to_latex, ".csv": Leaderboard.to_csv}


def leaderboard(
    runs: Sequence[str | Path] = (), outputs: Sequence[Path] = (), workspace: Workspace | None = None
) -> Leaderboard:
    """Return the leaderboard of these runs, or of all in the workspace, and write it to each of `outputs`."""
    for path in outputs:
        if path.suffix.lower() not in _WRITERS or path.is_dir():
            raise UserError(f"{path}: cannot tell what to write. Give a file that ends in {', '.join(_WRITERS)}.")
    board = build_leaderboard(named_or_all(runs, workspace))
    for sentence in board.left_out:
        announce(sentence)
    for path in outputs:
        write_bytes(path, _WRITERS[path.suffix.lower()](board).encode())
    return board


def sweep_tables(runs: Sequence[Run]) -> list[str]:
    """Return the tables that end a sweep: the leaderboard if it covers several benchmarks, and otherwise its grids."""
    if not has_several_benchmarks(runs):
        return [as_text(grid) for grid in build_grids(runs)]
    board = build_leaderboard(runs)
    for sentence in board.left_out:
        announce(sentence)
    return [as_text(board)]
