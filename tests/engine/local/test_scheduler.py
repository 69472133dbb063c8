"""The scheduler's admissions, on the benchmark's simulated GPU."""

from bench import schedule
from lab.conversation.blocks import cells_of
from lab.conversation.tree import tree_for
from lab.engine.local.scheduler import Scheduler
from tests.scripted import make_study


def test_no_room_is_kept_for_follow_ups_that_a_conversation_does_not_have():
    study = make_study(2, seeds=list(range(1, 9)), pushback_seeds=1, verdict="parsed")
    block = [tree_for(study, cell) for cell in cells_of(study, "blunt", list(study.pairs))]
    widths = []
    gpu = schedule.Gpu(slots=40, cells=100_000)
    Scheduler(gpu, schedule.Model(20), block, 1, lambda tokens, *_: widths.append(tokens)).run()
    assert next(filter(None, widths)) == len(block) == 32
