"""Making noisy data."""
