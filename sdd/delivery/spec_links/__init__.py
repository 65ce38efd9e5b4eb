"""The one thing that work may do to the specs: add links, and point them at moved code."""
