"""Whether a value that an LLM gave is something that the customer wrote."""

import re

from graph.dialogue.scene import Scene
from graph.understanding.text import fold


def written(scene: Scene) -> list[str]:
    """The customers' messages that the model was shown."""
    return [*(said.text for said in scene.history if said.role == "customer"), scene.turn.text]


def customers_words(scene: Scene) -> str:
    return "\n".join(written(scene))


def is_quoted(value: str, scene: Scene) -> bool:
    return any(is_written_in(value, text) for text in written(scene))


def is_written_in(value: str, text: str) -> bool:
    """As whole words, however joined: INV-2041 is in "inv 2041", and not in "INV-20415"."""
    words = r"[\W_]*".join(re.findall(r"\d+|[^\W\d_]+", fold(value)))
    return bool(words and re.search(rf"(?<![a-z\d]){words}(?![a-z\d])", fold(text)))
