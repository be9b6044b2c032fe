"""Turns a track and a replay into pictures and sound."""
