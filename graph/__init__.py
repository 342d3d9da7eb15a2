"""The conversation graph, the action graph and their checkpoints."""
