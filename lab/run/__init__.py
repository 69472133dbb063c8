"""Running a study on an engine, into the store."""
