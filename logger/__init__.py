"""Derives game events from a replay, and takes them from a socket."""
