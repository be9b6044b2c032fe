"""The commands for making a movie of one's own: `frags` and `studio`."""
