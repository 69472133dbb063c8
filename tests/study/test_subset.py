import pytest

from lab.common.frozen import digest
from lab.study.census import Census
from lab.study.subset import halves, quick_subset, spread
from tests.scripted import make_study
from tests.unpaired import unpaired_study

SETS = [(0, 3, 27), (0, 60, 2), (0, 15, 15), (1, 1, 1), (5, 0, 30), (2, 7, 0), (1, 0, 0)]


@pytest.mark.parametrize("sizes", SETS)
def test_any_start_holds_both_labels(sizes):
    pairs = unpaired_study(*sizes).pairs
    order = spread(pairs)
    assert sorted(order) == sorted(pairs)
    assert Census.of(pairs[name] for name in order[:2]).fewest


@pytest.mark.parametrize("sizes", SETS[:-1])
def test_halves_share_out_each_label(sizes):
    pairs = unpaired_study(*sizes).pairs
    one, other = (Census.of(pairs[name] for name in half) for half in halves(pairs))
    assert one.units + other.units == len(pairs)
    assert all(abs(one.plans[twin] - other.plans[twin]) <= 1 for twin in one.plans)


def test_pairs_come_a_domain_at_a_time_in_the_order_of_their_hashes():
    pairs = make_study(8).pairs
    by_hash = sorted(pairs, key=digest)
    firsts = [
        name for n, name in enumerate(by_hash) if pairs[name].domain not in {pairs[x].domain for x in by_hash[:n]}
    ]
    assert spread(pairs) == firsts + [name for name in by_hash if name not in firsts]


@pytest.mark.parametrize(
    ("sizes", "called", "fewest"),
    [((20, 0, 0), "12 pairs", 12), ((0, 20, 200), "24 plans", 12), ((3, 0, 50), "3 pairs and 18 single plans", 3)],
)
def test_a_quick_run_is_as_large_and_as_even_as_the_set_allows(sizes, called, fewest):
    census = Census.of(quick_subset(unpaired_study(*sizes)).pairs.values())
    assert (str(census), census.fewest) == (called, fewest)
