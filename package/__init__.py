"""Fragreel turns a Quake II match into short films of its best stories."""
