"""What the benchmarks share: FLIP's real data, a scratch workspace, and clocks."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")


def reference(name: str) -> Path:
    folder = os.environ.get("SEETHINK_REFERENCE_DATA")
    if not folder or not (path := Path(__file__).parents[1] / folder / "flip" / name).exists():
        sys.exit(f"error: flip/{name} is missing. Set SEETHINK_REFERENCE_DATA, as docs/architecture.md describes.")
    return path.resolve()


@contextlib.contextmanager
def workspace() -> Iterator[Path]:
    """An empty folder with a store of its own, in which the packaged defaults apply."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["SEETHINK_STORE"] = f"{folder}/store"
        yield Path(folder)


def real_flips() -> list[str]:
    """The overrides for the validation flips, with the authors' BLIP-2 captions and the paper's wording."""
    from seethink.files.archives import unpack

    unpack(reference("captions.tar.gz"), Path("unpacked"))
    (captions,) = Path("unpacked").glob("*/exp0/full_val_split_images__*flan_t5_xxl.json")
    return [
        *("dataset=flip", f"dataset.source={reference('tasks_all.tar.gz')}", "subset=validation"),
        *("captioner=file", f"captioner.path={captions}", "captioner.key=BLIP2_flan_t5_xxl"),
        f"prompt.wording={reference('protocol.json')}",
    ]


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    started = time.perf_counter()
    return work(), time.perf_counter() - started


# A child's peak memory starts at its parent's, so a small process in between does the measuring.
_MEASURE = """
import json, os, subprocess, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
print(json.dumps([time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes]))
sys.exit(bool(status))
"""


def _measured(command: Sequence[str], environment: dict[str, str] | None = None) -> list[float]:
    measuring = [sys.executable, "-c", _MEASURE, sys.executable, "-m", *command]
    result = subprocess.run(measuring, capture_output=True, text=True, check=False, env=environment)
    if result.returncode:
        sys.exit(result.stderr)
    return list(json.loads(result.stdout))


def seethink(arguments: Sequence[str]) -> tuple[float, float]:
    """Return the seconds and the peak megabytes of a whole command."""
    seconds, _, megabytes = _measured(["seethink", *arguments])
    return seconds, megabytes


def cost_of(command: Sequence[str], code: Path) -> tuple[float, float]:
    """Return the CPU seconds and the peak megabytes of a `seethink` or `dvc` command that uses the checkout `code`."""
    _, seconds, megabytes = _measured(command, os.environ | {"PYTHONPATH": str(code)})
    return seconds, megabytes
