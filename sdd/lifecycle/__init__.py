"""Dropping and renaming a change, with all that names it."""
