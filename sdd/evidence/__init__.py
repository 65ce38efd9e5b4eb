"""Whether the code that a requirement links to is what it was. Start at `standing.py`."""
