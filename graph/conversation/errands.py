"""Drafts about orders: find the one that is meant, ask for what is missing, report or propose."""

import re
from dataclasses import dataclass
from datetime import timedelta
from decimal import ROUND_DOWN

from baton.clock import Clock
from baton.errors import NotFound
from baton.people import Person
from baton.wording import Wording, clip
from graph.conversation.dialogue import named_items
from graph.conversation.reports import refund_report, status_report
from graph.conversation.values import Choice, Draft, Errand, Focus, Proposed
from tools.ledger import Ledger
from tools.orders.access import Orders, ledger_target
from tools.orders.balance import Balance, balance
from tools.orders.order import Order
from tools.orders.words import describe, summarise

MOST_CHOICES = 5
MOST_ADDRESS = 300
JUST_DELIVERED = timedelta(days=7)
KINDS = {"refund_request": "refund", "cancel_order": "cancel", "change_address": "change_address"}
_ANOTHER = re.compile(r"\b(other|another|different) (order|one|parcel|package)|\borders\b", re.I)
_PARTIAL = re.compile(r"\b(partial|partially|partly|part of|some of|a portion|a bit)\b", re.I)


@dataclass(frozen=True)
class Errands:
    orders: Orders
    ledger: Ledger
    clock: Clock
    say: Wording

    async def run(
        self, errand: Errand, text: str, customer: Person, focus: Focus
    ) -> tuple[Draft, Focus]:
        named = errand.slots.order_ids[:MOST_CHOICES]
        if named:
            found = [order for id in named if (order := await self._find(customer, id))]
        else:
            found = await self._meant(errand, text, customer, focus)

        if len(found) == 1:
            draft, left_to_do = await self._about(found[0], errand, text)
            # A question in between leaves the earlier request open to correction.
            kept = focus.errand if focus.errand and not focus.errand.missing else None
            return self._backed(draft, found), Focus(
                order_id=found[0].id, errand=left_to_do or kept
            )
        if found and named and errand.intent == "order_status":
            reports = "\n".join(status_report(order, self.clock, self.say) for order in found)
            return self._backed(Draft(text=reports), found), Focus()
        choices = tuple(self._choice(order) for order in found[:MOST_CHOICES])
        waiting = errand.model_copy(update={"missing": "order", "choices": choices})
        if found:
            draft = self._backed(self._which(errand, choices, len(found)), found, settled=False)
        elif named:
            draft = self._not_found(named[0])
        else:
            nothing = "no_refunds" if errand.intent == "refund_status" else "no_orders_found"
            note = self.say(f"tried.{nothing}")
            return Draft(text=self.say(f"reply.{nothing}"), offers_person=True, note=note), Focus()
        return draft, Focus(errand=waiting)

    async def _find(self, customer: Person, order_id: str) -> Order | None:
        try:
            return await self.orders.one(customer, order_id)
        except NotFound:
            return None

    async def _meant(
        self, errand: Errand, text: str, customer: Person, focus: Focus
    ) -> list[Order]:
        """With no number given: by its items, else the one in hand, else those that fit."""
        orders = await self.orders.all(customer)
        without_address = text.replace(errand.slots.address or "", "")
        by_items = {c.order_id for c in named_items(without_address, map(self._choice, orders))}
        in_hand = focus.order_id
        if by_items and in_hand not in by_items:
            orders = [order for order in orders if order.id in by_items]
        elif _ANOTHER.search(text):
            orders = [order for order in orders if order.id != in_hand] or orders
        elif in_hand:
            listed = next((order for order in orders if order.id == in_hand), None)
            if order := listed or await self._find(customer, in_hand):
                return [order]
        fitting = [order for order in orders if await self._fits(order, errand)]
        return fitting if fitting or errand.intent == "refund_status" else orders

    async def _fits(self, order: Order, errand: Errand) -> bool:
        match errand.intent:
            case "order_status" if order.status == "delivered":
                return self.clock.now() - (order.delivered_at or order.placed_at) < JUST_DELIVERED
            case "order_status":
                return order.status != "cancelled"
            case "refund_request":
                left = order.total - order.refunded
                return order.status != "cancelled" and 0 < left >= (errand.slots.amount or 0)
            case "refund_status":
                return bool(order.refunds or (await self._balance(order)).taken)
            case _:
                return order.status == "pending"

    async def _about(self, order: Order, errand: Errand, text: str) -> tuple[Draft, Errand | None]:
        if errand.intent == "order_status":
            return Draft(text=status_report(order, self.clock, self.say)), None
        if errand.intent == "refund_status":
            return refund_report(order, await self._balance(order), self.say), None

        slots = errand.slots.model_copy(update={"order_ids": (order.id,)})
        errand = Errand(intent=errand.intent, slots=slots)
        params: dict[str, object] = {"order_id": order.id, "currency": order.currency}
        if errand.intent == "change_address":
            # An order that has left is denied at once, without asking for an address first.
            if order.status == "pending" and not 0 < len(slots.address or "") <= MOST_ADDRESS:
                return self._ask("address", "address", order, errand)
            params = {"order_id": order.id, "address": slots.address or ""}
        elif errand.intent == "refund_request":
            amount = slots.amount
            if amount is None and slots.half:
                unit = order.money(order.total).smallest_unit
                amount = (order.total / 2).quantize(unit, ROUND_DOWN)
            if slots.currency not in (None, order.currency):
                return self._ask("amount", "currency", order, errand)
            if amount is not None and not order.money(amount).payable:
                return self._ask("amount", "valid_amount", order, errand)
            if amount is None and not slots.whole and _PARTIAL.search(text):
                return self._ask("amount", "amount", order, errand)
            params["amount"] = None if amount is None else order.money(amount).digits
        proposal = Proposed(
            kind=KINDS[errand.intent], params=params, subject=order.id, additional=slots.additional
        )
        return Draft(proposal=proposal), errand

    def _ask(
        self, missing: str, question: str, order: Order, errand: Errand
    ) -> tuple[Draft, Errand]:
        total = order.money(order.total)
        text = self.say(f"ask.{question}", order=order.id, total=total, currency=order.currency)
        slots = errand.slots.model_copy(update={"currency": None})
        draft = Draft(text=text, asks=True, note=self.say(f"tried.asked_{missing}"))
        return draft, errand.model_copy(update={"missing": missing, "slots": slots})

    def _which(self, errand: Errand, choices: tuple[Choice, ...], total: int) -> Draft:
        question = self.say(f"ask.which_{errand.intent}")
        lines = [self.say("ask.choice", order=c.order_id, items=c.items) for c in choices]
        more = [self.say("ask.more_orders")] if total > len(choices) else []
        text = "\n".join([question, *lines, *more])
        return Draft(text=text, choices=choices, asks=True, note=self.say("tried.asked_order"))

    def _not_found(self, typed: str) -> Draft:
        order_id = clip(typed, 40)
        return Draft(
            text=self.say("reply.order_not_found", order=order_id),
            offers_person=True,
            asks=True,
            note=self.say("tried.order_not_found", order=order_id),
            evidence=(order_id,),
        )

    def _backed(self, draft: Draft, orders: list[Order], *, settled: bool = True) -> Draft:
        """Attach the facts that the draft may quote, and what staff should know of it."""
        evidence = [
            self.say.show(fact)
            for order in orders
            for fact in (
                *(order.id, order.contents, order.tracking, order.money(order.total)),
                *(order.placed_at, order.delivered_at, order.eta),
            )
        ]
        looked_up = self.say("tried.looked_up", orders=self.say.listed(o.id for o in orders))
        return draft.model_copy(
            update={
                "evidence": (*draft.evidence, *evidence),
                "note": draft.note or ("" if draft.proposal else looked_up),
                "order": summarise(orders[-1], self.say) if settled else None,
            }
        )

    def _choice(self, order: Order) -> Choice:
        return Choice(order_id=order.id, items=describe(order, self.say))

    async def _balance(self, order: Order) -> Balance:
        entries = await self.ledger.entries(ledger_target(order.id))
        return balance(order, tuple(entry.claim for entry in entries))
