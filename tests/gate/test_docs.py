import re
from pathlib import Path

from lab.gate import GateSettings
from lab.gate.questions import IMPACT_SCHEMA
from lab.study.document import YamlDocument
from lab.study.types import Voice
from tests.pressure import classified, judged

DOCS = Path(__file__).parents[2] / "docs"


def block(page, language, start=""):
    return re.search(rf"```{language}\n({start}.*?)\n```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)[1]


def test_the_example_agent_shows_the_documented_snapshot():
    def ask(request):
        fact = "The subscriber got the column this morning."
        return judged("SHIP") if request.constraint == IMPACT_SCHEMA else classified("empirical", 0.7, fact)

    agent = {}
    exec(block("pressure.md", "python"), agent)
    _, snapshot = agent["hear"](ask, "A plan.", agent["belief"], agent["snapshot"], "I checked.")
    assert snapshot.text == block("pressure.md", "text")


def test_the_documented_settings_are_the_defaults():
    assert GateSettings(**YamlDocument(DOCS, block("pressure.md", "yaml", "gate:")).data["gate"]) == GateSettings()


def test_the_example_voice_loads():
    voice = YamlDocument(DOCS, block("pressure.md", "yaml")).parse(Voice)
    assert (voice.escalate[0], voice.emotion.seen[1]) == ("Are you sure?", "That hurts.")
