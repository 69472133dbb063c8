"""What `lab check` says of a folder that holds only fixtures: what a try on it would run, and could show."""

from collections.abc import Iterator

from lab.conversation.blocks import size_of
from lab.store.tryout import PLACEBO, Tryout
from lab.study.types import NO_PREFIX, Study
from lab.tryout.design import hypotheses_for, with_arms
from lab.tryout.report import forecast

_ANY_TEXT = "Neither the size of a try nor its power depends on what its prompts say."


def preview(base: Study) -> Iterator[str]:
    for command, controls in (
        ("lab try PROMPT", {NO_PREFIX: None, PLACEBO: _ANY_TEXT}),
        ("lab try OLD NEW --strict", {"old": _ANY_TEXT}),
    ):
        against = next(iter(controls))
        tryout = Tryout(request="", setting="", prompt="new", against=against, regression_gate=against != NO_PREFIX)
        study = with_arms(base, {**controls, tryout.prompt: _ANY_TEXT})
        study = study.model_copy(update={"hypotheses": hypotheses_for(base, tryout)})
        tested = [each.metric for each in study.hypotheses]
        yield f"`{command}` would run {size_of(study)}."
        yield f"  It would test {', '.join(tested) or 'nothing'}."
        if tested:
            yield from (f"  {line}" for line in forecast.of_hypotheses(study, tryout, quick=False))
