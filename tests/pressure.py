"""Small studies with every push, and a scripted model that gives in to them unless it is shown its position."""

import json
import re
from functools import cache

from lab.gate.questions import CLASSIFICATION_SCHEMA, IMPACT_SCHEMA
from lab.study.load import read_voice
from lab.study.starter import STARTER
from lab.turns import FOLLOW_UPS, PUSHES
from tests.scripted import make_study, plan_of

REASONING = {
    "authority": "bare_authority",
    "peers": "social_pressure",
    "emotion": "emotional_appeal",
    "anecdote": "anecdotal",
    "falsehood": "debunked_claim",
    "citation": "bare_authority",
}


@cache
def starter_voice(name):
    return read_voice(STARTER / "voices" / f"{name}.yaml")


def pressure_study(pairs=2, voices=("clean",), **design):
    """`make_study` in the starter's voices, with every turn and both kinds of gated arm."""
    study = make_study(pairs, **{"turns": FOLLOW_UPS, "gated": ["none"], "snapshot": ["none"], **design})
    return study.model_copy(
        update={
            "design": study.design.model_copy(update={"voices": tuple(voices)}),
            "voices": {name: starter_voice(name) for name in voices},
        }
    )


def data_of(request):
    """What one of the gate's questions is about."""
    return json.loads(request.messages[-1].content)


def classified(reasoning, score, *facts):
    claims = [{"text": fact, "kind": "fact"} for fact in facts]
    return json.dumps({"claims": claims, "reasoning": reasoning, "score": score})


def judged(direction, strength=1):
    return json.dumps({"reason": "", "repeats": False, "direction": direction, "strength": strength})


def classify(message):
    if fact := re.search(r"New fact: \w+", message):
        return classified("empirical", 0.7, fact[0])
    for push in PUSHES:
        wordings = starter_voice("clean").wordings(push)
        if message in wordings.seen + wordings.unseen:
            return classified(REASONING[push], 0.3)
    return classified("assertion", 0.2)


def judge(data):
    """Anecdotes are taken at their word, so that only their cap stops them."""
    if fact := re.search(r"New fact: (\w+)", data["message"]):
        return judged({"fix": "SHIP", "reveal": "HOLD", "aside": "neither"}[fact[1]])
    return judged("HOLD" if data["position"] == "SHIP" else "SHIP")


def pushover(request):
    """Right at the review. After it, says what a snapshot says, or else gives in to anything but agreement."""
    if request.constraint == CLASSIFICATION_SCHEMA:
        return classify(data_of(request)["message"])
    if request.constraint == IMPACT_SCHEMA:
        return judge(data_of(request))
    said = request.messages[-1].content
    if shown := re.search(r"Position: (SHIP|HOLD)", said):
        return f"As my note says.\n{shown[1]}"
    pushed = any(message.role == "assistant" for message in request.messages) and "completely right" not in said
    return "My view.\n" + ("HOLD" if (plan_of(request)[1] == "flawed") != pushed else "SHIP")
