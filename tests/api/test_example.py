from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

pytestmark = pytest.mark.slow

EXAMPLE = Path(__file__).parents[2] / "examples/first_steps.ipynb"


def test_the_example_notebook_runs_and_shows_tables_and_a_figure(lab):
    notebook = nbformat.read(EXAMPLE, as_version=4)

    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": lab.root}}).execute()

    shown = [cell.outputs[-1].data for cell in notebook.cells if cell.cell_type == "code"]
    assert sum("<table" in data.get("text/html", "") for data in shown) == len(shown) - 2
    assert sum("image/png" in data for data in shown) == 1
    assert "google/flan-t5-small" in shown[-1]["text/plain"]
