"""`lab compare`: runs side by side, on the plans that they share."""
