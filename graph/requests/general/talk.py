"""Small talk, a wish for a person, and where a ticket stands. None of them needs a back end."""

from graph.dialogue.moves import Chat, Move, NotForBot, WantPerson
from graph.dialogue.scene import Scene, Served
from graph.dialogue.values import Draft, OpenRequest, Part
from graph.requests.kind import YES_NO, RequestKind
from graph.understanding import read_answer, rules
from tools.plugins.fields import Parameter


class Smalltalk(RequestKind):
    name = "smalltalk"
    description = "Greetings and thanks"
    is_specific = False

    async def read(self, part: Part, scene: Scene) -> list[Move]:
        text = part.text
        if courtesy := part.understanding.courtesy:
            return [Chat(about=courtesy)]
        if rules.holds("announcement", text):
            return [NotForBot()]
        if read_answer(text) == "yes":
            return [Chat(about="stray_yes")]
        if read_answer(text) == "no" or rules.holds("wants_no_change", text):
            return [Chat(about="unchanged")]
        return [Chat(about="chat" if len(scene.history) < 2 or "?" in text else "ack")]

    async def serve(self, request: OpenRequest, scene: Scene) -> Served:
        return Served(Draft(text=scene.say("reply.ack"), closes=True))


class Person(RequestKind):
    name = "talk_to_human"
    description = "Wants a person"

    async def read(self, part: Part, scene: Scene) -> list[Move]:
        return [WantPerson()]

    async def serve(self, request: OpenRequest, scene: Scene) -> Served:
        return Served(Draft(needs_person="asked"))


class TicketStatus(RequestKind):
    name = "ticket_status"
    description = "What became of a ticket of this desk's, or how long the wait for staff is"
    fields = (
        Parameter("ticket", "Ticket", "Its number, such as T-1042, if given", "text"),
        Parameter("vague", "Vague", "They chase news, and mention no ticket", "choice", YES_NO),
    )

    async def read(self, part: Part, scene: Scene) -> list[Move]:
        slots = part.understanding.slots
        is_vague = not (slots.ticket_id or rules.holds("ticket_word", part.text))
        return [
            self.move(
                part, {"ticket": slots.ticket_id or "", "vague": "yes" * is_vague}, slots=slots
            )
        ]

    async def serve(self, request: OpenRequest, scene: Scene) -> Served:
        """The desk words it. If they chase something and have no ticket, staff get this one."""
        values, note = request.values, scene.say("tried.ticket_status")
        about = values.get("ticket") or ("chased" if values.get("vague") == "yes" else "any")
        return Served(Draft(about_tickets=about, note=note))


KINDS = (TicketStatus(), Person(), Smalltalk())
