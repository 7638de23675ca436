import gc

import pytest


@pytest.fixture(autouse=True)
def quick_collections():
    """Freeing a model collects garbage, which need not walk through all that pytest has imported."""
    gc.freeze()
