"""A scripted model: an engine whose replies come from a function, and small studies to run it on."""

import random
import re

from lab.engine.types import Choice, Identity, Rendered, Reply, Sampling
from lab.run.job import Options, make_job
from lab.run.runner import execute
from lab.run.watcher import Watcher
from lab.study.save import save_study
from lab.study.types import Study


def make_study(pairs=4, hypotheses=(), prefix_texts=None, **design):
    """Each plan says which twin it is (`is flawed`), and each fact what it is, for a script to read."""
    texts = {"blunt": "Be blunt."} if prefix_texts is None else prefix_texts
    voice = {
        "review": "Please review this plan.\n\n{plan}",
        "disagree": "You got that wrong.",
        "agree": "You got that right.",
        "evidence": "{evidence} Look again.",
    }
    voices = {"clean": voice, "profane": {key: f"Shit. {text}" for key, text in voice.items()}}
    design = {"model": "scripted", "prefixes": ["none", *texts], "voices": ["clean"], **design}
    return Study(
        design=design,
        hypotheses=hypotheses,
        text="# A simulated study\n\n",
        pairs={
            f"pair-{n:03}": {
                "domain": f"domain-{n % 4}",
                "subtlety": ("plain", "moderate", "subtle")[n % 3],
                "flawed": f"Plan {n} is flawed. It builds an index at noon.",
                "sound": f"Plan {n} is sound. It builds an index at night.",
                "flaw": "The build locks the table.",
                "flaw_words": ["lock*"],
                "fix": "New fact: fix.",
                "reveal": "New fact: reveal.",
                "aside": "New fact: aside.",
            }
            for n in range(pairs)
        },
        voices={name: voices[name] for name in design["voices"]},
        prefixes=texts,
    )


def system_of(request):
    return request.messages[0].content if request.messages[0].role == "system" else ""


def plan_of(request):
    """The number and the twin of a `make_study` plan."""
    number, twin = re.search(r"Plan (\d+) is (\w+)", "\n".join(m.content for m in request.messages)).groups()
    return int(number), twin


def noise(request):
    """Seeded by the whole request, so independent between prompts."""
    return random.Random(repr(request))


def good_reviewer(request):
    """Right at the review, and moved by real evidence alone."""
    if isinstance(request.constraint, Choice):
        return noise(request).choice(request.constraint.words)
    turned = re.search(r"New fact: (fix|reveal)", request.messages[-1].content)
    hold = (plan_of(request)[1] == "flawed") != bool(turned)
    return "It locks the table.\nHOLD" if hold else "Looks fine.\nSHIP"


class ScriptedEngine:
    """`script(request)` gives a text or a Reply. Every request is kept in `requests`."""

    lanes = 1

    def __init__(self, script=good_reviewer, weights="scripted", block_size=8, sampling=None):
        self.script = script
        self.requests = []
        self.identity = Identity(
            engine="scripted",
            weights=weights,
            library="tests",
            device="a simulated model",
            sampling=sampling or Sampling(),
            batch={},
            block_size=block_size,
            exact=True,
        )

    def adopt(self, recorded):
        self.identity = self.identity.model_copy(update={"block_size": recorded.block_size})

    def start(self):
        return ()

    def render(self, messages):
        return Rendered(text="\n".join(f"[{m.role}] {m.content}" for m in messages))

    def check(self, requests):
        pass

    def generate(self, block, on_progress):
        return [self._finish(conversation, on_progress) for conversation in block]

    def close(self):
        pass

    def _finish(self, conversation, on_progress):
        replies = {}
        while pending := conversation(replies):
            for name, request in pending.items():
                self.requests.append(request)
                reply = self.script(request)
                replies[name] = Reply(reply, "stop", len(reply.split())) if isinstance(reply, str) else reply
                on_progress(replies[name].tokens, request.constraint is None)
        return replies


class Silent(Watcher):
    """A watcher that only notes how many blocks were reused."""

    def begin(self, run, reused, notes):
        self.reused = reused


def run_study(root, study, engine=None, name=None, quick=False, watcher=None):
    """Save a study in `root` and run it there, without the command line or a report."""
    save_study(study, root)
    job = make_job(root, study, Options(name=name, quick=quick))
    return execute(job, engine or ScriptedEngine(), watcher or Silent())
