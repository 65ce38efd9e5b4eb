"""Reads and writes the `openspec/` folder."""
