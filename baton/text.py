"""What every platform needs of a person's text."""

import re

WEB_ADDRESS = re.compile(r"https?://[^\s<>|]*[^\s<>|.,;:!?'\")\]”’…*_~`]")


def storable(text: str) -> str:
    """JSON can carry half a surrogate pair, or a NUL, and neither can be stored."""
    return text.encode(errors="replace").decode().replace("\x00", "")
