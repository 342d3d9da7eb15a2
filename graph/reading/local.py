"""The local reader: a classifier, exact parsers and the packs' rules, with the context.

It reads in two steps. The outline says which requests the message holds, and needs no back end.
Each kind of request then reads its own fields, which may take the customer's orders.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise, starmap

from baton.errors import Unavailable
from graph.dialogue.moves import (
    Answer,
    Ask,
    Chat,
    Give,
    Move,
    NotForBot,
    NotHelped,
    Reading,
    Start,
    WantPerson,
    Withdraw,
)
from graph.dialogue.scene import Scene
from graph.dialogue.values import Focus, Part, Turn
from graph.reading.context import BEYOND_CONTEXT, in_context
from graph.reading.leftovers import Leftovers
from graph.reading.rivals import second_opinion
from graph.requests.general.question import as_question
from graph.requests.kind import RequestKind, read_as
from graph.requests.registry import Registry, built_in, is_a_change, is_specific
from graph.requests.shop.references import as_the_order, by_items
from graph.understanding import (
    CONFIDENT,
    Interpreter,
    Understanding,
    calls_it_off,
    is_withdrawal,
    read_answer,
    rules,
)
from graph.understanding.text import sentences
from graph.understanding.triage import names_an_incident
from tools.knowledge import Question

MOST_SENTENCES = 6
FEWEST_WORDS = 4  # of a message that staff could make something of
# What holds for a whole message, whichever of its parts is in hand.
_OF_THE_WHOLE = {"sentiment", "language"}


@dataclass(frozen=True)
class LocalReader:
    interpreter: Interpreter
    kinds: Registry

    @property
    def version(self) -> str:
        return self.interpreter.version

    def caught_up(self, scene: Scene) -> Focus:
        """Without the requests that the desk, or staff, have ended since the last turn."""
        focus, turn = scene.focus, scene.turn
        requests, waiting = list(focus.requests), {each.subject for each in turn.waiting}
        for said in turn.meanwhile:
            if said.role == "staff":
                requests, focus = [], Focus(order_id=focus.order_id)
            elif is_withdrawal(said.text) or read_answer(said.text) == "no":
                requests = requests[:-1] if requests and requests[-1].missing else requests
            if said.role != "bot" and (named := self.interpreter.read_slots(said.text).order_ids):
                focus = focus.but(order_id=named[-1])
        if not turn.has_unserved:
            requests = [
                each.but(unserved=None, reminded=each.reminded or bool(each.unserved))
                for each in requests
            ]
        still_open = (e for e in requests if e.missing or e.unserved or e.subject in waiting)
        return focus.but(requests=tuple(each for each in still_open if each.intent in self.kinds))

    async def outline(self, scene: Scene) -> Reading:
        turn = scene.turn
        if turn.understanding:
            return Reading(parts=(Part(text=turn.text, understanding=turn.understanding),))
        read = await self.interpreter.understand(turn.text)
        whole = (Part(text=turn.text, understanding=read),)
        if move := self._whole_message(turn.text, read, scene):
            return Reading(moves=(move,), parts=whole, is_complete=True)
        if continued := self._continued(turn.text, read, scene):
            return Reading(parts=(Part(text=turn.text, understanding=continued),))
        says_no = turn.confirming and rules.holds("opens_with_no", turn.text)
        if says_no and not rules.holds("names_another_way", turn.text):
            return Reading(moves=(Withdraw(),), parts=whole, is_complete=True)
        if not self.interpreter.reads(read.language):
            return Reading(moves=(WantPerson(reason="language"),), parts=whole, is_complete=True)
        text, moves = turn.text, list[Move]()
        if turn.confirming and (yes := rules.find("opens_with_yes", text)):
            text, moves = text[yes.end() :], [Answer(accepts=True)]
            read = await self.interpreter.understand(text)
        parts = await self._parts(text, read, scene)
        unclear = next((r for r in scene.focus.requests if r.missing == "question"), None)
        if not parts and unclear and unclear.opening:  # it may complete what was not understood
            text = f"{unclear.opening}\n{text}"
            parts = await self._parts(text, await self.interpreter.understand(text), scene)
        is_a_problem = read.intent == "complaint" and len(text.split()) >= FEWEST_WORDS
        is_asked = is_a_problem or rules.holds("question", text)
        is_asked |= any(is_specific(part.understanding.intent) for part in parts)
        if parts and (is_asked or not moves):
            return Reading(moves=tuple(moves), parts=parts)
        guess = None if moves else self._guess(text, read, scene)
        return Reading(moves=tuple(moves), parts=whole, guess=guess, is_complete=True)

    async def with_fields(self, reading: Reading, scene: Scene) -> Reading:
        """An LLM has given its fields already, and they are only checked."""
        moves: list[Move] = []
        for move in reading.moves:
            if isinstance(move, Start | Give) and move.intent in self.kinds:
                moves.append(await self.kinds[move.intent].checked(move, scene))
            else:
                moves.append(move)
        for part in () if reading.is_complete else reading.parts:
            if moves and await _only_says_why(part, reading.parts[0], scene):
                continue
            read, kind = part.understanding, self.kinds.get(part.understanding.intent)
            is_readable = kind and (scene.customer.email or not kind.needs_email)
            if kind and is_readable and self.kinds.can_serve(kind.name) and read.values is None:
                moves += await self._read(kind, part, scene)
            else:
                moves.append(Start(intent=read.intent, text=part.text, values=read.values or {}))
        if not reading.is_complete:
            moves[1:] = starmap(_after, pairwise(moves))
        if not (reading.by_model or _is_accounted_for(scene.turn)):
            meant = moves or ([reading.guess] if reading.guess else [])
            covered = await Leftovers(scene, self.kinds, self.interpreter).covered(meant)
            moves = moves if covered == meant else covered
        return reading.model_copy(update={"moves": tuple(moves), "is_complete": True})

    async def _read(self, kind: RequestKind, part: Part, scene: Scene) -> list[Move]:
        moves = await kind.read(part, scene)
        is_chosen = scene.turn.understanding or part.understanding.continues
        other = None if is_chosen else await second_opinion(moves, part, scene, self.kinds)
        if not (other or is_chosen) and (request := await self._of_their_goods(moves, part, scene)):
            return await self.kinds[request.understanding.intent].read(request, scene)
        is_a_look_up = kind.is_specific and not kind.action and not (other or is_chosen)
        if is_a_look_up and (more := await self.interpreter.afterthought(part.text)):
            ask = Ask(question=more, earlier=part.text)
            moves += [ask] if await scene.answers.chance(Question(more, part.text)) else []
        return other or moves

    async def _of_their_goods(self, moves: list[Move], part: Part, scene: Scene) -> Part | None:
        """What no article answers may be a request that names the goods in place of the order."""
        text, read = part.text, part.understanding
        match moves:
            case [Ask(earlier=earlier)] if scene.shop and scene.customer.email:
                if await scene.answers.chance(scene.question(text, earlier)):
                    return None
            case _:
                return None
        with suppress(Unavailable):
            if (reworded := as_the_order(text, await scene.orders.all())) != text:
                again = await self.interpreter.understand(reworded)
                kind = self.kinds.get(again.intent)
                is_served = kind and kind.needs_shop and self.kinds.can_serve(again.intent)
                if is_served and again.confidence >= BEYOND_CONTEXT:
                    return Part(text=text, understanding=read_as(read, again.intent))
        return None

    def _whole_message(self, text: str, read: Understanding, scene: Scene) -> Move | None:
        """The one move of a message that only responds to what went before."""
        turn, focus = scene.turn, scene.focus
        is_sure = read.confidence >= CONFIDENT
        is_a_request = is_sure and is_specific(read.intent)
        is_grateful = all(rules.holds("gratitude", sentence) for sentence in sentences(text))
        is_free = not (is_a_request or read.courtesy or focus.requests or turn.aside)
        if is_grateful and is_free and text.strip() and not _is_more_than_thanks(text):
            return Chat(about="thanks")
        if read.priority == "urgent":
            return None
        if read.courtesy == "thanks" and not (turn.aside or turn.offered):
            return None
        if turn.confirming and not turn.aside and calls_it_off(text):
            return Withdraw()
        is_their_own = is_a_request or rules.holds("question", text)
        if turn.aside == "to_another" or (turn.aside and not is_their_own):
            return NotForBot()
        may_only_answer = any(each.missing for each in focus.requests) and len(text.split()) > 3
        wants_person = is_sure and read.intent == "talk_to_human"
        if wants_person and (not may_only_answer or rules.holds("names_staff", text)):
            return WantPerson()
        if turn.offered and rules.holds("accepts_help", text):
            return Answer(accepts=True)
        if turn.offered and any(rules.holds(no, text) for no in ("refuses_help", "takes_it_back")):
            return Answer(accepts=False)
        is_asked = turn.confirming or any(each.missing for each in focus.requests)
        if is_asked and not read.slots.address and rules.holds("takes_it_back", text):
            return Withdraw()
        latest = focus.requests[-1].intent if focus.requests else "cancel_order"
        if latest != "cancel_order" and rules.holds("cancel_that", text):
            return Withdraw()
        is_solved = rules.holds("it_is_solved", text) and not rules.holds("tells_of_a_fault", text)
        if is_solved and not (is_a_request or focus.requests):
            return Chat(about="thanks")
        was_answered = focus.last and not (focus.last.missing or turn.confirming or turn.with_staff)
        is_another = is_a_request and focus.last and read.intent != focus.last.intent
        names_a_deed = is_another and (
            rules.holds("names_a_deed", text) or rules.holds("asks_anew", text)
        )
        if was_answered and not names_a_deed and rules.holds("did_not_help", text):
            return NotHelped()
        is_only_talk = read.intent == "smalltalk" and not (read.courtesy or is_solved)
        is_a_denial = rules.holds("denies", text) and not rules.holds("wants_no_change", text)
        if was_answered and focus.passage and is_only_talk and is_a_denial:
            return NotHelped()
        if not is_a_request and not scene.history and rules.holds("announcement", text):
            return NotForBot()
        return None

    def _continued(self, text: str, read: Understanding, scene: Scene) -> Understanding | None:
        only_asks = rules.holds("asks_how_long", text) and not re.search(r"\d", text)
        for request in reversed(scene.focus.requests):
            kind = self.kinds[request.intent]
            may_go_on = read.priority != "urgent" or not (kind.needs_shop or kind.needs_email)
            may_go_on &= bool(request.missing or (request.subject and not only_asks))
            if may_go_on and (continued := kind.continued(request, text, read, scene)):
                return continued
        return None

    async def _parts(self, text: str, whole: Understanding, scene: Scene) -> tuple[Part, ...]:
        """The requests in a message, in order. There is nearly always just one."""
        pieces = [] if whole.courtesy else await self.interpreter.split(text)
        parts: list[Part] = []
        for piece in pieces if len(pieces) > 1 else ():
            read = await self._in_context(piece, await self.interpreter.understand(piece), scene)
            if read.confidence < CONFIDENT and rules.holds("asks_a_favour", piece):
                read = read_as(read, "complaint")  # for an article, a near miss or staff
            if read.confidence >= CONFIDENT and read.intent != "smalltalk":
                shared = whole.model_dump(
                    include=_OF_THE_WHOLE | ({"priority"} if not parts else set())
                )
                parts.append(Part(text=piece, understanding=read.model_copy(update=shared)))
        if len(parts) > 1:
            return tuple(parts)
        read = await self._in_context(text, whole, scene)
        if read.confidence < CONFIDENT:
            read = await self._in_one_sentence(text, read)
        elif await self._is_a_change_by_chance(text, read):
            plainest = await self._in_one_sentence(text, read)
            read = plainest if plainest.confidence >= BEYOND_CONTEXT else read
        return (Part(text=text, understanding=read),) if read.confidence >= CONFIDENT else ()

    async def _in_context(self, text: str, read: Understanding, scene: Scene) -> Understanding:
        orders, last = [], self.kinds.get(scene.focus.last.intent) if scene.focus.last else None
        if last and last.needs_shop and rules.holds("and_what_about", text):
            with suppress(Unavailable):  # reading its fields will meet the fault again
                orders = await scene.orders.all()
        return in_context(text, read, scene, self.kinds, orders)

    async def _is_a_change_by_chance(self, text: str, read: Understanding) -> bool:
        """The whole only just reads as a change, and none of its sentences asks for that."""
        is_the_shops = read.intent in built_in() and is_a_change(read.intent)
        is_faint = is_the_shops and read.confidence < BEYOND_CONTEXT
        if not is_faint or rules.holds("names_a_deed", text):
            return False
        readings = [await self.interpreter.understand(s) for s in sentences(text)[-MOST_SENTENCES:]]
        return all(each.intent != read.intent or each.confidence < CONFIDENT for each in readings)

    async def _in_one_sentence(self, text: str, whole: Understanding) -> Understanding:
        """A request that is lost in a long message is often plain in one sentence of it.

        Only the intent is taken from that sentence. The slots stay as the customer wrote them.
        """
        latest = sentences(text)[-MOST_SENTENCES:]
        readings = [await self.interpreter.understand(each) for each in latest if len(latest) > 1]
        requests = [r for r in readings if is_specific(r.intent) and r.confidence >= CONFIDENT]
        best = max(requests, key=lambda read: read.confidence, default=whole)
        return whole.model_copy(update={"intent": best.intent, "confidence": best.confidence})

    def _guess(self, text: str, read: Understanding, scene: Scene) -> Move | None:
        """An article or a colleague may well understand what the classifier did not."""
        if rules.holds("question", text) and re.search(r"[^\W\d_]", text):
            return as_question(text, scene)
        if read.sentiment == "positive" and rules.holds("only_praise", text):
            return Chat(about="thanks")
        if scene.turn.with_staff:
            return Start(intent="complaint", text=text, values={"needs": "adding"})
        if len(re.findall(r"[a-z]+|[^\W\d_]", text.lower())) >= FEWEST_WORDS:
            return Start(intent="complaint", text=text, values={"needs": "article"})
        return None


async def _only_says_why(part: Part, first: Part, scene: Scene) -> bool:
    """After "where is it?", "I need the lamp by Friday" asks nothing, if it is their lamp."""
    intents = first.understanding.intent, part.understanding.intent
    if intents != ("order_status", "question") or not rules.holds("needs_it_by", part.text):
        return False
    if rules.holds("names_other_goods_or_papers", part.text) or not scene.customer.email:
        return False
    return bool(by_items(part.text, await scene.orders.all()))


def _is_accounted_for(turn: Turn) -> bool:
    """Staff or an LLM have read all of it already. One that waited out an outage has not been."""
    read = turn.understanding
    return read is not None and (turn.from_staff or turn.with_staff or read.values is not None)


def _after(before: Move, move: Move) -> Move:
    """A message's second question may be about its first."""
    if isinstance(before, Ask) and isinstance(move, Ask):
        return move.model_copy(update={"earlier": before.question})
    return move


def _is_more_than_thanks(text: str) -> bool:
    """A second clause, as in "thanks for that, my badge has expired", may be a new matter."""
    return names_an_incident(text) or any(rules.holds(r, text) for r in ("goes_on", "unhappy"))
