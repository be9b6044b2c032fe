"""The read-only web gallery of published clips, with the daemon's health and metrics."""
