"""Runs a team's own actions, look-ups and back end."""
