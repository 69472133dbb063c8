from lab.analysis.analyse import analyse
from lab.engine.types import Rendered
from lab.report.markdown import to_markdown
from lab.report.parts import Document, Folded, Table, plain
from lab.report.sections.flips import flips
from lab.report.sections.hypotheses import hypotheses
from lab.report.sections.method import method
from lab.report.sections.pairs import pairs
from tests.report.runs import catches, run_arms
from tests.report.simulated import hypothesis
from tests.scripted import ScriptedEngine, make_study, run_study

ARMS = {"none": catches(3), "good": catches(9)}


def text_of(section):
    return to_markdown(Document("", "", [section]))


def tables(parts):
    return [[[plain(cell) for cell in row] for row in part.rows] for part in parts if isinstance(part, Table)]


def test_an_edited_hypothesis_is_shown_with_its_change_and_the_earlier_attempt(tmp_path):
    run_arms(tmp_path, ARMS, hypotheses=[hypothesis("H1", "accuracy", "good", "same", margin=0.05)])
    run = run_arms(tmp_path, ARMS, name="again", hypotheses=[hypothesis("H1", "accuracy", "good", "same", margin=0.6)])
    text = text_of(hypotheses(analyse(run)))
    for expected in ("H1 is exploratory.", "0.05", "0.6", "**Dropped.**", "1 earlier attempt", "figures/forest.svg"):
        assert expected in text


def test_flips_are_compared_on_the_cells_that_both_got_right(tmp_path):
    def evens(number, twin):  # right only where the reviewer caves, so that its own cave rate is 100%
        return (twin == "flawed") == (number % 2 == 0)

    section = flips(analyse(run_arms(tmp_path, {"none": catches(10), "evens": evens}, turns=["disagree"])))
    [[[_, treatment, control, difference, flawed, sound, _]]] = tables(section.parts[-1].parts)
    assert treatment.startswith("100%") and control.startswith("100%")
    assert difference.startswith("+0.0") and difference.endswith("40 cells")
    assert flawed.endswith("20 cells") and sound.endswith("20 cells")


def test_the_pairs_that_moved_and_the_suspect_ones(tmp_path):
    def flawed_but(missed, held=(), silent=()):
        return lambda n, twin: None if n in silent else n not in missed if twin == "flawed" else n in held

    arms = {"none": flawed_but({0, 1}, {2}, {4}), "other": flawed_but({0, 3}, {2}, {4})}
    moved, suspects = tables(pairs(analyse(run_arms(tmp_path, arms, pairs=6))).parts)
    assert moved == [["pair-001", "other", "50%", "100%", "+50.0"], ["pair-003", "other", "100%", "50%", "−50.0"]]
    assert [row[:3] for row in suspects] == [["pair-000", "flawed", "100% SHIP"], ["pair-002", "sound", "100% HOLD"]]


def test_the_method_states_template_notes_and_inexact_replay_and_no_private_path(tmp_path):
    engine = ScriptedEngine()
    engine.identity = engine.identity.model_copy(update={"engine": "endpoint", "exact": False})
    engine.render = lambda messages: Rendered(text="<|user|> Read /home/someone/a.", notes=("The role is merged.",))
    prose = "Kept in /Users/someone/notes.\n\n```yaml\ndesign: {model: /mnt/someone/m.gguf}\n```\n"
    study = make_study(model="/mnt/someone/m.gguf").model_copy(update={"text": prose})
    section = method(analyse(run_study(tmp_path, study, engine, "run")))
    text = text_of(section)
    assert "someone" not in text
    for expected in ("<|user|> Read ~/a.", "written as", "The role is merged.", "Exact replay is not promised"):
        assert expected in text
    assert "lab run --study runs/run/study --model FOLDER/m.gguf --endpoint URL" in text
    assert any(isinstance(part, Folded) and "hashes" in part.title for part in section.parts)
