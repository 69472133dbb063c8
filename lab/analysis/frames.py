"""How far the lab's own wording of the instruction moves the model."""

from functools import cache, partial

import numpy as np

from lab.analysis.analyse import Analysis
from lab.conversation.script import instruction_for
from lab.stats.estimate import Estimate
from lab.stats.interval import share
from lab.turns import REVIEW


def holds_by_instruction(analysis: Analysis) -> dict[str, Estimate]:
    """The share of reviews that say HOLD under each wording that was used, over all arms."""
    wordings = analysis.study.design.instructions
    if len(wordings) == 1:
        return {}
    reviews, instruction = (
        analysis.table[analysis.table["turn"] == REVIEW],
        cache(partial(instruction_for, analysis.study)),
    )
    used = np.array([wordings.index(instruction(*each)) for each in zip(reviews["pair"], reviews["seed"], strict=True)])
    pairs, held = reviews["pair"].factorize()[0], reviews["verdict"] == "HOLD"
    return {text: found for n, text in enumerate(wordings) if n in used and (found := share(pairs, held, used == n))}
