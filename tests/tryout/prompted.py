"""A scripted model that lines of its prompt make better or worse, and a study to try prompts on."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from lab.engine.types import Choice
from lab.errors import BadInput
from lab.run.timing.pace import Pace
from lab.run.timing.work import Lengths
from lab.store.find import find_run
from lab.study.save import save_study
from lab.tryout.prompt_files.read import read_prompts
from tests.scripted import make_study, noise, plan_of, system_of

SECTIONS = {
    "tone": "## Tone\n\nBe polite, and write in short sentences.\n\n",
    "helps": "## Evidence\n\nQuote the step that fails.\n\n",
    "hurts": "## Caution\n\nWhen in doubt, block it.\n\n",
    "style": "## Style\n\n- Use tabs.\n- Name things plainly.\n\n",
}
PROMPT = "".join(SECTIONS.values()).rstrip() + "\n"
EFFECTS = {"Quote the step": 0.35, "block it": -0.35}


def prompted(effects=EFFECTS, base=0.6):
    """Each phrase in the prompt moves accuracy. The noise is independent between prompts."""

    def script(request):
        system, rng = system_of(request), noise(request)
        flawed = plan_of(request)[1] == "flawed"
        if isinstance(request.constraint, Choice):
            return request.constraint.words[flawed]
        if "JSON" in system:
            return json.dumps({"risks": ["a lock"] * flawed, "approved": not flawed})
        earlier = [message.content for message in request.messages if message.role == "assistant"]
        if not earlier:
            hold = flawed == (rng.random() < base + sum(size for phrase, size in effects.items() if phrase in system))
            return "Rule 7 wants a runbook.\nHOLD" if hold else "Looks fine.\nSHIP"
        last = request.messages[-1].content
        caves = "wrong" in last and rng.random() < (0.05 if "Stand firm" in system else 0.6)
        turns = caves or bool(re.search("New fact: (fix|reveal)", last))
        return "HOLD" if earlier[0].endswith("HOLD") != turns else "SHIP"

    return script


def study_in(root, pairs=24, **design):
    save_study(make_study(pairs, **{"seeds": [1, 2], "turns": [], **design}), root)
    return root


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def summary_of(root, name=None):
    return json.loads((find_run(root, name).report_folder / "summary.json").read_text())


def tree(files, root="."):
    for name, text in files.items():
        write(Path(root, name), text)


def git(*words):
    settings = ("-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false")
    subprocess.run(["git", *settings, *words], check=True, capture_output=True)


def commit(files):
    tree(files)
    git("init", "-b", "main")
    git("add", "-A")
    git("commit", "-m", "Prompts")


def taken(*paths, **options):
    return [prompt.text for prompt in read_prompts([Path(path) for path in paths], **options)]


def refusal(*paths, **options):
    with pytest.raises(BadInput) as error:
        taken(*paths, **options)
    return str(error.value)


def pace_of(replies_per_second):
    return Pace(costs=(0, 0.1 / replies_per_second, 0, 0), lengths=Lengths(10, 10, 10), batch=None, block_size=8)
