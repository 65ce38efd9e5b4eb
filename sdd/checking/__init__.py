"""Finds faults in the `openspec/` folder, offline."""
