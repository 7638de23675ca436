"""A trained predictor's file: safetensors, with one JSON record that says what the weights are."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from seethink.core.errors import UserError, one_line
from seethink.files.writing import write_bytes

if TYPE_CHECKING:
    from numpy.typing import NDArray

Weights = dict[str, "NDArray[Any]"]

FORMAT_VERSION = 1
FILE_NAME = "model.safetensors"


@dataclass(frozen=True)
class Record:
    predictor: str
    version: int
    settings: dict[str, Any]
    encoders: dict[str, dict[str, Any]]  # the settings of each kind of input's encoder
    captioners: list[str]
    trained_on: list[str]  # the ids of the items whose labels it saw


def save_trained(path: Path, weights: Weights, record: Record) -> None:
    import numpy as np
    from safetensors.numpy import save

    # One key, since safetensors writes several in an order that changes from run to run.
    metadata = {"seethink": json.dumps({"format_version": FORMAT_VERSION, **asdict(record)}, sort_keys=True)}
    write_bytes(path, save({name: np.ascontiguousarray(array) for name, array in weights.items()}, metadata))


def load_trained(path: Path) -> tuple[Weights, Record]:
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(path, "numpy") as file:  # type: ignore[no-untyped-call, unused-ignore]
            fields = json.loads(file.metadata()["seethink"])
            if (version := fields.pop("format_version")) != FORMAT_VERSION:
                raise UserError(
                    f"{path}: a model of format {version}, and this release reads {FORMAT_VERSION}. Upgrade seethink."
                )
            return {name: file.get_tensor(name) for name in file.keys()}, Record(**fields)  # noqa: SIM118
    except (SafetensorError, KeyError, TypeError, ValueError, AttributeError) as error:
        raise UserError(
            f"{path}: not a model that seethink trained, or a damaged one ({one_line(error)}). "
            f"Give the {FILE_NAME} of a run with a supervised reasoner."
        ) from error
