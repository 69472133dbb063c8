"""All that a report says, worked out once from the blocks that a run has stored."""

from dataclasses import dataclass

import pandas as pd

from lab.scoring import score
from lab.stats.cells import Cells
from lab.stats.hypotheses import Judgement, judge
from lab.store.run import Run


@dataclass(frozen=True, eq=False)
class Analysis:
    run: Run
    table: pd.DataFrame
    cells: Cells
    complete: bool
    judgements: list[Judgement]


def analyse(run: Run) -> Analysis:
    blocks, study = run.stored_blocks(), run.manifest.study
    table = score(run, blocks)
    cells = Cells.from_table(table)
    complete = len(blocks) == len(run.manifest.blocks) and not run.manifest.quick
    return Analysis(run, table, cells, complete, judge(cells, study.hypotheses, study.design.alpha))
