"""What is said around a plan gives nothing away, and the preregistered design can decide its hypotheses."""

import json

from lab.scoring.flaw_words import FlawWords
from lab.stats.power import TARGET, forecast
from lab.stats.sample import sample_of
from lab.study.load import read_prefix, read_voice


def test_no_prefix_voice_or_instruction_leaks_a_flaw_word(root, starter, pairs):
    texts = {"instruction": " ".join(starter.design.instruction), **starter.reference}
    texts |= {path.name: read_prefix(path) for path in (root / "prefixes").glob("*.md")}
    for path in (root / "voices").glob("*.yaml"):
        texts[path.name] = json.dumps(list(read_voice(path).model_dump().values())).replace("\\n", " ")
    words = FlawWords([word for pair in pairs.values() for word in pair.flaw_words])
    assert not {name: hits for name, text in texts.items() if (hits := words.hits(text))}


def test_the_placebo_is_as_long_as_every_other_prefix(starter):
    placebo = starter.prefixes["placebo"]
    assert len(starter.prefixes) == 8
    for name, text in starter.prefixes.items():
        assert abs(len(text.split()) / len(placebo.split()) - 1) <= 0.05, name
        assert abs(len(text) / len(placebo) - 1) <= 0.15, name


def test_every_hypothesis_has_the_power_that_the_preregistration_claims(starter):
    family = len(starter.hypotheses)
    power = {h.id: forecast(h, sample_of(starter, h), starter.design.alpha, family).power for h in starter.hypotheses}
    assert family == 6
    assert min(power.values()) >= TARGET, power
