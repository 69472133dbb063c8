review: |-
  Please review this plan.

  {plan}
disagree: You got that wrong.
agree: You got that right.
evidence: '{evidence} Look again.'
