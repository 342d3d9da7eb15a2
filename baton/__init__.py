"""Baton: a self-hosted support bot. Only the names exported here are public."""
