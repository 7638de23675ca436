"""What is kept on disk about a batch, from just before it is created until its replies are stored."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from seethink.core.errors import UserError
from seethink.core.schema import validated
from seethink.files.json_yaml import read_mapping
from seethink.files.writing import write_json


class Line(BaseModel):
    """What reading a line's reply takes, so that any run which meets the batch can store all of it."""

    lead: str = ""
    options: tuple[str, ...] = ()


class BatchRecord(BaseModel):
    format_version: Literal[1]
    input_file_id: str
    sent_at: float = 0  # when the service was last asked to create the batch
    batch_id: str | None = None  # None until the service is known to have accepted it
    lines: dict[str, Line]  # by store key, which is also the line's custom_id

    def save(self, path: Path) -> None:
        write_json(path, self.model_dump(exclude_defaults=True))


def records_with(folder: Path, keys: Collection[str]) -> Iterator[tuple[Path, BatchRecord]]:
    """Yield the batches that hold any of these keys, oldest first."""
    for path in sorted(folder.glob("*.json")):
        try:
            record = validated(BatchRecord, read_mapping(path), "")
        except (UserError, FileNotFoundError) as error:
            if not path.exists():  # another shard has collected it
                continue
            raise UserError(
                f"{path} records a submitted batch, and is damaged or from a later release. "
                "Upgrade seethink, or delete the file to pay for its calls again."
            ) from error
        if any(key in keys for key in record.lines):
            yield path, record
