"""Writing specs for code that exists."""
