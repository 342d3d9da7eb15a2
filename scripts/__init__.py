"""Checks and drawings for those who work on Baton."""
