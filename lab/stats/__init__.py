"""From the scored table to estimates, comparisons and judged hypotheses, with the pair as the unit.

Nothing is imported here, so that `lab.stats.power` loads without pandas.
"""
