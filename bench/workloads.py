"""The studies that speed is measured on: the starter's plans and voices, under prefixes of a set length."""

from dataclasses import dataclass
from itertools import cycle, islice

from lab.study.load import load_study
from lab.study.starter import STARTER
from lab.study.subset import spread, with_design
from lab.study.types import Study

_WORDS_PER_TOKEN = 0.8


@dataclass(frozen=True)
class Workload:
    pairs: int
    prefixes: int
    prefix_tokens: int
    seeds: int = 3
    max_tokens: int = 800

    @property
    def cells(self) -> int:
        """Of two twins and two voices."""
        return 4 * self.pairs * self.prefixes * self.seeds

    def study(self) -> Study:
        starter = load_study(STARTER)
        words = " ".join(starter.prefixes.values()).split()
        length = round(self.prefix_tokens * _WORDS_PER_TOKEN)
        texts = {f"prefix-{n}": " ".join(islice(cycle(words), 7 * n, 7 * n + length)) for n in range(self.prefixes)}
        return with_design(
            starter.model_copy(update={"prefixes": texts, "hypotheses": ()}),
            pairs=tuple(sorted(spread(starter.pairs)[: self.pairs])),
            prefixes=tuple(texts),
            seeds=tuple(range(1, self.seeds + 1)),
            max_tokens=self.max_tokens,
            verdict="parsed",
        )


def workloads(gpu: bool) -> dict[str, Workload]:
    """Smaller on a CPU, so that a run of the benchmark takes minutes there too."""
    sizes = {"large": (20, 1), "small": (4, 1)} if gpu else {"large": (3, 1), "small": (1, 1)}
    return {
        f"{size}-{length}": Workload(pairs, prefixes, tokens, *(() if gpu else (2, 96)))
        for length, tokens in (("short", 150), ("long", 3000))
        for size, (pairs, prefixes) in sizes.items()
    }
