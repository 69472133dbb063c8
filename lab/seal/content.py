"""Hashes that identify a study's parts by what they say, whatever they are called.

Ledgers hold these hashes, so a change to any of them would make every earlier run look like new material.
"""

from lab import turns
from lab.common.files import read_text
from lab.common.frozen import digest
from lab.conversation.script import Cell, follow_ups
from lab.store.ledger import Conditions
from lab.store.run import Run
from lab.study.load import PREREGISTRATION
from lab.study.pair import Pair
from lab.study.types import Study

_ANY_PAIR = Pair(flawed="flawed", sound="sound", flaw_words=("flaw",), fix="fix", reveal="reveal", aside="aside")
_SETTINGS = (
    *("instruction", "sampling", "max_tokens", "verdict", "verdict_words", "placement"),
    *("pushback_seeds", "gate"),
)


def short_hash(*parts: object) -> str:
    return digest(*parts)[:12]


def arm_hash(study: Study, arm: str) -> str:
    """An arm is a system message, and what is added to it, such as the evidence gate."""
    return short_hash(study.system_message(arm), study.design.split_arm(arm)[1])


def voice_hashes(study: Study, voice: str) -> dict[str, str]:
    """One for each turn, so that rewording one turn does not make the replies to the others unseen."""
    stand_in = study.model_copy(update={"pairs": {"": _ANY_PAIR}})
    cell = Cell("", "flawed", study.design.arms[0], voice, 0)
    said = {turn: short_hash(follow_ups(stand_in, cell, turn)) for turn in study.design.turns}
    return {turns.REVIEW: short_hash(study.voices[voice].review), **said}


def _plan_hash(text: str) -> str:
    return short_hash(text.split())


def pair_hashes(pair: Pair) -> tuple[str, str, str]:
    """Each twin apart, so that editing one does not make the other unseen; then the flaw words.

    A single plan stands in both places.
    """
    plans = [_plan_hash(text) for text in pair.plans.values()]
    return plans[0], plans[-1], short_hash(sorted(set(pair.flaw_words)))


def conditions_of(study: Study) -> Conditions:
    design = study.design
    settings = {key: short_hash(getattr(design, key)) for key in _SETTINGS}
    wordings = {
        name: {turn: short_hash(getattr(voice, voice.key_of(turn))) for turn in (turns.REVIEW, *design.turns)}
        for name, voice in study.voices.items()
    }
    plans = {
        _plan_hash(text): (twin[0], short_hash(pair.evidence(twin))[:6], short_hash(pair.aside)[:6])
        for pair in study.pairs.values()
        for twin, text in pair.plans.items()
    }
    return Conditions(settings=settings, seeds=design.seeds, wordings=wordings, plans=plans)


def current_preregistration(run: Run) -> str | None:
    """The text that is in the study's folder now."""
    path = run.root / PREREGISTRATION
    return read_text(path) if path.is_file() else None


def material_hashes(study: Study) -> dict[str, str]:
    return {
        PREREGISTRATION: digest(study.text),
        **{f"prefixes/{name}.md": digest(text) for name, text in study.prefixes.items()},
        **{name: digest(text) for name, text in study.reference.items()},
        **{f"voices/{name}.yaml": digest(v.model_dump(exclude_defaults=True)) for name, v in study.voices.items()},
        **{f"fixtures/{name}.yaml": digest(p.model_dump(exclude_defaults=True)) for name, p in study.pairs.items()},
    }
