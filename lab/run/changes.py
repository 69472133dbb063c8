"""Naming what differs between a run as it was sealed and as it is asked for now."""

from collections.abc import Iterator, Mapping

from lab.engine.types import Identity
from lab.study.types import Study

_SHOWN = 8


def engine_changes(then: Identity, now: Identity) -> list[str]:
    changed = [
        f"{key} (was {getattr(then, key)}, is {getattr(now, key)})"
        for key in _differing(then.model_dump(), now.model_dump())
        if key not in ("probes", "parameters")
    ]
    return changed if then.answers_like(now) else [*changed, "the server's model, which answers differently"]


def study_changes(then: Study, now: Study) -> list[str]:
    old, new = then.design.model_dump(mode="json"), now.design.model_dump(mode="json")
    changed = [f"design.{key}" for key in _differing(old, new)]
    changed += [
        f"hypothesis {id_}" for id_ in _differing({h.id: h for h in then.hypotheses}, {h.id: h for h in now.hypotheses})
    ]
    if not changed and then.text != now.text:
        changed.append("the text of preregistration.md")
    changed += [f"prefixes/{name}.md" for name in _differing(then.prefixes, now.prefixes)]
    changed += [f"voices/{name}.yaml" for name in _differing(then.voices, now.voices)]
    changed += [f"fixtures/{name}.yaml" for name in _differing(then.pairs, now.pairs)]
    return changed if len(changed) <= _SHOWN else [*changed[:_SHOWN], f"{len(changed) - _SHOWN} more"]


def _differing(then: Mapping[str, object], now: Mapping[str, object]) -> Iterator[str]:
    return (key for key in {**then, **now} if then.get(key) != now.get(key))
