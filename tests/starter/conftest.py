from pathlib import Path

import pytest

from lab.study.load import load_study


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[2]


@pytest.fixture(scope="session")
def starter(root):
    return load_study(root)


@pytest.fixture(scope="session")
def pairs(starter):
    """The working half and the reserve."""
    return starter.pairs | starter.reserve
