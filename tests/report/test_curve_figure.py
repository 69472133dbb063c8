import numpy as np
import pytest

from lab.report.curve_figure import shift_bounds


@pytest.mark.parametrize(
    ("baseline", "reach"), [((0.25, 0.4), [0.6, 0.8]), ((0, 0), [0.5, 1]), ((1, 1), [0.5, 1]), ((0, 0.4), [0.7, 1])]
)
def test_what_a_shift_could_catch_at_half_of_the_sound_plans_held(baseline, reach):
    assert sorted(each[0] for each in shift_bounds(*baseline, np.array([0.5]))) == pytest.approx(reach)
