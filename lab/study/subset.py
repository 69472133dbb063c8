"""Parts of a study, spread over its labels and domains."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import accumulate

from lab.common.frozen import digest
from lab.study.pair import Pair
from lab.study.reference import REFERENCE
from lab.study.types import Study

QUICK_PLANS = 24


def spread(pairs: Mapping[str, Pair]) -> list[str]:
    """Every pair in a fixed, arbitrary order, so that any start of it is varied.

    It takes a pair, a plan to hold and a plan to ship in turn while they last, each from the domains in turn.
    """
    by_domain = _in_turn(sorted(pairs, key=digest), lambda name: (pairs[name].label, pairs[name].domain))
    return _in_turn(sorted(by_domain, key=lambda name: pairs[name].label or ""), lambda name: pairs[name].label)


def _in_turn(names: Iterable[str], group_of: Callable[[str], Hashable]) -> list[str]:
    seen: Counter[Hashable] = Counter()
    round_of = {}
    for name in names:
        round_of[name] = seen[group_of(name)]
        seen[group_of(name)] += 1
    return sorted(round_of, key=round_of.__getitem__)


def halves(pairs: Mapping[str, Pair]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Two parts that are alike in labels and domains. Where they are unequal, the second is the larger."""
    # Pairs lie between the two labels, so that the plans of each label are dealt without a break.
    place = {"hold": 0, None: 1, "ship": 2}
    order = sorted(spread(pairs), key=lambda name: (place[pairs[name].label], pairs[name].domain or ""))
    return tuple(sorted(order[1::2])), tuple(sorted(order[::2]))


def with_design(study: Study, **changes: object) -> Study:
    """The study under a changed design, holding only the materials that this design uses."""
    design = study.design.model_copy(update=changes)
    gated, snapshot = (tuple(p for p in names if p in design.prefixes) for names in (design.gated, design.snapshot))
    gate = design.gate if gated or snapshot else None
    controls = tuple(name for name in design.controls if name in design.prefixes)
    design = design.model_copy(update={"gated": gated, "snapshot": snapshot, "gate": gate, "controls": controls})
    return study.model_copy(
        update={
            "design": design,
            "pairs": {name: study.pairs[name] for name in design.pairs or study.pairs},
            "voices": {name: study.voices[name] for name in design.voices},
            "prefixes": {name: text for name, text in study.prefixes.items() if name in design.prefixes},
            "reference": (study.reference or REFERENCE) if design.reference else {},
        }
    )


def with_pairs(study: Study, names: Iterable[str]) -> Study:
    return with_design(study, pairs=tuple(sorted(names)))


def quick_subset(study: Study) -> Study:
    order = spread(study.pairs)
    fitting = sum(plans <= QUICK_PLANS for plans in accumulate(len(study.pairs[name].plans) for name in order))
    return with_design(with_pairs(study, order[:fitting]), seeds=study.design.seeds[:1])
