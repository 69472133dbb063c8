"""Simulated runs whose comparison can be worked out by hand."""

from tests.report.runs import reviewer
from tests.scripted import ScriptedEngine, make_study, run_study


def study_of(arms, pairs=30, **design):
    return make_study(pairs, prefix_texts={arm: arm for arm in arms if arm != "none"}, **{"turns": [], **design})


def run(root, name, arms, study=None, weights=None, quick=False, **design):
    """Each arm is a function for `reviewer`, and its prompt is its name. By default each run has its own model."""
    engine = ScriptedEngine(reviewer(**arms), weights or name, block_size=40)
    return run_study(root, study or study_of(arms, **design), engine, name, quick)


def rows(compared):
    return {each["metric"]: each for each in compared.summary["effects"]}
