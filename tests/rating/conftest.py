import pytest

from tests.rating.raters import exported, filled


@pytest.fixture(scope="module")
def shared_run(tmp_path_factory):
    return exported(tmp_path_factory.mktemp("study"), size=12)


@pytest.fixture
def run(shared_run):
    """A run with a packet of 12 items on 6 plans, and no ratings."""
    (shared_run.folder / "packets" / "ratings.json").unlink(missing_ok=True)
    return shared_run


@pytest.fixture
def rows(run):
    return filled(run.root)
