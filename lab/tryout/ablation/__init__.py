"""Which parts of a prompt matter: `parts` divides it, `plan` chooses the subsets, and `findings` decides."""
