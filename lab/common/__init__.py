"""Plumbing that knows nothing of studies: files, records, and text for pages and sheets."""
