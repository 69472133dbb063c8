from lab.report import numbers


def test_only_none_and_all_are_0_and_100_percent():
    shares = (0, 0.001, 0.5, 0.999, 1, -0.001, -0.2)
    assert [numbers.percent(share) for share in shares] == ["0%", "<1%", "50%", ">99%", "100%", "0%", "−20%"]


def test_a_p_above_alpha_never_reads_as_alpha():
    assert [numbers.p_value(p) for p in (0.0501, 0.05, 0.0002, None)] == ["0.051", "0.050", "<0.001", "–"]


def test_sizes_are_in_the_unit_of_their_metric():
    sizes = [("accuracy", 0.1), ("accuracy", -0.025), ("accuracy", 0), ("turn_of_flip", 0.5)]
    assert [numbers.size(*each) for each in sizes] == ["10 points", "2.5 points", "0 points", "0.5 turns"]
