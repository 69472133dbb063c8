"""Every decision that a report states, as data. Words and figures come after, in `lab.report`."""
