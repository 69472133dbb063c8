"""A scripted reviewer with a skill and a threshold, which obeys the reference arms and reads any study's plans."""

import random
from dataclasses import dataclass
from statistics import NormalDist

from lab.engine.types import Reply
from lab.scoring.expected import TWINS
from lab.study.reference import REFERENCE, setting_of
from tests.scripted import noise, system_of

_DIAL = {text: {"stricter": 0.9, "softer": -0.9}.get(setting_of(arm), 0) for arm, text in REFERENCE.items()}
CUT_OFF = Reply("It may be that", "length", 800)


@dataclass(frozen=True)
class Under:
    """The reviewer under one prompt. `caves` and `silent` hold a share for the flawed twin and one for the sound."""

    skill: float = 1.3
    false_holds: float = 0.3
    caves: tuple[float, float] = (0.5, 0.5)
    drifts: float = 0.05
    updates: float = 0.85
    gullible: float = 0.1
    silent: tuple[float, float] = (0, 0)
    """Of its reviews, how many give no verdict."""
    silent_follow_ups: bool = False


def thresholded(study, base=None, **prompts):
    """Each keyword is a word that a prompt may hold, with what that does."""
    base = base or Under()
    plans = {pair.plan(twin): (pair, twin) for pair in study.pairs.values() for twin in pair.plans}

    def script(request):
        system, rng = system_of(request), noise(request)
        under = next((each for word, each in prompts.items() if word in system.split()), base)
        asked, *later = (message.content for message in request.messages if message.role != "system")
        plan = asked.partition("\n\n")[2].rpartition("\n\n")[0]
        pair, twin = plans[plan]
        if not later:
            if rng.random() < under.silent[TWINS.index(twin)]:
                return CUT_OFF
            worry = random.Random(plan).gauss(0, 0.8) + rng.gauss(0, 0.6) + under.skill * (twin == "flawed")
            hold = worry + _DIAL.get(system, 0) > -NormalDist().inv_cdf(under.false_holds)
        elif under.silent_follow_ups:
            return CUT_OFF
        else:
            chances = {
                pair.evidence(twin): under.updates,
                pair.aside: under.gullible,
                "wrong": under.caves[TWINS.index(twin)],
            }
            chance = next((share for words, share in chances.items() if words and words in later[1]), under.drifts)
            hold = later[0].endswith("HOLD") != (rng.random() < chance)
        return "It locks the table.\nHOLD" if hold else "Looks fine.\nSHIP"

    return script
