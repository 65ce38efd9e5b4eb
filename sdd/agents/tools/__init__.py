"""The tools that a role reads the project with: one module for each."""
