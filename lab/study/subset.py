"""Parts of a study, spread over its domains."""

from collections import Counter
from collections.abc import Iterable, Mapping

from lab.common.frozen import digest
from lab.study.pair import Pair
from lab.study.reference import REFERENCE
from lab.study.types import Study

QUICK_PAIRS = 12


def spread(pairs: Mapping[str, Pair]) -> list[str]:
    """Every pair in a fixed, arbitrary order that visits the domains in turn, so that any start of it is varied."""
    seen: Counter[str | None] = Counter()
    round_of = {}
    for name in sorted(pairs, key=digest):
        round_of[name] = seen[pairs[name].domain]
        seen[pairs[name].domain] += 1
    return sorted(round_of, key=round_of.__getitem__)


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
    return with_design(with_pairs(study, spread(study.pairs)[:QUICK_PAIRS]), seeds=study.design.seeds[:1])
