"""From a stored run to its report: one analysis, sections made from it, and the files that show them."""
