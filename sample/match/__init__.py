"""The sample's match: a script, and a small game server that plays and records it."""
