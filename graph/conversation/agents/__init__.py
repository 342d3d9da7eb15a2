"""The four agents, one to a file."""
