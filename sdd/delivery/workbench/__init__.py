"""What `checks.py` needs so that a command tests the work, and leaves it as it was.

The work is in one checkout. A path in any other checkout has a twin: the same path in the work.
"""
