"""The pipeline's own work, with a back end that answers at once: a stored sweep cell, and growth with the items."""

import io
import json
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness import real_flips, seethink, workspace

from seethink import Reply, Request

_FLIPS = 11_674
_FLIPS_A_SHARD = 2000


class Instant:
    version = 1

    def generate(self, requests: Sequence[Request]) -> Iterator[tuple[Request, Reply]]:
        for request in requests:
            seen = request.pictures
            yield request, Reply(f"a picture of something called {seen[0].sha256}" if seen else "Solution: 1")


def _offer_instant(folder: Path) -> None:
    (folder / "instant.py").write_text(
        f"import sys\nsys.path.append({str(Path(__file__).parent)!r})\nfrom pipeline import *"
    )
    (folder / "conf/model").mkdir(parents=True)
    (folder / "conf/model/instant.yaml").write_text("_target_: instant.Instant\nroles: [captioner, reasoner]")


def _write_flips(folder: Path, count: int) -> None:
    """In the hub's layout, with four small pictures of their own each."""
    import pyarrow
    import pyarrow.parquet
    from PIL import Image

    plain = io.BytesIO()
    Image.new("RGB", (64, 64)).save(plain, "PNG")
    folder.mkdir()
    for start in range(0, count, _FLIPS_A_SHARD):
        rows = []
        for number in range(start, min(count, start + _FLIPS_A_SHARD)):
            names = {str(index): f"{number:032}-{index}" for index in range(4)}
            task = {
                "task_id": f"_flip_{number:059}",
                "images": names,
                "left_stack": [*"0123"],
                "right_stack": [*"2031"],
            }
            verdict = {
                "agreed_answer": [("Left", "Right")[number % 2], "Strong"],
                "details": {"Author:": f"a{number // 4}"},
            }
            rows += [
                {"task_data": json.dumps(task | verdict), "image_id": name, "image": plain.getvalue() + name.encode()}
                for name in names.values()
            ]
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), folder / f"train-{start:06}.parquet")


def stored_cell() -> None:
    with workspace() as folder:
        _offer_instant(folder)
        run = ["run", *real_flips(), "reasoner=instant"]
        sweep = [*run, "-m", "reasoner.attempt=range(1,7)"]
        seethink(sweep)
        alone, six = (statistics.median(seethink(command)[0] for _ in range(3)) for command in (run, sweep))
    print(f"a stored cell of 1,751 flips: {alone:.2f} s as a whole command, {(six - alone) / 5:.2f} s more in a sweep")


def growth() -> None:
    for count in (_FLIPS, 10 * _FLIPS):
        with workspace() as folder:
            _offer_instant(folder)
            _write_flips(folder / "flips", count)
            run = ["run", "dataset=flip", "dataset.source=flips", "captioner=instant", "reasoner=instant"]
            seconds, megabytes = seethink(run)
        print(f"{count:>8,} flips, from pictures to score: {seconds:6.1f} s, {megabytes:5.0f} MB", flush=True)


if __name__ == "__main__":
    stored_cell()
    growth()
