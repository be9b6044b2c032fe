"""Particles and lights, each a seeded function of demo time, so that any instant can be drawn by itself."""
