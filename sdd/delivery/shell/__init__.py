"""Reading a configured command, so that it runs as its author meant it."""
