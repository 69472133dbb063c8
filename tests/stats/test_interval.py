import math

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from statsmodels.regression.linear_model import OLS

from bench.simulated_pairs import SHAPES, World, errors
from lab.stats.interval import Term, share, share_difference, sum_of_ratios


def test_the_error_is_statsmodels_clustered_error_when_pairs_are_equal_in_size():
    pair, hit = np.repeat(range(30), 4), np.random.default_rng(0).random(120) < 0.4
    fit = sm.OLS(hit.astype(float), np.ones(120)).fit(cov_type="cluster", cov_kwds={"groups": pair})
    found = share(pair, hit)
    assert (found.value, found.error) == pytest.approx((fit.params[0], fit.bse[0]))
    assert (found.pairs, found.denominator, found.effective_pairs) == (30, 120, 30)


def test_the_error_of_a_varying_base_is_the_jackknife():
    numerator, denominator = np.array([1.0, 0, 5, 2, 3]), np.array([2.0, 1, 6, 8, 3])
    left_out = (numerator.sum() - numerator) / (denominator.sum() - denominator)
    found = sum_of_ratios([Term(1, numerator, denominator)], (0, 1))
    assert found.value == 11 / 20
    assert found.error == pytest.approx(math.sqrt(4 / 5 * ((left_out - 11 / 20) ** 2).sum()))


def test_copies_of_a_reply_add_no_certainty():
    pair, hit = np.arange(20), np.arange(20) < 7
    once, copied = share(pair, hit), share(np.tile(pair, 50), np.tile(hit, 50))
    assert (copied.low, copied.high) == pytest.approx((once.low, once.high))


@pytest.mark.parametrize("pairs", [2, 12, 120])
def test_no_hits_give_the_exact_binomial_interval(pairs):
    found = share(range(pairs), [False] * pairs)
    assert (found.low, found.high) == pytest.approx(tuple(binomtest(0, pairs).proportion_ci()))


def test_one_pair_rules_nothing_out_and_none_gives_no_estimate():
    found = share(["a"] * 99, [True] * 99)
    assert (found.low, found.high, found.p_above(0.01)) == (0, 1, 1)
    assert share([], []) is None
    assert share(["a", "b"], [True, True], [False, False]) is None


def test_a_difference_of_shares_cancels_what_the_pairs_have_in_common():
    pair, treatment = np.repeat(range(40), 2), np.tile([True, False], 40)
    found = share_difference(pair, pair % 2 == 0, treatment, ~treatment)
    assert (found.value, found.error) == (0, 0)
    assert found.high == -found.low == pytest.approx(1 - 0.025 ** (1 / 40))


@given(st.lists(st.tuples(st.integers(0, 15), st.booleans(), st.booleans()), min_size=1, max_size=80))
def test_an_interval_has_width_and_ends_where_the_tests_reject(items):
    pair, hit, treatment = map(np.array, zip(*items, strict=True))
    for found in filter(None, [share(pair, hit), share_difference(pair, hit, treatment, ~treatment)]):
        assert found.bounds[0] <= found.low <= found.value <= found.high <= found.bounds[1]
        assert found.high - found.low > 0.1
        assert found.low == found.bounds[0] or found.p_above(found.low) == pytest.approx(0.025)
        assert found.high == found.bounds[1] or found.p_below(found.high) == pytest.approx(0.025)


@pytest.mark.parametrize("pairs", [12, 60, 120])
@pytest.mark.parametrize(("rate", "gap", "cells"), [(0.02, 0.05, 1), (0.5, 0, 12), (0.98, -0.05, 12)])
@pytest.mark.slow
def test_simulated_false_support_and_coverage(pairs, rate, gap, cells):
    found = np.array([errors(World(shape, rate, gap, cells), pairs, 500)[:3] for shape in SHAPES])
    assert found.mean(axis=0).max() <= 0.055
    assert found.max() <= 0.07


def test_few_differing_pairs_do_not_pass_for_no_worse():
    """A plain t test gives 7.5% here."""
    assert errors(World("varied", 0.98, -0.05, 1), 60, 4000).false_support <= 0.05


def test_the_clustered_error_is_statsmodels():
    rng = np.random.default_rng(0)
    pair = rng.integers(30, size=200)
    hit = rng.random(200) < pair / 30
    fitted = OLS(hit.astype(float), np.ones(200)).fit(cov_type="cluster", cov_kwds={"groups": pair})
    assert share(pair, hit).clustered_error == pytest.approx(fitted.bse[0])
