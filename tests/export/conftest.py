import pytest

from tests.export.runs import finished, people


@pytest.fixture(scope="session")
def club(shared_workspace):
    """A training on an import with markup and formulas in its ids, classes and columns."""
    shared_workspace.import_dataset("Club out", *people(), label="team")
    run = shared_workspace.train("Club out", "sage_lstm,gat/1/concat", epochs=40, repeats=2)
    return finished(shared_workspace, run)


@pytest.fixture(scope="session")
def race(shared_workspace, club):
    return finished(shared_workspace, shared_workspace.auto(club.dataset, budget=3))
