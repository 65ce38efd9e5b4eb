"""The git under a delivery: the base, the clone, the worktrees and what can go wrong in them."""
