"""Engines turn conversations into replies. They know messages and seeds, and nothing of plans or verdicts."""
