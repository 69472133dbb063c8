"""All that a run's ratings show, worked out once for the report, summary.json and the terminal."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from lab.rating import agreement, by_prefix
from lab.rating.agreement import CHECKS, LABEL, Agreement, ScoreCheck
from lab.rating.key import Key, entries, read_keys
from lab.rating.questions import CANNOT_TELL, NOTE
from lab.rating.rated import Rated, read_rated
from lab.rating.ratings import Rating
from lab.stats.estimate import Estimate
from lab.store.run import Run


@dataclass(frozen=True)
class Rater:
    id: str
    asked: int
    answered: int
    cannot_tell: int
    replaced: int


@dataclass(frozen=True)
class Dispute:
    """A plan or an item on which at least one rater differs from the lab."""

    check: ScoreCheck
    rated: Sequence[Rated]
    """By every rater who answered."""

    @property
    def against(self) -> int:
        return sum(map(self.check.differs, self.rated))


@dataclass(frozen=True)
class RatingResults:
    keys: Sequence[Key]
    """Of the packets that have ratings."""
    rated: Sequence[Rated]
    prefixes: Sequence[str]
    raters: Sequence[Rater]
    agreements: Sequence[tuple[ScoreCheck, Agreement | None, Agreement | None]]
    """Between raters, and then with the lab."""
    flaw_words: dict[str, tuple[Estimate | None, Estimate | None]]
    """Precision and recall, on `flawed` twins and on `both`."""
    errors: Sequence[by_prefix.Errors]
    imbalances: Sequence[by_prefix.Imbalance]
    comparisons: Sequence[by_prefix.HandComparison]
    disputes: Sequence[Dispute]


def find_in_ratings(run: Run, table: pd.DataFrame) -> RatingResults | None:
    """None until ratings are imported. `table` holds the automatic scores."""
    keys, study = read_keys(run), run.manifest.study
    rated = read_rated(run, keys, table)
    if not rated:
        return None
    packets, seen = (
        {each.entry.packet for each in rated},
        {each.cell.prefix for each in rated if not each.entry.is_plan},
    )
    prefixes = [arm for arm in study.design.arms if arm in seen]
    return RatingResults(
        keys=[key for key in keys if key.id in packets],
        rated=rated,
        prefixes=prefixes,
        raters=_raters(keys, rated),
        agreements=[(c, agreement.between_raters(c, rated), agreement.with_the_lab(c, rated)) for c in CHECKS],
        flaw_words={
            "flawed": agreement.precision_and_recall([each for each in rated if each.cell.twin == "flawed"]),
            "both": agreement.precision_and_recall(rated),
        },
        errors=list(by_prefix.errors(rated, prefixes)),
        imbalances=by_prefix.imbalances(rated, prefixes),
        comparisons=list(by_prefix.hand_comparisons(rated, study, prefixes)),
        disputes=[dispute for check in CHECKS for dispute in _disputes(check, rated)],
    )


def _raters(keys: list[Key], rated: Sequence[Rated]) -> list[Rater]:
    asked: Counter[str] = Counter()
    for entry in entries(keys).values():
        asked[entry.rater] += len(entry.questions)
    given: defaultdict[str, list[Rating]] = defaultdict(list)
    for each in rated:
        given[each.entry.rater] += [rating for column, rating in each.ratings.items() if column != NOTE]
    return [
        Rater(
            id=rater,
            asked=asked[rater],
            answered=len(ratings),
            cannot_tell=sum(rating.answer == CANNOT_TELL for rating in ratings),
            replaced=sum(bool(rating.earlier) for rating in ratings),
        )
        for rater, ratings in given.items()
    ]


def _disputes(check: ScoreCheck, rated: Sequence[Rated]) -> list[Dispute]:
    """Those that most raters agree on come first."""
    groups = defaultdict(list)
    for each in sorted(check.answered(rated), key=lambda each: each.cell):
        follow_up = each.entry.item.follow_up if check in (agreement.CHANGE, agreement.GROUNDS) else None
        groups[each.cell.pair if check is LABEL else (each.cell, follow_up)].append(each)
    disputes = (Dispute(check, same) for same in groups.values())
    return sorted((each for each in disputes if each.against), key=lambda each: -each.against / len(each.rated))
