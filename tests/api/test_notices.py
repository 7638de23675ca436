import logging
from concurrent.futures import ThreadPoolExecutor

import pytest

import seethink

NOTED = ("modality=text", "subset.limit=99")


@pytest.fixture
def logger():
    logger = logging.getLogger("seethink")
    yield logger
    logger.setLevel(logging.INFO)


def test_a_caller_captures_notices_with_logging(lab, caplog, capsys):
    seethink.run(*NOTED)

    assert [record.levelname for record in caplog.records if "subset.limit is 99" in record.message] == ["INFO"]
    out, err = capsys.readouterr()
    assert out == "" and "note: subset.limit is 99" in err


def test_a_caller_silences_them(lab, logger, capsys):
    lab.run(*NOTED)
    logger.setLevel(logging.ERROR)

    seethink.run(*NOTED)

    assert capsys.readouterr() == ("", "")


def test_a_callers_own_handler_does_not_print_them_twice(lab, capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler()])

    seethink.run(*NOTED)

    assert capsys.readouterr().err.count("subset.limit is 99") == 1


@pytest.mark.slow
def test_threads_run_experiments_and_keep_their_own_output(lab, capsys):
    def run(limit):
        print(f"mine {limit}")
        return seethink.run("modality=text", f"subset.limit={limit}", f"subset={('all', 'train')[limit % 2]}")

    with ThreadPoolExecutor(6) as pool:
        runs = list(pool.map(run, [1, 2, 3, 4, 6, 8]))

    assert [run.metrics["n"] for run in runs] == [1, 2, 3, 4, 6, 8]
    assert capsys.readouterr().out.count("mine") == 6
