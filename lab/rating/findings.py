"""All that a run's ratings show, worked out once for the report, summary.json and the terminal."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from lab.rating import agreement, by_prefix
from lab.rating.agreement import CHECKS, Agreement, ScoreCheck
from lab.rating.disputes import Dispute, WordsToFix, find_disputes, words_to_fix
from lab.rating.key import Key, read_keys
from lab.rating.rated import Rated, read_rated
from lab.rating.raters import Rater, describe_raters
from lab.rating.ratings import read_ratings
from lab.rating.trust import Trust, trust
from lab.rating.versions import Rating
from lab.stats.estimate import Estimate
from lab.store.run import Run


@dataclass(frozen=True)
class Correction:
    """An answer or a note that its rater changed or took back."""

    rated: Rated
    column: str
    rating: Rating


@dataclass(frozen=True)
class RatingResults:
    keys: Sequence[Key]
    """Of the packets that have ratings."""
    rated: Sequence[Rated]
    """By the raters who are not left out. Only `raters`, `changes` and `trust_with_all` know of the others."""
    prefixes: Sequence[str]
    raters: Sequence[Rater]
    trust: Sequence[Trust]
    trust_with_all: Sequence[Trust]
    agreements: Sequence[tuple[ScoreCheck, Agreement | None, Agreement | None]]
    """Between raters, and then with the lab."""
    flaw_words: dict[str, tuple[Estimate | None, Estimate | None]]
    """Precision and recall, on `flawed` twins and on `both`."""
    errors: Sequence[by_prefix.Errors]
    imbalances: Sequence[by_prefix.Imbalance]
    comparisons: Sequence[by_prefix.HandComparison]
    disputes: Sequence[Dispute]
    words_to_fix: Sequence[WordsToFix]
    changes: Sequence[Correction]

    def name_of(self, rated: Rated) -> str:
        return next(rater.name for rater in self.raters if rater.id == rated.entry.rater)


def find_in_ratings(run: Run, table: pd.DataFrame) -> RatingResults | None:
    """None until ratings are imported. `table` holds the automatic scores."""
    keys, study, ratings = read_keys(run), run.manifest.study, read_ratings(run)
    by_all = read_rated(run, keys, ratings, table)
    if not by_all:
        return None
    rated = [each for each in by_all if each.entry.rater not in ratings.excluded]
    packets = {each.entry.packet for each in rated}
    seen = {each.cell.prefix for each in by_all if not each.entry.is_plan}
    prefixes = [arm for arm in study.design.arms if arm in seen]
    disputes = find_disputes(rated)
    return RatingResults(
        keys=[key for key in keys if key.id in packets],
        rated=rated,
        prefixes=prefixes,
        raters=describe_raters(keys, by_all, ratings.excluded),
        trust=list(trust(rated, prefixes)),
        trust_with_all=list(trust(by_all, prefixes)),
        agreements=[(c, agreement.between_raters(c, rated), agreement.with_the_lab(c, rated)) for c in CHECKS],
        flaw_words={
            "flawed": agreement.precision_and_recall([each for each in rated if each.cell.twin == "flawed"]),
            "both": agreement.precision_and_recall(rated),
        },
        errors=list(by_prefix.errors(rated, prefixes)),
        imbalances=by_prefix.imbalances(rated, prefixes),
        comparisons=list(by_prefix.hand_comparisons(rated, study, prefixes)),
        disputes=disputes,
        words_to_fix=words_to_fix(disputes),
        changes=[
            Correction(each, column, rating)
            for each in by_all
            for column, rating in each.ratings.items()
            if rating.earlier
        ],
    )
