"""Each module makes one section from an `Analysis`. `lab.report.document` puts them in order."""
