"""An adapter and the join without a command around them, which would take most of a test's time."""

import json

import pytest

from seethink.api.import_target import Settings
from seethink.benchmarks.protocol import Needs, Response, loader, scorer
from seethink.core.errors import UserError
from seethink.core.guesses import recording
from seethink.core.workspace import Workspace
from seethink.files.digests import HashedFile
from seethink.files.ids import ID_COLUMN
from seethink.importers.answers import Stated
from seethink.importers.formats import read_results
from seethink.importers.items import Items
from seethink.importers.join import join


@pytest.fixture(scope="session")
def table_experiment(tmp_path_factory):
    return Settings(["dataset=table"], Workspace(tmp_path_factory.mktemp("settings"))).experiment


@pytest.fixture
def marks(tmp_path, table_experiment):
    """Gives the verdicts by item. A file is a path, text, bytes, or what to write as JSON."""
    benchmark = table_experiment.dataset.benchmark

    def written(content, name):
        if hasattr(content, "exists"):
            return content
        if not isinstance(content, str | bytes):
            content, name = json.dumps(content), name.replace(".csv", ".json")
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    def marks(answers, questions, name="a.csv", **options):
        source, path, stated = written(questions, "q.csv"), written(answers, name), Stated(**options)
        with recording() as inferred:
            examples = loader(benchmark).load([HashedFile(source, source.name, "", is_named=True)], Needs()).examples
        items = Items(table_experiment, examples, [example.item.id for example in examples], inferred[ID_COLUMN])
        (run,) = read_results(path, benchmark, items.id_column, items.by_id.keys(), stated)
        responses = join(run, items, stated, path.name).responses
        grade, missing = scorer(benchmark).grade, Response(status="missing")
        return {
            key: grade(example.item, example.label, responses.get(key, missing), table_experiment)
            for key, example in items.by_id.items()
        }

    return marks


@pytest.fixture
def score(marks):
    def score(*files, **options):
        verdicts = marks(*files, **options)
        return round(100 * sum(verdict.score for verdict in verdicts.values()) / len(verdicts))

    return score


@pytest.fixture
def refusal(marks):
    def refusal(*files, **options):
        with pytest.raises(UserError) as stopped:
            marks(*files, **options)
        return str(stopped.value)

    return refusal
