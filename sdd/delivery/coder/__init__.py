"""The coding agent's side: how it is started, and what its output means."""
