"""The definition of a kind of request.

A kind says what it is, how the local reader finds its fields in a message, and how it is served.
Only `continued` and `read` look at the customer's words. Its title is `intent.<name>` in the
catalogue, and its button `meaning.<name>`.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from baton.orders import Ability
from baton.vocabulary import Category
from graph.dialogue.moves import Give, Move, Start
from graph.dialogue.scene import Scene, Served
from graph.dialogue.values import OpenRequest, Part
from graph.understanding import Understanding
from tools.plugins.fields import Parameter

YES_NO = ("yes", "no")  # the choices of a field that is one or the other


class RequestKind(ABC):
    name: str
    description: str  # for an LLM
    examples: Sequence[str] = ()  # for both readers; a language pack may have more
    fields: Sequence[Parameter] = ()
    category: Category | None = None
    needs_shop: bool = False
    needs: Ability | None = None  # of the shop
    needs_email: bool = False
    action: str | None = None  # the write that it proposes
    is_specific: bool = True  # unlike a question, a problem or small talk

    def continued(
        self, request: OpenRequest, text: str, read: Understanding, scene: Scene
    ) -> Understanding | None:
        """The local reading of a message that answers this request's question, or corrects it."""
        return None

    async def read(self, part: Part, scene: Scene) -> list[Move]:
        """The moves that the local reader makes of a message of this kind."""
        return [self.move(part, {}, slots=part.understanding.slots)]

    async def checked(self, move: Start | Give, scene: Scene) -> Start | Give:
        """An LLM's move, less any value that it may not give."""
        names = {field.name for field in self.fields}
        values = {name: value for name, value in move.values.items() if name in names}
        return move.model_copy(update={"values": values})

    @abstractmethod
    async def serve(self, request: OpenRequest, scene: Scene) -> Served:
        """Answer, ask for a field, propose a write or pass it to staff. It never writes."""

    def move(self, part: Part, values: dict[str, str], **notes: object) -> Start | Give:
        shape = Give if part.understanding.continues else Start
        return shape.model_validate(
            {"intent": self.name, "text": part.text, "values": values} | notes
        )

    def earlier(self, part: Part, scene: Scene) -> OpenRequest | None:
        return scene.focus.request_of(self.name) if part.understanding.continues else None


def read_as(read: Understanding, intent: str, **changes: object) -> Understanding:
    """The same message, which its context shows to be of this kind."""
    return read.model_copy(update={"intent": intent, "confidence": 1.0} | changes)
