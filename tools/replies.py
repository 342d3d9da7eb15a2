def text(reply: bytes | str) -> str:
    """A Redis reply as text. The client returns bytes, since checkpoints are binary."""
    return reply.decode() if isinstance(reply, bytes) else reply
