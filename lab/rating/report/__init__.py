"""What ratings add to a report."""
