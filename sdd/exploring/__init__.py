"""Turns a topic into findings, and findings into tickets."""
