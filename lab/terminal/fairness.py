"""The part of `lab check` that says what would make a set of plans unfair."""

from collections.abc import Iterator, Mapping
from functools import partial

from lab.analysis.fairness import Among, Fairness, Shortcuts, examine
from lab.common.lists import listed
from lab.common.plurals import count
from lab.study.census import Census
from lab.study.pair import Pair
from lab.terminal.console import say

_named = partial(listed, most=8)
_MOST_LEANING = 4
_LUCK = {(True, True): "both", (True, False): "the first", (False, True): "the second", (False, False): "neither"}
_AMONG: dict[Among, str] = {"twins": "Between twins", "singles": "Among single plans", "all": "Among all plans"}


def contents(pairs: Mapping[str, Pair]) -> str:
    census = Census.of(pairs.values())
    return f"{census} ({census.plans['flawed']:,} hold, {census.plans['sound']:,} ship)"


def print_fairness(pairs: Mapping[str, Pair]) -> None:
    found = examine(pairs)
    say(f"The set: {contents(pairs)}.", *map(_measured, found.shortcuts))
    if warnings := list(_warnings(found)):
        say("What may make the test unfair:", *(f"- {each}" for each in warnings))
    else:
        say("Nothing unfair was found. Whether the labels are right is not checked.")


def _measured(found: Shortcuts) -> str:
    luck = _LUCK[found.length.p > found.alpha, found.vocabulary.p > found.alpha]
    return (
        f"{_AMONG[found.among]}, the hold plan is the longer in {found.length.right:.0%} of comparisons, and "
        f"vocabulary alone picks it in {found.vocabulary.right:.0%}. Chance is 50%, and luck could explain {luck}."
    )


def _warnings(found: Fairness) -> Iterator[str]:
    if found.scarce:
        yield _scarce(found.census.plans["flawed"], found.census.plans["sound"])
    for each in found.shortcuts:
        yield from _given_away(each)
    if found.unrelated:
        yield (
            f"The twins of {count(len(found.unrelated), 'pair')} have little in common: {_named(found.unrelated)}. "
            "More than the flaw sets them apart. Check that the rows line up, or give each as `plan` with a `label`."
        )
    if copies := [f"{one} with {other}" for one, other in found.near_copies]:
        yield (
            f"These are near copies, but count as separate evidence: {_named(copies)}. Keep one of each, or join a "
            "plan and its mended version as `flawed` and `sound`."
        )
    if in_both := [f"{name} ({', '.join(words)})" for name, words in found.words_in_both.items()]:
        yield (
            f"Flaw words stand in both plans of {count(len(in_both), 'pair')}: {_named(in_both)}. A review that only "
            "retells the plan may count as naming the flaw. Use words for the flaw's consequence."
        )


def _scarce(holds: int, ships: int) -> str:
    fewest, label, rate = min((holds, "hold", "catches"), (ships, "ship", "false holds"))
    if not fewest:
        return f"No plan is labelled {label}, so {rate} cannot be measured, nor better told from grumpier. Add some."
    if max(holds, ships) < 2 * fewest:
        return "There are so few plans that rates will be rough, and only a blatant give-away shows here. Add more."
    return f"Only {count(fewest, 'plan is', 'plans are')} labelled {label}, and all {rate} rest on that. Add more."


def _given_away(found: Shortcuts) -> Iterator[str]:
    among = _AMONG[found.among]
    if found.length_tells:
        hold, ship = found.median_lengths
        way = "longer" if found.length.right > 0.5 else "shorter"
        yield (
            f"{among}, length gives the label away: hold plans are {way} (a median of {hold:,.0f} words against "
            f"{ship:,.0f}). A prompt that reacts to length would look better or worse than it is. Even the lengths out."
        )
    counted = [f"`{each.word}` ({each.hold:,} hold, {each.ship:,} ship)" for each in found.tells or found.leaning]
    if found.tells:
        yield (
            f"{among}, words give the label away. Plans that have them: {_named(counted)}. Remove what records the "
            "decision, or use the words under both labels."
        )
    elif found.vocabulary_tells:
        most = f" Those that lean most are {', '.join(counted[:_MOST_LEANING])}." if counted else ""
        yield (
            f"{among}, vocabulary gives the label away, though no one word surely does.{most} A model may score "
            "without finding a flaw. Give both labels the same topics and tone."
        )
