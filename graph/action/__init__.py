"""The action graph: one thread for each proposed write."""
