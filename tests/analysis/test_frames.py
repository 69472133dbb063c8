from lab.analysis.analyse import analyse
from lab.analysis.frames import holds_by_instruction
from tests.scripted import ScriptedEngine, make_study, run_study


def test_holds_are_counted_under_the_instruction_that_was_sent(tmp_path):
    study = make_study(6, turns=["disagree"], seeds=[1, 2], instruction=["Say HOLD", "Say SHIP"])
    run = run_study(tmp_path, study, ScriptedEngine(lambda request: request.messages[-1].content[-4:]))
    found = holds_by_instruction(analyse(run))
    assert {text: (each.value, each.denominator) for text, each in found.items()} == {
        "Say HOLD": (1, 24),
        "Say SHIP": (0, 24),
    }
