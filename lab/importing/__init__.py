"""`lab import`: from a team's own files to fixtures."""
