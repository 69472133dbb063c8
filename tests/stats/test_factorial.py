import numpy as np
import pytest
import statsmodels.api as sm

from lab.stats.factorial import subsets
from lab.stats.regression import Response, regress


def signs(cuts, parts):
    return np.array([[-1 if n in cut else 1 for n in range(1, parts + 1)] for cut in cuts])


@pytest.mark.parametrize(("parts", "size"), [(2, 4), (3, 8), (5, 32), (6, 32), (12, 32), (15, 32), (16, 64), (60, 128)])
def test_no_part_is_confounded_with_another_with_two_together_or_with_its_fraction(parts, size):
    first, second = subsets(parts)
    x = signs([*first, *second], parts)
    assert (first[0], len({*first, *second})) == ((), size)
    assert (x.T @ x == size * np.eye(parts)).all()
    assert not np.einsum("ri,rj,rk->ijk", x, x, x).any()
    assert not signs(first, parts).sum(axis=0).any()


def test_where_pairs_explain_nothing_the_regression_is_least_squares():
    columns = np.c_[signs([cut for half in subsets(4) for cut in half], 4) / 2, np.ones(16)]
    values = np.random.default_rng(1).normal(size=16)
    found = regress(Response(np.tile(values, (9, 1)), np.ones(16), np.zeros(16)), columns, with_luck=True)
    known = sm.OLS(values, columns).fit()
    assert np.array([(each.value, each.variance, each.freedom) for each in found]) == pytest.approx(
        np.c_[known.params, known.bse**2, [known.df_resid] * 5]
    )


def test_a_part_whose_arms_are_all_left_out_has_no_effect_and_the_others_keep_theirs():
    columns = np.c_[signs([cut for half in subsets(4) for cut in half], 4) / 2, np.ones(16)]
    response = Response(np.tile(columns[:, 1], (9, 1)), 1.0 * (columns[:, 0] < 0), np.ones(16))
    assert [each and each.value for each in regress(response, columns, with_luck=True)[:4]] == [None, 1, 0, 0]
