"""Telling the user that a prompt fights the verdict format."""

from collections.abc import Iterator, Sequence

from lab.report.excerpt import excerpt
from lab.run.format_check import Fight
from lab.study.types import NO_PREFIX

WAY_OUT_OF_A_RUN = (
    "The run goes on, and such replies never count as right. To mend it, stop with Ctrl-C, and either reword the "
    "prompt or set `verdict: forced` in the design, which has the model choose SHIP or HOLD after its reply."
)


def describe(fights: Sequence[Fight], max_tokens: int | None) -> Iterator[str]:
    for fight in fights:
        cause = f"They are cut off at design.max_tokens, {max_tokens}." if fight.cut_off else "They end otherwise."
        yield (
            f"Under {fight.arm}, {fight.missing:,} of the first {fight.replies:,} replies have no verdict: SHIP or "
            f"HOLD alone on the last line. {cause} For example:"
        )
        yield from (f"  > {excerpt(sample) or '(an empty reply)'}" for sample in fight.samples)
    if any(fight.arm == NO_PREFIX for fight in fights):
        yield "It happens with no prompt at all, so the cause is the model or its settings."
