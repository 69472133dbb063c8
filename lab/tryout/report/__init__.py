"""What a try adds to a report, and what it prints."""
