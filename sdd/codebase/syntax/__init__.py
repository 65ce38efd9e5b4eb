"""What a file defines and where it uses a name, by its syntax. Start at `outlined.py`."""
