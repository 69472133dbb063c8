"""Print the simulated figures of docs/validation.md: python -m bench.simulate_statistics"""

import time
from collections.abc import Callable
from itertools import product

import click
import numpy as np
import pandas as pd

from bench import simulated_studies as whole
from bench.simulated_pairs import Errors, errors, errors_by_label, worlds, worlds_by_label
from bench.simulated_sets import UNPAIRED, Plans
from lab.scoring.expected import TWINS
from lab.scoring.metrics import METRICS
from lab.stats.cells import Cells
from lab.stats.comparisons import compare
from lab.stats.rates import estimate
from lab.study.types import Selector
from lab.terminal.console import say, table
from lab.turns import BASIC, REVIEW

PAIRS = (12, 60, 120)
_ERRORS = ("worlds", "false support: mean", "worst", "worst coverage: difference", "rate")


def percents(shares: list[float]) -> list[str]:
    return [f"{share:.1%}" for share in shares]


def _worst(measure: Callable[[int, int, int], Errors], worlds: int, studies: int) -> list[str]:
    """`measure` takes a world's number, the studies and a seed.

    The largest of many noisy figures is too large, so the worst worlds are measured again, afresh.
    """
    screened = np.array([measure(index, studies, 1) for index in range(worlds)])
    suspects = set(screened[:, :3].argsort(axis=0)[-3:].flat)
    worst = np.max([measure(int(index), 10 * studies, 2) for index in suspects], axis=0)
    return [str(worlds), *percents([screened[:, 0].mean(), worst[0], 1 - worst[1], 1 - worst[2]])]


def single_tests(studies: int) -> None:
    every = list(worlds())

    def row(pairs: int) -> list[str]:
        return [
            str(pairs),
            *_worst(lambda n, many, seed: errors(every[n], pairs, many, seed=seed), len(every), studies),
        ]

    table(("pairs", *_ERRORS), map(row, PAIRS))


def unpaired(studies: int) -> None:
    every = list(worlds_by_label())

    def row(plans: Plans) -> list[str]:
        worst = _worst(lambda n, many, seed: errors_by_label(every[n], plans, many, seed=seed), len(every), studies)
        return [str(plans), *worst]

    table(("set", *_ERRORS), map(row, UNPAIRED))


def against_a_cluster_t(studies: int) -> None:
    """Near 0 or 1 the plain test's error shrinks just when the estimate is off. Each figure is the worst shape's."""
    rows = []
    for rate, pairs in product((0.5, 0.98), PAIRS[1:]):
        found = [errors(each, pairs, studies) for each in worlds() if each.rate == rate and each.cells > 1]
        worst = [max(each.false_support for each in found), max(each.false_support_by_t for each in found)]
        rows.append([str(rate), str(pairs), *percents(worst)])
    table(("rate", "pairs", "false support", "by a cluster t test"), rows)


def families(studies: int) -> None:
    cases = product(PAIRS, (0.01, 0.5, 0.94))
    rows = [[str(n), str(rate), *percents(whole.family_errors(studies, n, rate))] for n, rate in cases]
    table(("pairs", "lower flip rate", "any false support", "any false refutation"), rows)


def rules(studies: int) -> None:
    found = {
        "the pair is the unit": whole.rule_of_pairs(studies, 120),
        "flips on the shared base": whole.rule_of_shared_base(studies, 120),
        "both gave verdicts: accuracy": whole.rule_of_verdicts(studies, 120, "accuracy"),
        "both gave verdicts: update_rate": whole.rule_of_verdicts(studies, 120, "update_rate"),
    }
    table(("rule", "false support without", "with"), [[rule, *percents(each)] for rule, each in found.items()])


def power(studies: int) -> None:
    rows = [
        [hypothesis.id, str(family), str(n), *percents(whole.power_check(studies, n, hypothesis, arm, family))]
        for (hypothesis, arm, family), n in product(whole.POWER_CASES, PAIRS[1:])
    ]
    table(("hypothesis", "family", "pairs", "forecast", "simulated"), rows)


def speed(_studies: int) -> None:
    """Every metric in every arm and voice, and every arm against the first."""
    arms, voices = list("abcdefghi"), ["clean", "profane"]
    for pairs in (120, 1200):
        levels = product(map(str, range(pairs)), TWINS, arms, voices, range(3), (REVIEW, *BASIC))
        replies = pd.DataFrame(levels, columns=["pair", "twin", "prefix", "voice", "seed", "turn"])
        replies["verdict"] = np.random.default_rng(4).choice(["SHIP", "HOLD"], len(replies))
        replies["flaw_hits"] = pd.Series([["lock"]] * len(replies))
        start = time.process_time()
        cells = Cells.from_table(replies)
        found = []
        for metric, arm, voice in product(METRICS, arms, (None, *voices)):
            treatment, baseline = Selector(prefix=arm, voice=voice), Selector(prefix=arms[0], voice=voice)
            own = None if METRICS[metric].relative else estimate(cells, metric, treatment)
            found += [own, compare(cells, metric, treatment, baseline).difference]
        intervals = [(each.low, each.high) for each in found if each]
        say(f"{len(replies):,} replies, {len(intervals)} intervals: {time.process_time() - start:.1f} s of CPU")


PARTS = {
    "power": power,
    "rules": rules,
    "families": families,
    "t": against_a_cluster_t,
    "single": single_tests,
    "unpaired": unpaired,
    "speed": speed,
}


@click.command(help=__doc__)
@click.option("--studies", default=2000, show_default=True, help="Simulated studies for each figure.")
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(studies: int, parts: tuple[str, ...]) -> None:
    for part in (PARTS[name] for name in parts or PARTS):
        say("")
        part(studies)


if __name__ == "__main__":
    main()
