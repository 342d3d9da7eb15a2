"""A name that a platform gives for a person or a file, made fit to store and show."""

from baton.text import storable
from baton.wording import clip


def one_line(name: object, longest: int) -> str:
    return clip(" ".join(storable(str(name or "")).split()), longest)
