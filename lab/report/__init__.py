"""From an analysis to its report: sentences, figures and sections, and the files that show them."""
