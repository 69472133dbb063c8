"""What the lab prints: progress, the first look, power and the headline."""
