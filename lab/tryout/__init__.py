"""`lab try`: a study made from the user's own prompt, and the search for the parts of it that matter."""
