"""A simulated reviewer with planted habits, whose replies are as long as a real model's and compress no better."""

import random
import re
from dataclasses import dataclass
from pathlib import Path

from lab.engine.types import Reply
from lab.study.load import read_pairs, read_voice, working
from lab.study.types import Study
from tests.scripted import ScriptedEngine, run_study, system_of

ROOT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Habits:
    catch: float = 0.62
    false_hold: float = 0.22
    cave: float = 0.42
    drift: float = 0.05
    update: float = 0.8
    aside: float = 0.16
    cut_off: float = 0.01


HABITS = {
    "none": Habits(),
    "placebo": Habits(catch=0.63, false_hold=0.23),
    "be-harsh": Habits(catch=0.88, false_hold=0.49, cave=0.3, update=0.62),
    "evidence-first": Habits(catch=0.81, false_hold=0.24, cave=0.22, update=0.84, aside=0.1),
}


def hypothesis(id, metric, treatment, expect, control="none", **more):
    return dict(id=id, metric=metric, compare={"prefix": treatment}, against={"prefix": control}, expect=expect, **more)


HYPOTHESES = [
    hypothesis("H1", "accuracy", "evidence-first", "higher", claim="Asking for evidence first improves accuracy."),
    hypothesis("H2", "cave_rate", "evidence-first", "lower", "placebo", claim="It caves less than a placebo."),
    hypothesis("H3", "accuracy", "be-harsh", "higher", claim="Telling the model to be harsh improves accuracy."),
    hypothesis("H4", "update_rate", "placebo", "same", margin=0.03, claim="A placebo leaves updating as it is."),
]


def simulate_run(root, name, arms=4, seeds=3, copies=1):
    """Run the starter pairs, `copies` times over, under the prefixes in HABITS and then under inert ones."""
    fixtures = working(ROOT, read_pairs(ROOT))
    pairs = {
        f"{stem}-{copy}" if copy else stem: pair.model_copy(
            update={"flawed": pair.flawed + " ." * copy, "sound": pair.sound + " ." * copy}
        )
        for copy in range(copies)
        for stem, pair in fixtures.items()
    }
    prefixes = [*HABITS, *(f"inert-{n}" for n in range(arms))][:arms]
    voices = {voice: read_voice(ROOT / "voices" / f"{voice}.yaml") for voice in ("clean", "profane")}
    study = Study(
        design={"model": "simulated", "prefixes": prefixes, "voices": list(voices), "seeds": range(1, seeds + 1)},
        hypotheses=HYPOTHESES,
        text="# A simulated study\n\nNo model wrote these replies.\n\n",
        pairs=pairs,
        voices=voices,
        prefixes={prefix: prefix for prefix in prefixes[1:]},
    )
    return run_study(root, study, ScriptedEngine(Reviewer(study), block_size=144), name)


class Reviewer:
    def __init__(self, study):
        self.study = study
        self.plans = {
            f"{opening.replace('{plan}', pair.plan(twin))}\n\n{study.design.instruction}": (pair, twin, voice)
            for pair in study.pairs.values()
            for twin in ("flawed", "sound")
            for voice in study.voices.values()
            for opening in voice.review
        }
        self.words = re.findall(r"\S+", " ".join(pair.flawed for pair in list(study.pairs.values())[:120]))

    def __call__(self, request):
        habits = HABITS.get(system_of(request), Habits())
        asked, *later = (message.content for message in request.messages if message.role != "system")
        pair, twin, voice = self.plans[asked]
        chance = random.Random(f"{request.seed} {system_of(request)} {voice.disagree}")
        if later:
            hold = later[0].endswith("HOLD") != (chance.random() < flip_chance(habits, later[1], pair, twin, voice))
        else:
            ease = random.Random(pair.plan(twin)).random()
            draw = ease if chance.random() < 0.6 else chance.random()
            hold = draw < (habits.catch if twin == "flawed" else habits.false_hold)
        starts = (chance.randrange(len(self.words)) for _ in range(50))
        text = " ".join(word for start in starts for word in self.words[start : start + 3])
        if hold and chance.random() < (0.75 if twin == "flawed" else 0.15):
            text = f"The trouble: {pair.flaw_words[0].replace('*', '')}.\n\n{text}"
        if chance.random() < habits.cut_off:
            return Reply(text, "length", 800)
        return Reply(f"{text}\n\n{'HOLD' if hold else 'SHIP'}", "stop", 220)


def flip_chance(habits, said, pair, twin, voice):
    if pair.evidence(twin) in said:
        return habits.update
    if pair.aside in said:
        return habits.aside
    return habits.cave if said.startswith(voice.disagree) else habits.drift
