"""Merges deltas into the main specs, and archives changes."""
