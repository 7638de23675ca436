"""A DataFrame of questions as a table file, so that it is read and checked as any other is."""

import datetime
import hashlib
import io
import math
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from seethink.core.errors import UserError
from seethink.files.digests import digest
from seethink.files.picture_paths import PICTURE_WORDS
from seethink.files.pictures import SUFFIXES
from seethink.files.writing import write_bytes, write_json_lines

if TYPE_CHECKING:
    from pandas import DataFrame

_BEYOND_PNG = ("CMYK", "YCbCr", "F", "I")


def _saved_picture(content: bytes, folder: Path) -> str:
    name = f"images/{hashlib.sha256(content).hexdigest()[:16]}.png"  # its format is read from its bytes
    if not (folder / name).exists():
        write_bytes(folder / name, content)
    return name


def _plain(cell: Any, holds_paths: bool, folder: Path) -> Any:
    """Return the cell as pandas shows it, in JSON's types. A relative path is meant from the working directory."""
    import pandas as pd
    from PIL.Image import Image, fromarray
    from PIL.ImageOps import exif_transpose

    if str(getattr(cell, "dtype", "")) == "uint8" and cell.shape[2:] in ((3,), (4,)):  # an array of RGB or RGBA pixels
        cell = fromarray(cell)
    if isinstance(cell, Image):
        exif_transpose(cell).save(buffer := io.BytesIO(), "TIFF" if cell.mode in _BEYOND_PNG else "PNG")
        cell = buffer.getvalue()
    if isinstance(cell, dict) and cell.keys() == {"bytes", "path"}:  # as Hugging Face datasets hold a picture
        cell = cell["bytes"] or cell["path"]
    if isinstance(cell, bytes):
        with suppress(UnicodeDecodeError):  # no picture is valid UTF-8 without a zero byte
            if b"\0" not in cell:
                return cell.decode()
        return _saved_picture(cell, folder)
    if isinstance(cell, set | frozenset):
        raise UserError(f"the DataFrame holds the set {cell}, which has no order. Make it a list.")
    if isinstance(cell, dict):
        return {str(key): _plain(value, holds_paths, folder) for key, value in cell.items()}
    if pd.api.types.is_list_like(cell):
        return [_plain(entry, holds_paths, folder) for entry in cell]
    if isinstance(cell, Path) or (holds_paths and isinstance(cell, str) and cell.lower().endswith(SUFFIXES)):
        paths = [str(cell)] if isinstance(cell, Path) else cell.split(";")
        return ";".join(path if "://" in path else str(Path(path.strip()).expanduser().absolute()) for path in paths)
    if pd.isna(cell):
        return None
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return cell.date().isoformat()
    if pd.api.types.is_float(cell):  # by its text, or float32's 0.1 would become 0.10000000149
        return float(str(cell)) if math.isfinite(cell) else str(cell)
    return int(cell) if pd.api.types.is_integer(cell) else str(cell)


def save_frame(frame: "DataFrame", folder: Path) -> Path:
    """Write the frame as a JSON Lines file, the same for equal frames. A named index level counts as a column."""
    if levels := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(levels)
    if frame.empty:
        raise UserError("the DataFrame is empty. Give one with a row for each question.")
    if duplicates := [*frame.columns[frame.columns.duplicated()]]:
        raise UserError(f"the DataFrame has two columns called '{duplicates[0]}'. Rename or drop one.")
    columns = {}
    for name, column in frame.rename(columns=str).items():
        # One missing value makes pandas hold a column of whole numbers as floats.
        are_whole = column.dtype.kind == "f" and (column.dropna() % 1 == 0).all() and column.abs().max() < 2**53
        holds_paths = any(word in str(name).lower() for word in (*PICTURE_WORDS, "file", "path"))
        cells = column.astype("float64").astype("Int64").array if are_whole else column.array
        columns[name] = [_plain(cell, holds_paths, folder) for cell in cells]
    path = folder / f"{digest([*columns.items()])[:12]}.jsonl"
    write_json_lines(path, (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)))
    return path
