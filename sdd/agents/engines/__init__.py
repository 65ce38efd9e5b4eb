"""What does the thinking: one module for each engine."""
