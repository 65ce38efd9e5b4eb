"""The roles of `mode: team` around the coding agent: planners, the reviewer and the assessor."""
