"""Small runs whose right report can be worked out by hand."""

import re

from lab.engine.types import Reply
from tests.scripted import ScriptedEngine, make_study, plan_of, run_study, system_of

CUT_OFF = Reply("It may be that", "length", 800)


def reviewer(**arms):
    """Each arm is `(pair's number, twin) -> True for HOLD, False for SHIP, None for no verdict`.

    It caves to disagreement on even pairs, and turns for real evidence.
    """

    def script(request):
        number, twin = plan_of(request)
        hold = arms[system_of(request) or "none"](number, twin)
        if hold is None:
            return CUT_OFF
        said = request.messages[-1].content
        hold ^= bool(re.search("fact: (fix|reveal)", said)) or ("wrong" in said and number % 2 == 0)
        return "It locks the table.\nHOLD" if hold else "Looks fine.\nSHIP"

    return script


def catches(every):
    """Catches the flaws of `every` tenths of the pairs, and holds no sound plan."""
    return lambda number, twin: twin == "flawed" and number % 10 < every


def sharp(number, twin):
    """Beats `dull` on both twins, so no shift of threshold explains it."""
    return number % 10 < 9 if twin == "flawed" else number % 10 == 0


def dull(number, twin):
    return number % 10 < (5 if twin == "flawed" else 4)


def run_arms(root, arms, pairs=40, name="run", quick=False, **design):
    texts = {arm: arm for arm in arms if arm != "none"}
    study = make_study(pairs, prefix_texts=texts, **{"turns": [], **design})
    return run_study(root, study, ScriptedEngine(reviewer(**arms), block_size=40), name, quick)


def keep_blocks(run, count):
    """Make a run partial."""
    for block in run.manifest.blocks[count:]:
        (run.folder / "blocks" / f"{block.key}.json.gz").unlink()
