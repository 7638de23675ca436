"""The pipeline's own CPU time and memory, with a back end that answers at once, beside those of other checkouts."""

import argparse
import inspect
import io
import json
import statistics
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from harness import cost_of, real_flips, workspace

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
        "from collections.abc import Iterator, Sequence\nfrom seethink import Reply, Request\n"
        + inspect.getsource(Instant)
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


def _median_seconds(command: list[str], code: Path) -> float:
    return statistics.median(cost_of(command, code)[0] for _ in range(5))


def cell(folder: Path, code: Path) -> str:
    """Time a cell of 1,751 flips whose replies are stored, as a command of its own."""
    _offer_instant(folder)
    run = ["seethink", "run", *real_flips(), "reasoner=instant"]
    cost_of(run, code)
    return f"{_median_seconds(run, code):.2f} CPU s"


def dvc(folder: Path, code: Path) -> str:
    """Time `dvc repro` on 60 flips: with nothing to do, and after a change to a reasoner whose replies are stored."""
    cost_of(["seethink", "init", "."], code)
    _offer_instant(folder)
    _write_flips(folder / "data/flips", 60)
    chosen = ["dataset=flip", "dataset.source=data/flips", "captioner=instant", "reasoner=instant"]
    cost_of(["seethink", "run", "-m", *chosen, "reasoner.attempt=range(1,7)"], code)
    seconds = []
    for attempt in range(1, 7):
        values = {"dataset.source": "data/flips", "reasoner.attempt": attempt}
        params = {"dataset": "flip", "captioner": "instant", "reasoner": "instant", "set": values}
        (folder / "params.yaml").write_text(json.dumps(params))
        seconds.append(cost_of(["dvc", "repro"], code)[0])
    status, idle = (_median_seconds(["dvc", verb], code) for verb in ("status", "repro"))
    return f"CPU s: status {status:.2f}, nothing to do {idle:.2f}, new reasoner {statistics.median(seconds[1:]):.2f}"


def flips(folder: Path, code: Path, count: int = _FLIPS) -> str:
    """Time made-up flips from their pictures to the score."""
    _offer_instant(folder)
    _write_flips(folder / "flips", count)
    run = ["seethink", "run", "dataset=flip", "dataset.source=flips", "captioner=instant", "reasoner=instant"]
    seconds, megabytes = cost_of(run, code)
    return f"{count:,} flips: {seconds:.0f} CPU s, {megabytes:.0f} MB"


def flips10(folder: Path, code: Path) -> str:
    return flips(folder, code, 10 * _FLIPS)


def main() -> None:
    cases: dict[str, Callable[[Path, Path], str]] = {"cell": cell, "dvc": dvc, "flips": flips, "flips10": flips10}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(cases), help=", ".join(cases))
    parser.add_argument("--against", type=Path, action="append", default=[], help="another checkout, to run beside")
    arguments = parser.parse_args()
    checkouts = [path.resolve() for path in (Path(__file__).parents[1], *arguments.against)]
    for case in arguments.cases:
        for code in checkouts:
            with workspace() as folder:
                print(f"{case:<8}{code.name:<16}{cases[case](folder, code)}", flush=True)


if __name__ == "__main__":
    main()
