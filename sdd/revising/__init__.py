"""Editing a change's documents, to meet feedback or to bring them up to date."""
