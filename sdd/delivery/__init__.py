"""Takes a ticket to its merge: everything around the coding agent.

A delivery runs through deliver.py, dispatch.py, branch.py, develop.py, finish.py and endings.py.
"""
