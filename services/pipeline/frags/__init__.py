"""Finds frags in many demos, by way of an index of each that is kept in the user's cache folder."""
