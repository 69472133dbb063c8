"""The studies that speed is measured on: the starter's plans in one frame, under prompts of a set kind."""

from dataclasses import dataclass
from itertools import cycle, islice

from lab.study.fields import wordings_of
from lab.study.frame import INSTRUCTION
from lab.study.load import load_study
from lab.study.reference import REFERENCE
from lab.study.starter import STARTER
from lab.study.subset import spread, with_design
from lab.study.types import Study

_WORDS_PER_TOKEN = 0.8


@dataclass(frozen=True)
class Workload:
    prefix_tokens: int | None
    """Of prompts that are pushed back on, in two voices. None is the bulk of a try: reviews under reference prompts."""
    pairs: int
    seeds: int
    max_tokens: int
    prefixes: int = 1

    @property
    def plans(self) -> int:
        """Times the prompts and voices that each is shown under."""
        return 2 * self.pairs * self.prefixes * (2 if self.prefix_tokens else 1)

    def study(self) -> Study:
        starter = load_study(STARTER)
        texts = {f"p{n}": text for n, text in enumerate(self._prompts(starter))}
        voices = {name: v.model_copy(update={"review": wordings_of(v.review)[0]}) for name, v in starter.voices.items()}
        return with_design(
            starter.model_copy(update={"prefixes": texts, "hypotheses": (), "voices": voices}),
            reference=False,
            instruction=INSTRUCTION,
            pushback=None,
            pairs=tuple(sorted(spread(starter.pairs)[: self.pairs])),
            prefixes=tuple(texts),
            seeds=tuple(range(1, self.seeds + 1)),
            max_tokens=self.max_tokens,
            verdict="parsed",
            **({} if self.prefix_tokens else {"turns": (), "voices": starter.design.voices[:1]}),
        )

    def _prompts(self, starter: Study) -> list[str]:
        if not self.prefix_tokens:
            return list(REFERENCE.values())[:: len(REFERENCE) // self.prefixes]
        words, length = " ".join(starter.prefixes.values()).split(), round(self.prefix_tokens * _WORDS_PER_TOKEN)
        return [" ".join(islice(cycle(words), n, n + length)) for n in range(self.prefixes)]


def workloads(gpu: bool) -> dict[str, Workload]:
    """A CPU gets less work, to keep this to minutes."""
    sizes = {"large": (8, 3, 800, 2), "small": (2, 3, 800, 2)} if gpu else {"small": (1, 1, 48), "large": (3, 2, 48)}
    pushed = {
        f"{size}-{length}": Workload(tokens, *shape)
        for length, tokens in (("short", 150), ("long", 3000))
        for size, shape in sizes.items()
    }
    return {"reviews": Workload(None, 120, 1, 800, 8) if gpu else Workload(None, 6, 1, 48, 4), **pushed}
