"""Plans how a narrative is filmed."""
