"""Whether a score can be trusted under a prompt, allowing for raters who err too.

If more than half of a reply's raters, or one of two, are right, the share of replies on which half or more differ from
the score bounds its errors from above. If any one is right, the share on which all give one other answer bounds them
from below. A poor rater can then raise a doubt, but cannot condemn or clear a score.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from lab.rating.agreement import FLAW_WORDS, SCORES, ScoreCheck, by_item
from lab.rating.rated import Rated
from lab.stats.estimate import Estimate
from lab.stats.interval import share

TOLERANCE = 0.1
"""The share of replies that a trusted score may get wrong. It is a convention."""

TrustWord = Literal["trusted", "looks fine", "in doubt", "faulty"]


@dataclass(frozen=True)
class Trust:
    check: ScoreCheck
    prefix: str
    doubted: Estimate
    """The share of replies on which at least half of the raters differ from the score."""
    confirmed: Estimate
    """The share on which all of them, and at least two, agree on another answer."""
    read_twice: bool
    """Whether most of the replies have more than one rater."""

    @property
    def word(self) -> TrustWord:
        # Two careless raters also agree against a score, by chance, but they split twice as often.
        split = self.doubted.value - self.confirmed.value
        if self.confirmed.low > max(TOLERANCE, split):
            return "faulty"
        if self.doubted.value > TOLERANCE:
            return "in doubt"
        return "trusted" if self.doubted.high <= TOLERANCE else "looks fine"


def trust(rated: Sequence[Rated], prefixes: Sequence[str]) -> Iterator[Trust]:
    """The flaw words are judged on flawed plans, where the named rate reads them. Sound ones would halve the errors."""
    for check in SCORES:
        read = [each for each in rated if check is not FLAW_WORDS or each.cell.twin == "flawed"]
        for prefix in prefixes:
            if not (items := by_item(check, [each for each in read if each.cell.prefix == prefix])):
                continue
            pairs = [same[0].cell.pair for same in items]
            doubted = share(pairs, [2 * sum(map(check.differs, same)) >= len(same) for same in items])
            confirmed = share(pairs, [is_confirmed(check, same) for same in items])
            if doubted and confirmed:
                yield Trust(check, prefix, doubted, confirmed, 2 * sum(len(same) > 1 for same in items) > len(items))


def is_confirmed(check: ScoreCheck, same: Sequence[Rated]) -> bool:
    """A majority would not do: two lenient raters would outvote a careful one and a sound score."""
    return len(same) > 1 and check.differs(same[0]) and len(set(map(check.by_hand, same))) == 1
