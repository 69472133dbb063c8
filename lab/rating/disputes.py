"""Where raters differ from a label or a score, and which pairs' flaw words that calls into question."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from lab.rating.agreement import CHANGE, CHECKS, FLAW_WORDS, GROUNDS, LABEL, ScoreCheck
from lab.rating.rated import Rated
from lab.rating.trust import is_confirmed


@dataclass(frozen=True)
class Dispute:
    """A plan or an item on which at least one rater differs from the lab."""

    check: ScoreCheck
    rated: Sequence[Rated]
    """By every rater who answered."""

    @property
    def dissenters(self) -> list[Rated]:
        return [each for each in self.rated if self.check.differs(each)]

    @property
    def confirmed(self) -> bool:
        return is_confirmed(self.check, self.rated)

    @property
    def outvoted(self) -> bool:
        return 2 * len(self.dissenters) < len(self.rated)


@dataclass(frozen=True)
class WordsToFix:
    pair: str
    missed: Sequence[Dispute]
    """Replies that raters say name the flaw, and that hold none of its words."""
    false_hits: Sequence[Dispute]

    @property
    def disputes(self) -> list[Dispute]:
        return [*self.missed, *self.false_hits]

    @property
    def misleading(self) -> list[str]:
        """The words that hit falsely, most often first."""
        hits = Counter(word for each in self.false_hits for word in each.rated[0].review.flaw_hits or ())
        return [word for word, _ in hits.most_common()]


def find_disputes(rated: Sequence[Rated]) -> list[Dispute]:
    """For each check, those that most raters agree on come first."""
    found = []
    for check in CHECKS:
        groups = defaultdict(list)
        for each in sorted(check.answered(rated), key=lambda each: each.cell):
            follow_up = each.entry.item.follow_up if check in (CHANGE, GROUNDS) else None
            groups[each.cell.pair if check is LABEL else (each.cell, follow_up)].append(each)
        disputes = [Dispute(check, same) for same in groups.values() if any(map(check.differs, same))]
        found += sorted(disputes, key=lambda each: -len(each.dissenters) / len(each.rated))
    return found


def words_to_fix(disputes: Sequence[Dispute]) -> list[WordsToFix]:
    """Pairs with the most errors that raters agree on come first. An outvoted rater's do not count."""
    by_pair = defaultdict(list)
    for each in disputes:
        if each.check is FLAW_WORDS and not each.outvoted:
            by_pair[each.rated[0].cell.pair].append(each)
    fixes = [
        WordsToFix(
            pair,
            missed=[each for each in own if not each.rated[0].review.flaw_hits],
            false_hits=[each for each in own if each.rated[0].review.flaw_hits],
        )
        for pair, own in sorted(by_pair.items())
    ]
    return sorted(fixes, key=lambda fix: (-sum(each.confirmed for each in fix.disputes), -len(fix.disputes)))
