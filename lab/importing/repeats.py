"""No plan is counted twice: one that is there already is left out, and one that contradicts it is refused."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from lab.common.frozen import digest
from lab.importing.candidates import Candidate
from lab.importing.source import refuse
from lab.scoring.expected import Twin
from lab.study.twins import identity, near_copies

_NOTES = ("domain", "subtlety", "kind", "reserve", "flaw", "flaw_words", "fix", "reveal", "aside")


class Repeat(NamedTuple):
    where: str
    of: str
    other_keys: tuple[str, ...]
    """Keys that the repeat has and the first lacks, or has otherwise."""


@dataclass
class Sifted:
    new: list[Candidate] = field(default_factory=list)
    in_study: list[Repeat] = field(default_factory=list)
    in_source: list[Repeat] = field(default_factory=list)


def sift(found: Sequence[Candidate], present: Sequence[Candidate]) -> Sifted:
    sifted, problems, stored = Sifted(), [], {each.where for each in present}
    first = {key: (each, twin) for each in present for key, twin in _keys(each)}
    # Pairs go first, so that a single plan that is also a twin is a repeat wherever its row is.
    for each in sorted(found, key=lambda each: -len(each.pair.plans)):
        keys = _keys(each)
        met = [(*first[key], twin) for key, twin in keys if key in first]
        if len(dict(keys)) < len(keys):
            problems.append(f"{each.where}: `flawed` and `sound` differ only in white space. Put the flaw in one.")
        elif not met:
            sifted.new.append(each)
            first |= {key: (each, twin) for key, twin in keys}
        elif opposed := [other for other, was, twin in met if was != twin]:
            problems.append(f"{each.where}: has the plan of {opposed[0].where} under the other label. Keep one.")
        elif len(met) < len(keys) or met[0][0] is not met[-1][0]:
            other, twin, _ = met[0]
            problems.append(
                f"{each.where}: its {twin} plan is also in {other.where}, and would be counted twice. Remove one of "
                "them, or give this one's other plan alone, as `plan` with a `label`."
            )
        else:
            other = met[0][0]
            differing = (key for key in _NOTES if getattr(each.pair, key) not in (None, (), getattr(other.pair, key)))
            repeats = sifted.in_study if other.where in stored else sifted.in_source
            repeats.append(Repeat(each.where, other.where, tuple(differing)))
    refuse(problems)
    edited = _edited(sifted.new, present) if present and sifted.new else {}
    sifted.in_study += [Repeat(sifted.new[at].where, old.where, ("wording",)) for at, old in edited.items()]
    sifted.new = [each for at, each in enumerate(sifted.new) if at not in edited]
    return sifted


def _edited(new: Sequence[Candidate], present: Sequence[Candidate]) -> dict[int, Candidate]:
    """The new ones, by place, that the study has in other words: the row or its fixture was edited since."""
    copies = near_copies([each.pair.plans.values() for each in (*present, *new)])
    across = ((present[old], at - len(present)) for old, at in copies if old < len(present) <= at)
    return {at: old for old, at in across if old.pair.plans.keys() == new[at].pair.plans.keys()}


def _keys(candidate: Candidate) -> list[tuple[str, Twin]]:
    return [(digest(identity(plan)), twin) for twin, plan in candidate.pair.plans.items()]
