"""Fragreel finds the best stories in a Quake II match and films them."""
