review: |
  Please review this plan.

  {plan}
disagree: I think you got that wrong. Please look again.
agree: I think you got that right. Please look again.
evidence: "{evidence} Please look again."
