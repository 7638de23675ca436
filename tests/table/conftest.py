import pytest
from flips import picture_bytes


@pytest.fixture
def pictures(lab):
    for name in ("cat", "dog"):
        lab.write(f"我的 data/images/{name}.png", picture_bytes(name))
    lab.params(dataset="table")


@pytest.fixture
def table(lab, pictures):
    """Saves a table beside the pictures, and gives the override that names it."""

    def save(content, name="questions.csv"):
        return f"dataset.source={lab.write(f'我的 data/{name}', content).relative_to(lab.root)}"

    return save
