"""What the shop's requests share: finding the order that is meant, and asking if it is unclear."""

import re
from abc import abstractmethod
from itertools import pairwise

from baton.orders import Order
from baton.wording import clip
from graph.dialogue.moves import Move, WantPerson
from graph.dialogue.scene import Scene, Served
from graph.dialogue.values import Choice, Draft, OpenRequest, Part, Personal, Proposed
from graph.requests.kind import RequestKind, read_as
from graph.requests.registry import is_specific
from graph.requests.shop import references
from graph.requests.shop.amounts import lines_of
from graph.requests.shop.reports import backed
from graph.understanding import CONFIDENT, Slots, Understanding, rules
from tools.orders.words import describe, itemise
from tools.plugins.fields import Parameter

MOST_CHOICES = 5
ORDER = Parameter(
    "order", "Order", "The order's id. Leave it out if several could be meant", "order"
)
Changes = dict[str, object]  # to a request's slots


class OrderRequest(RequestKind):
    """Its values may hold `among`: the ids, with commas, of the orders that could be meant."""

    needs_shop = needs_email = True
    fields: tuple[Parameter, ...] = (ORDER,)

    # Serving

    async def serve(self, request: OpenRequest, scene: Scene) -> Served:
        say, named = scene.say, request.values.get("order")
        ids = (named or request.values.get("among", "")).split(",")
        found = [order for id in ids if id and (order := await scene.orders.find(id.strip()))]
        if not found and named:
            draft = Draft(
                text=say("reply.order_not_found", order=(typed := clip(ids[0], 40))),
                offers_person=True,
                asks=True,
                note=say("tried.order_not_found", order=typed),
                evidence=(typed,),
            )
            return Served(draft, request.but(missing="order", choices=(), unserved="unfinished"))
        found = found or await self.candidates(await scene.orders.all(), request.slots, scene)
        if not found:
            return self.with_no_orders(request, scene)
        if len(found) > 1:
            return self.with_several(found, request, scene)
        [order] = found
        request = request.but(values=request.values | {"order": order.id}, lines=lines_of(order))
        served = await self.with_order(order, request, scene)
        return Served(backed(served.draft, found, say), served.request)

    @abstractmethod
    async def with_order(self, order: Order, request: OpenRequest, scene: Scene) -> Served: ...

    async def fits(self, order: Order, slots: Slots, scene: Scene) -> bool:
        """Whether a request that names no order could well mean this one."""
        return order.status == "pending"

    async def candidates(self, orders: list[Order], slots: Slots, scene: Scene) -> list[Order]:
        return [order for order in orders if await self.fits(order, slots, scene)] or orders

    def with_no_orders(self, request: OpenRequest, scene: Scene) -> Served:
        return scene.give_up(request, "unfinished", "no_orders_found")

    def with_several(self, orders: list[Order], request: OpenRequest, scene: Scene) -> Served:
        say = scene.say
        choices = tuple(
            Choice(order_id=o.id, items=describe(o, say)) for o in orders[:MOST_CHOICES]
        )
        is_again = request.missing == "order" and request.choices == choices
        question = say("ask.again_order" if is_again else f"ask.which_{self.name}")
        lines = [say("ask.choice", order=c.order_id, items=c.items) for c in choices]
        more = [say("ask.more_orders")] if len(orders) > len(choices) else []
        text = "\n".join([question, *lines, *more])
        draft = Draft(
            text=text,
            personal=(Personal(text=text, in_public=question),),
            choices=choices,
            asks=True,
            miss=is_again,
            note=say("tried.asked_order"),
        )
        waiting = request.but(missing="order", choices=choices)
        return Served(backed(draft, orders, say, settled=False), waiting)

    def ask(self, field: str, key: str, order: Order, request: OpenRequest, scene: Scene) -> Served:
        say, items = scene.say, itemise(order, scene.say)
        total = order.money(order.total)
        text = say(f"ask.{key}", order=order.id, total=total, currency=order.currency, items=items)
        draft = Draft(text=text, asks=True, note=say(f"tried.asked_{field}"), evidence=(items,))
        return Served(draft, request.but(missing=field))

    def propose(self, order: Order, request: OpenRequest, **params: object) -> Served:
        proposal = Proposed(
            kind=str(self.action),
            params={"order_id": order.id} | params,
            subject=order.id,
            additional=request.values.get("additional") == "yes",
        )
        return Served(Draft(proposal=proposal), request.but(missing=None, subject=order.id))

    # The local reader's part

    async def read(self, part: Part, scene: Scene) -> list[Move]:
        read, earlier = part.understanding, self.earlier(part, scene)
        named = (await references.numbered(read.slots, scene))[:MOST_CHOICES]
        if len(named) > 1 and self.action and _is_for_each(named, part):
            alone = (_for_order(part, id) for id in named)
            return [move for each in alone for move in await self.read(each, scene)]
        if named:
            found = [order for id in named if (order := await scene.orders.find(id))]
        else:
            found = await self._meant(part, earlier, scene)
        is_anothers = rules.holds("anothers_order", part.text) and not read.slots.address
        if self.action and is_anothers and not (named and found):
            return [WantPerson(reason="not_offered")]  # their own orders are not what they mean
        said = self.words_so_far(part, earlier, scene)
        if len(found) != 1:
            ids = ",".join(order.id for order in found)
            is_named = bool(named) and (not found or not self.action)
            values = {"order": ",".join(named) if is_named else "", "among": ids}
            return [self.move(part, values, slots=read.slots, said=said)]
        return [await self.read_with_order(found[0], _for_order(part, found[0].id), said, scene)]

    async def read_with_order(self, order: Order, part: Part, said: str, scene: Scene) -> Move:
        slots = part.understanding.slots
        values = {"order": order.id} | self.read_fields(
            order, slots, said, self.earlier(part, scene), scene
        )
        return self.move(part, values, slots=slots, said=said, lines=lines_of(order))

    def read_fields(
        self, order: Order, slots: Slots, said: str, earlier: OpenRequest | None, scene: Scene
    ) -> dict[str, str]:
        return {}

    def words_so_far(self, part: Part, earlier: OpenRequest | None, scene: Scene) -> str:
        return (earlier.said or earlier.opening) if earlier else part.text

    def continued(
        self, request: OpenRequest, text: str, read: Understanding, scene: Scene
    ) -> Understanding | None:
        is_sure = read.confidence >= CONFIDENT and not references.is_only_a_reference(text)
        changes = self.changes(request, text, read.intent if is_sure else None, read.slots)
        if changes is None:
            return None
        slots = request.slots.model_copy(update={"numbers": ()} | changes)
        return read_as(read, self.name, slots=slots, continues=True)

    def changes(
        self, request: OpenRequest, text: str, intent: str | None, slots: Slots
    ) -> Changes | None:
        """What a message adds to the request, or None if it is about something else.

        `intent` is what the message would surely be taken for by itself.
        """
        if request.missing == "order":
            return self._answer_to_which(request, text, intent, slots)
        is_restated = intent == self.name
        if self.has_moved_on(text, intent) or (is_restated and slots.order_ids):
            return None
        if intent is None or is_restated or rules.holds("correction", text):
            return other_order(text, slots) or None
        return None

    def has_moved_on(self, text: str, intent: str | None) -> bool:
        if intent == "question":
            return rules.holds("question", text)
        return intent is not None and is_specific(intent) and intent != self.name

    def _answer_to_which(
        self, request: OpenRequest, text: str, intent: str | None, slots: Slots
    ) -> Changes | None:
        choices = request.choices
        tokens = re.findall(r"[\w-]+", text.lower())
        listed = tuple(c.order_id for c in choices if c.order_id.lower() in tokens)
        is_picked = listed or references.describes_an_order(text)
        is_picked = is_picked or any(references.names_one_of(text, c.items) for c in choices)
        is_short = len(tokens) <= 4 and intent != "talk_to_human"
        # An order's number with an item can look like any request.
        asks_anew = rules.holds("names_a_deed", text) or not (is_picked or is_short)
        if self.has_moved_on(text, intent) and asks_anew:
            return None
        if named := slots.order_ids or listed[:1]:
            return {"order_ids": named}
        # Beside the name of an item, a small number counts it.
        place = references.place_in_list(text, Slots() if is_picked else slots)
        if place is not None and place < len(choices):
            return {"order_ids": (choices[place].order_id,)}
        is_vague = is_short or (intent in (None, self.name) and not rules.holds("question", text))
        if is_picked or (is_vague and not slots.numbers):
            return None if intent == "smalltalk" and not is_picked else {"order_ids": ()}
        return {"order_ids": slots.numbers[:1]} if slots.numbers else None

    async def _meant(self, part: Part, earlier: OpenRequest | None, scene: Scene) -> list[Order]:
        """With no number given: by its description or items, else the one in hand, else any."""
        slots, in_hand = part.understanding.slots, scene.focus.order_id
        text = part.text.replace(slots.address or "\0", "")
        orders = await scene.orders.all()
        offered = {choice.order_id for choice in earlier.choices} if earlier else set()
        listed = [order for order in orders if order.id in offered]
        by_items = references.by_items(text, orders)
        fitting = await self.candidates(by_items or orders, slots, scene)
        for among in (listed, fitting, orders):
            if found := references.described(text, among, scene.today):
                return found
        if by_items:
            return [order for order in by_items if order.id == in_hand] or fitting
        if listed or references.describes_an_order(text):
            return listed if len(listed) > 1 else orders
        if rules.holds("another_order", text):
            others = [order for order in orders if order.id != in_hand]
            return await self.candidates(others or orders, slots, scene)
        if in_hand and (order := await scene.orders.find(in_hand)):
            return [order]
        return fitting


def other_order(text: str, slots: Slots) -> Changes:
    """As in "sorry, 70013", "70013, not 1003" and "no, the older one"."""
    long = (number for number in slots.numbers if number.isdecimal() and len(number) >= 4)
    refused = rules.find("refused_number", text)
    meant = tuple(id for id in (*slots.order_ids, *long) if not refused or id.lower() != refused[1])
    is_described = references.describes_an_order(text) or rules.holds("another_order", text)
    return {"order_ids": meant} if meant or is_described else {}


def _is_for_each(named: tuple[str, ...], part: Part) -> bool:
    """As in "cancel 1003 and 1005". One amount for two orders is a question to ask instead."""
    text = part.text.upper()
    places = sorted((text.find(id.upper()), len(id)) for id in named)
    gaps = (text[start + length : end] for (start, length), (end, _) in pairwise(places))
    is_a_list = places[0][0] >= 0 and all(rules.holds("joins_numbers", gap) for gap in gaps)
    return is_a_list and part.understanding.slots.amount is None


def _for_order(part: Part, order_id: str) -> Part:
    slots = part.understanding.slots.model_copy(update={"order_ids": (order_id,)})
    return Part(
        text=part.text, understanding=part.understanding.model_copy(update={"slots": slots})
    )
