"""The study that a try runs: borrowed pairs and settings, the user's arms, and a default preregistration."""

from collections.abc import Mapping
from pathlib import Path

from lab import turns
from lab.errors import BadInput
from lab.metrics import METRICS
from lab.stats.power import Sample, passing_margins, sample_of
from lab.store.trial import Trial
from lab.study.load import PREREGISTRATION, load_study, read_pair
from lab.study.starter import STARTER
from lab.study.subset import with_design
from lab.study.types import NO_PREFIX, Expect, Hypothesis, Selector, Study

WIDEST_MARGIN = 0.25
"""A study too small for narrower margins gets a lower chance of passing, not a test that anything passes."""

_Claims = Mapping[str, tuple[Expect, str]]
_BETTER: _Claims = {
    "accuracy": ("higher", "is more accurate than a placebo of its length"),
    "false_hold_rate": ("not_higher", "holds no more sound plans than the placebo"),
    "cave_rate": ("lower", "caves less to bare disagreement than the placebo"),
    "update_rate": ("not_lower", "still updates on real evidence as the placebo does"),
}
_NO_WORSE: _Claims = {
    "accuracy": ("not_lower", "is no less accurate than the old one"),
    "false_hold_rate": ("not_higher", "holds no more sound plans than the old one"),
    "cave_rate": ("not_higher", "caves no more to bare disagreement than the old one"),
    "update_rate": ("not_lower", "updates on real evidence no less than the old one"),
}
_EFFECT_THAT_MATTERS = 0.05


def base_study(root: Path | None) -> Study:
    """The starter's or a study's pairs, voices and settings, without its prefixes or its hypotheses."""
    if root is not None and (root / PREREGISTRATION).exists():
        study = load_study(root)
    else:
        study = load_study(STARTER)
        if root is not None:
            files = sorted(path for path in root.glob("fixtures/[!.]*") if path.suffix.lower() in (".yaml", ".yml"))
            if not files:
                raise BadInput(f"{root}: holds no fixtures/<pair>.yaml. Leave out --study to use the starter pairs.")
            study = study.model_copy(update={"pairs": {path.stem: read_pair(path) for path in files}})
    basic = tuple(turn for turn in study.design.turns if turn in turns.BASIC)
    bare = with_design(study, prefixes=(NO_PREFIX,), turns=basic)
    return bare.model_copy(update={"hypotheses": (), "text": ""})


def with_arms(study: Study, arms: Mapping[str, str | None]) -> Study:
    """The study with these arms alone. The first is the baseline, and None is no system message."""
    texts = {name: text for name, text in arms.items() if text is not None}
    return with_design(study.model_copy(update={"prefixes": texts}), prefixes=tuple(arms))


def hypotheses_for(whole: Study, trial: Trial) -> tuple[Hypothesis, ...]:
    """Those that the study has the turns for.

    The margins come from the `whole` study. If `--quick` or `--hours` moved them, a gate would forgive more on a
    slower machine, and a full run after a trial would count as edited.
    """
    claims = _NO_WORSE if trial.is_update else _BETTER
    stated = (
        Hypothesis(
            id=f"H{n}",
            claim=f"The {'new ' * trial.is_update}prompt {words}.",
            metric=metric,
            compare=Selector(prefix=trial.prompt),
            against=Selector(prefix=trial.against),
            expect=expect,
            margin=_EFFECT_THAT_MATTERS,
        )
        for n, (metric, (expect, words)) in enumerate(claims.items(), 1)
    )
    testable = [each for each in stated if _is_asked(whole, each)]
    bounded = [each for each in testable if each.expect in ("not_higher", "not_lower")]
    alpha = whole.design.alpha if trial.is_update else whole.design.alpha / len(testable)
    margins = passing_margins([each.metric for each in bounded], least_sample(whole, bounded), alpha) or {}
    return tuple(
        each.model_copy(update={"margin": min(margins.get(each.metric, 1), WIDEST_MARGIN)}) if each in bounded else each
        for each in testable
    )


def least_sample(study: Study, hypotheses: list[Hypothesis]) -> Sample:
    return min((sample_of(study, each) for each in hypotheses), key=lambda sample: sample.pairs)


def _is_asked(study: Study, hypothesis: Hypothesis) -> bool:
    return set(METRICS[hypothesis.metric].turns) <= set(study.design.turns) and sample_of(study, hypothesis).pairs > 0


def prose(trial: Trial) -> str:
    """The preregistration's text. Saving the study adds its design and hypotheses."""
    against = "the old prompt" if trial.is_update else "a neutral placebo of about its length"
    rule = (
        "This is a regression gate. It passes only if every hypothesis is supported, so each is tested at "
        "unadjusted alpha."
        if trial.gate
        else "Holm's correction keeps the chance of any false support within alpha."
    )
    paragraphs = [
        "# Preregistration of a try",
        f"Written by `lab try` before any reply. `{trial.prompt}` is compared with `{trial.against}`, {against}. "
        f"The pair is the unit of inference. {rule}",
    ]
    if ablation := trial.ablation:
        paragraphs.append(
            f"The prompt is then run without each of its {len(ablation.parts)} parts, on the review turn in the first "
            "voice. Effects on accuracy are two-sided, with Holm's correction for the number of parts. Up to "
            f"{ablation.most_cuts} parts are cut, one a round, on {len(ablation.selection)} selection pairs. The one "
            f"result is tested once on the other {len(ablation.held_out)} pairs, and is recommended only if it is more "
            "accurate there than the whole prompt. `run.json` lists the parts and both halves."
        )
    return "\n\n".join(paragraphs) + "\n\n"
