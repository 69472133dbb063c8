"""What a study keeps under `runs/`."""
