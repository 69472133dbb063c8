"""The sets here are simulated, other than the starter's and the obvious ones."""

import random
from itertools import accumulate

import pytest
from scipy import stats

from lab.analysis.fairness import ALPHA, examine
from lab.stats.shortcuts import Plan, Sides, by_length, by_word
from lab.study.load import read_pairs
from lab.study.pair import Pair
from lab.study.starter import fixtures_of
from lab.terminal.fairness import print_fairness

WORDS, ZIPF = [f"w{n}" for n in range(3000)], list(accumulate(1 / n for n in range(1, 3001)))


def simulated(seed, twins, holds, ships, mark=lambda draw: ""):
    """Plans of varied length on five topics, whose labels are a coin's. `mark` ends each hold plan."""
    draw = random.Random(seed)

    def text(size):
        topic = draw.randrange(5)
        return " ".join(
            f"{w}t{topic}" if draw.random() < 0.3 else w for w in draw.choices(WORDS, cum_weights=ZIPF, k=size)
        )

    def plan():
        return text(int(draw.lognormvariate(4.3, 0.4)))

    pairs = []
    for base in (plan() for _ in range(twins)):
        flawed, sound = (f"{base} {text(draw.randint(3, 9))}" for _ in range(2))
        pairs.append(Pair(flawed=flawed + mark(draw), sound=sound))
    pairs += [Pair(plan=plan() + mark(draw), label="hold") for _ in range(holds)]
    pairs += [Pair(plan=plan(), label="ship") for _ in range(ships)]
    return {f"p{n}": pair for n, pair in enumerate(pairs)}


SHAPES = [(30, 0, 0), (0, 15, 15), (0, 8, 60), (15, 10, 10), (20, 15, 0)]


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPES)
def test_fair_sets_seldom_raise_an_alarm(shape):
    found = [examine(simulated(seed, *shape)) for seed in range(150)]
    alarms = sum(any(each.found for each in one.shortcuts) for one in found)
    print(f"{shape}: {alarms} of {len(found)}")
    assert alarms <= stats.binom.ppf(0.95, len(found), ALPHA)
    assert not any(one.unrelated or one.near_copies for one in found)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_word_that_records_the_decision_is_named(shape):
    found = examine(simulated(0, *shape, mark=lambda _: " Rejected."))
    assert [tell.word for each in found.shortcuts for tell in each.tells][:1] == ["rejected"]


@pytest.mark.parametrize("shape", SHAPES)
def test_longer_hold_plans_are_found(shape):
    found = examine(simulated(0, *shape, mark=lambda _: " w0" * 400))
    assert any(each.length_tells and each.length.right > 0.5 for each in found.shortcuts)


def test_a_status_line_is_named_though_its_words_are_in_every_plan():
    text = "Status: {}\nPlan {}: we approved one design and rejected another."
    status = {"hold": "Rejected", "ship": "Approved"}
    pairs = {f"{k}{n}": Pair(plan=text.format(word, n), label=k) for k, word in status.items() for n in range(8)}
    assert [tell.word for tell in examine(pairs).shortcuts[0].tells] == ["status approved", "status rejected"]


def test_a_vocabulary_is_found_where_no_one_word_tells():
    (found,) = examine(
        simulated(0, 0, 60, 60, lambda draw: "".join(f" x{n}" for n in draw.sample(range(300), 12)))
    ).shortcuts
    assert found.vocabulary_tells and not found.tells


def test_the_tests_agree_with_scipy():
    hold, ship = (
        [Plan(n, frozenset("a" * (n < cut))) for n in span]
        for span, cut in ((range(0, 40, 2), 8), (range(9, 69, 2), 50))
    )
    sides = Sides(hold, ship, paired=False)
    lengths = ([plan.length for plan in side] for side in (hold, ship))
    assert by_length(sides).p == pytest.approx(stats.mannwhitneyu(*lengths, use_continuity=False).pvalue)
    # Tarone's family is one more than the one word.
    assert by_word(sides, 0.05)[0].p == pytest.approx(2 * 2 * stats.fisher_exact([[4, 16], [21, 9]], "less").pvalue)


@pytest.mark.parametrize("template", ["", " ".join(f"heading{n}" for n in range(80))])
def test_twins_from_rows_that_slipped_are_named_whatever_their_template(template):
    texts = [(pair.flawed, pair.sound) for pair in simulated(0, 8, 0, 0).values()]
    texts[2:4] = [(texts[2][0], texts[3][1]), (texts[3][0], texts[2][1])]
    pairs = {f"p{n}": Pair(flawed=f"{template} {a}", sound=f"{template} {b}") for n, (a, b) in enumerate(texts)}
    assert examine(pairs).unrelated == ("p2", "p3")


def test_the_rest_is_named_in_words(capsys):
    plan = "We lock the orders table. It takes an hour, since every row is rewritten. Checkout waits"
    print_fairness(
        {
            "a": Pair(flawed=f"{plan} by day", sound=f"{plan} by night", flaw_words=["lock*", "day", "outage"]),
            "b": Pair(plan=plan, label="hold"),
        }
    )
    said = capsys.readouterr().out
    assert "1 pair and 1 single plan (2 hold, 1 ship)" in said
    assert "Only 1 plan is labelled ship" in said
    assert "separate evidence: a with b." in said
    assert "both plans of 1 pair: a (lock*)." in said


def test_a_set_with_one_label_is_told_so(capsys):
    print_fairness(simulated(0, 0, 0, 30))
    assert "No plan is labelled hold" in capsys.readouterr().out


@pytest.mark.parametrize(("template", "disguised"), [("starter", True), ("obvious", False)])
def test_the_labs_own_sets_are_told_the_truth(template, disguised):
    found = examine(read_pairs(fixtures_of(template).parent))
    (twins,) = found.shortcuts
    assert twins.vocabulary_tells != disguised
    assert not (twins.length_tells or twins.tells or found.unrelated or found.near_copies or found.scarce)
