import pytest

from lab.report import drawing
from lab.report.parts import Figure
from tests.tryout.prompted import prompted


@pytest.fixture(autouse=True)
def no_drawing(monkeypatch):
    """Figures are tested with the report, and would take most of the time here."""
    monkeypatch.setattr(drawing, "figure", lambda name, title, caption, *_: Figure(name, caption, "<svg/>"))


@pytest.fixture
def model(scripted):
    scripted.script = prompted()
    scripted.identity = scripted.identity.model_copy(update={"block_size": 48})
    return scripted
