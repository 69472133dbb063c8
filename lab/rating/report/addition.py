"""All that ratings add to a report."""

from lab.analysis.analyse import Analysis
from lab.rating.findings import RatingResults
from lab.rating.report.answer import caveats
from lab.rating.report.section import ratings
from lab.rating.report.summary import ratings_summary
from lab.report.addition import Addition


def addition(analysis: Analysis, found: RatingResults) -> Addition:
    return Addition(
        caveats=caveats(found),
        sections={"pairs": [ratings(analysis, found)]},
        summary={"ratings": ratings_summary(found)},
    )
