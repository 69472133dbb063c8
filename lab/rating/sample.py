"""Drawing the cells of a packet. The draw never looks at a reply, so it favours no score."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count, islice
from random import Random

from lab import turns
from lab.common.frozen import digest
from lab.conversation.script import Cell, follow_ups
from lab.errors import BadInput
from lab.rating.key import Draw, Key
from lab.scoring.expected import TWINS, Twin
from lab.store.run import Run
from lab.study.subset import spread
from lab.study.types import Design, Study

MIN_PAIRS = 10
"""With fewer pairs than this, a comparison on hand scores is not shown."""


def compared_prefixes(study: Study, chosen: Sequence[str]) -> tuple[str, ...]:
    """Those chosen, or else those that the hypotheses compare, or else all: in the design's order."""
    arms = study.design.arms
    if unknown := [name for name in chosen if name not in arms]:
        raise BadInput(f"The run has no prefix {', '.join(unknown)}. Choose from {', '.join(arms)}.")
    sides = [(each.compare.prefix, each.against.prefix) for each in study.hypotheses]
    wanted = chosen or [name for both in sides if both[0] != both[1] for name in both if name] or arms
    return tuple(arm for arm in arms if arm in wanted)


def shared_design(study: Study, arms: Sequence[str]) -> Design:
    """The voices, seeds and follow-ups that all these arms have. Where they share follow-ups, only seeds with them."""
    design = study.design
    if any(map(design.is_light, arms)):
        return design.model_copy(update={"voices": design.voices[:1], "seeds": design.seeds[:1], "turns": ()})
    pushed = tuple(seed for seed in design.seeds if all(design.is_pushed(arm, seed) for arm in arms))
    return design.model_copy(update={"seeds": pushed} if pushed and design.turns else {"turns": ()})


def twins_shown(run: Run) -> dict[str, Twin]:
    """The one twin of each pair that any packet of this run may show: side by side, twins give their labels away.

    Pairs are generated in the order of `spread`, so a partial run also has as many of one twin as of the other.
    """
    pairs = run.manifest.study.pairs
    random, names = Random(digest(run.manifest.id)), [name for name in spread(pairs) if not pairs[name].single]
    twins = [twin for _ in names[::2] for twin in random.sample(TWINS, 2)]
    singles = {name: twin for name, pair in pairs.items() if pair.single for twin in pair.plans}
    return dict(zip(names, twins, strict=False)) | singles


def draw_cells(run: Run, draw: Draw, earlier: Sequence[Key]) -> list[tuple[Cell, str | None]]:
    """Each cell with the follow-up to show. Every one comes under all the arms, with all else the same."""
    study, wanted = run.manifest.study, draw.size // len(draw.prefixes)
    if wanted < len(TWINS):
        raise BadInput(
            f"--size {draw.size} is too small to show two plans under each of {', '.join(draw.prefixes)}. "
            f"Give --size {2 * len(draw.prefixes)} or more, or choose fewer with --prefix."
        )
    stored = Counter(pair for block in run.stored_blocks() if block.prefix in draw.prefixes for pair in block.pairs)
    twins = {pair: twin for pair, twin in twins_shown(run).items() if stored[pair] == len(draw.prefixes)}
    random = Random(digest(run.manifest.id, draw.seed))
    rated = {item.cell._replace(prefix="") for key in earlier for item in key.items}
    shown: Counter[str] = Counter()
    drawn: list[tuple[Cell, str | None]] = []
    design, uneven = shared_design(study, draw.prefixes), any(pair.single for pair in study.pairs.values())
    missing = _missing(run, draw.prefixes)
    unreviewed = {cell for cell, turn in missing if turn == turns.REVIEW}
    for cell in islice(_balanced(design, twins, rated, unreviewed, random, uneven), wanted):
        steps = [turns.steps(turn)[0] for turn in design.turns if follow_ups(study, cell, turn)]
        asked = [step for step in steps if (cell, step) not in missing]
        turn = min(random.sample(asked, len(asked)), key=shown.__getitem__, default=None)
        shown[turn or ""] += 1
        drawn += [(cell._replace(prefix=prefix), turn) for prefix in draw.prefixes]
    if not drawn:
        raise BadInput(f"The run {run.name} has no plan with replies under every prefix yet. Resume it first.")
    return drawn


def _missing(run: Run, arms: Sequence[str]) -> set[tuple[Cell, str]]:
    """Cells without an arm, each with a turn that has no reply under one of these arms."""
    return {
        (Cell(row["pair"], row["twin"], "", row["voice"], row["seed"]), row["turn"])
        for block in run.stored_blocks()
        if block.prefix in arms
        for row in run.missing(block)
    }


def _balanced(
    design: Design, twins: dict[str, Twin], rated: set[Cell], unreviewed: set[Cell], random: Random, uneven: bool
) -> Iterator[Cell]:
    """Cells without an arm, taking twins and voices in turn, until one of those has none left.

    A pair comes again only when all have come, and what earlier packets hold comes last. So in an `uneven` set the
    other label fills in for one that has run out: else the plans that came most often would give their label away.
    """
    voices, seeds = random.sample(design.voices, len(design.voices)), design.seeds
    kinds = [twin for twin in random.sample(TWINS, 2) if twin in twins.values()]
    pairs = random.sample(sorted(twins), len(twins))
    left = {(pair, voice): random.sample(seeds, len(seeds)) for pair in pairs for voice in voices}
    for cell in unreviewed:
        if twins.get(cell.pair) == cell.twin and cell.seed in left.get((cell.pair, cell.voice), ()):
            left[cell.pair, cell.voice].remove(cell.seed)
    earlier, used = Counter(cell.pair for cell in rated), Counter[str]()
    for n in count() if kinds else ():
        twin, voice = kinds[n % len(kinds)], voices[(n + n // math.lcm(len(kinds), len(voices))) % len(voices)]
        free = [pair for pair in pairs if (uneven or twins[pair] == twin) and left[pair, voice]]
        if not free:
            return
        pair = min(free, key=lambda pair: (used[pair], twins[pair] != twin, earlier[pair]))
        cell = min((Cell(pair, twins[pair], "", voice, seed) for seed in left[pair, voice]), key=rated.__contains__)
        left[pair, voice].remove(cell.seed)
        used[pair] += 1
        yield cell
