"""The cut file: all that a person chose about a film, and how it is filmed."""
