"""Turns a ticket into its specs, design and tasks."""
