"""Says where each change stands."""
