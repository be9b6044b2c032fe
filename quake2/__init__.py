"""Quake II's formats: demos, archives, maps, models and sounds."""
