"""The words around the transcript viewer."""

from collections.abc import Mapping, Sequence

from lab.common.plurals import count
from lab.report.parts import Notice, Paragraph, Part, Section, Span, Viewer, strong
from lab.report.transcripts import COMPANION, Bundle
from lab.study.census import Census
from lab.study.pair import Pair

_KEY = (
    "Highlighted: the words in which twins differ (dotted), flaw words (underlined) and the verdict (boxed). "
    "✓ is a right verdict and ✕ a wrong one; after evidence, the right verdict is the other one. "
    "The instruction that ends every user turn is left out."
)


def transcripts(bundles: Sequence[Bundle], held: Sequence[Bundle], pairs: Mapping[str, Pair]) -> Section:
    """`held` is the start of `bundles` that the page has room for."""
    parts: list[Part] = [Paragraph(_KEY, "note"), Viewer()] if bundles else []
    if len(held) < len(bundles):
        shown, stored = (sum(bundle.replies for bundle in each) for each in (held, bundles))
        census = Census.of(pairs[name] for name in {each.pair for each in held})
        seeds = count(len({each.seed for each in held}), "seed")
        sample = (
            strong("The page holds a sample,"),
            f" to stay small enough to email: {shown:,} of {stored:,} replies, from {census} and {seeds}. It takes a "
            f"seed at a time: first the {census.nouns} named above, then the others in a fixed order across the "
            "domains. Every rate counts all replies, and ",
            Span(COMPANION, link=COMPANION),
            " in the report’s folder holds them all.",
        )
        parts.insert(0, Notice([sample]))
    return Section("transcripts", "Transcripts", parts)
