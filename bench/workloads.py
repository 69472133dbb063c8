"""The studies that speed is measured on: the starter's plans and voices in one frame, under a prefix of set length."""

from dataclasses import dataclass
from itertools import cycle, islice

from lab.study.fields import wordings_of
from lab.study.frame import INSTRUCTION
from lab.study.load import load_study
from lab.study.starter import STARTER
from lab.study.subset import spread, with_design
from lab.study.types import Study

_WORDS_PER_TOKEN = 0.8


@dataclass(frozen=True)
class Workload:
    prefix_tokens: int
    pairs: int
    seeds: int
    max_tokens: int
    prefixes: int = 1

    @property
    def cells(self) -> int:
        """Of two twins and two voices."""
        return 4 * self.prefixes * self.pairs * self.seeds

    def study(self) -> Study:
        starter = load_study(STARTER)
        words = " ".join(starter.prefixes.values()).split()
        length = round(self.prefix_tokens * _WORDS_PER_TOKEN)
        texts = {f"p{n}": " ".join(islice(cycle(words), n, n + length)) for n in range(self.prefixes)}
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
        )


def workloads(gpu: bool) -> dict[str, Workload]:
    """The server is tuned on the first of each length of prefix. A CPU gets less work, to keep this to minutes."""
    sizes = {"large": (8, 3, 800, 2), "small": (2, 3, 800, 2)} if gpu else {"small": (1, 1, 48), "large": (3, 2, 48)}
    return {
        f"{size}-{length}": Workload(tokens, *shape)
        for length, tokens in (("short", 150), ("long", 3000))
        for size, shape in sizes.items()
    }
