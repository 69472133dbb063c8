"""Proving which hypotheses were fixed before their data: `record` writes the ledger, and `status` reads it."""
