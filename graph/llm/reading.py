"""The intent agent's use of an LLM. It sees only the conversation, never an article or an order."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from langchain_core.messages import HumanMessage, SystemMessage
from pydantic import BaseModel, Field

from baton.errors import Unavailable
from baton.vocabulary import Category, Intent, Priority, Sentiment
from graph.conversation.dialogue import REQUESTS
from graph.conversation.values import Said
from graph.llm import prompts
from graph.llm.model import Meter, Model, Nonsense, as_script
from graph.understanding import Slots, Understanding, read_address

PLAIN = 0.9


class Reading(BaseModel):
    """What the customer's last message asks for."""

    intent: Intent
    confidence: float = Field(description="From 0 to 1")
    order_id: str | None = None
    amount: str | None = Field(None, description="The sum to refund, in digits")
    address: str | None = Field(None, description="The new delivery address")
    sentiment: Sentiment = "neutral"
    priority: Priority = "normal"
    category: Category = "other"


@dataclass(frozen=True)
class Reader:
    model: Model

    async def refine(
        self, local: Understanding, text: str, history: list[Said], meter: Meter
    ) -> Understanding:
        """The model's reading, with nothing in its slots that the customer did not write."""
        script = as_script([*history, Said(role="customer", text=text)])
        prompt = [SystemMessage(prompts.READ), HumanMessage(script)]

        async def ask() -> Reading:
            structured = self.model.chat.with_structured_output(Reading, include_raw=True)
            answer: Any = await structured.ainvoke(prompt)
            meter.count(self.model.name, prompt, answer["raw"])
            reading = answer["parsed"]
            if not isinstance(reading, Reading) or not 0 <= reading.confidence <= 1:
                raise Nonsense("did not fill in the form")
            return reading

        try:
            reading = await self.model.call(ask, meter)
        except Unavailable:
            return local
        # A plain request stands, since a weak model is as sure of a wrong reading as of a right.
        reader = local if local.intent in REQUESTS and local.confidence >= PLAIN else reading
        return local.model_copy(
            update={
                "intent": reader.intent,
                "confidence": reader.confidence,
                "slots": _filled(local.slots, reading, text),
                "category": reading.category,
                # A model may add a reason to fetch a person, but never take one away.
                "sentiment": "angry" if local.sentiment == "angry" else reading.sentiment,
                "priority": "urgent" if local.priority == "urgent" else reading.priority,
            }
        )

    async def rephrase(self, text: str, history: list[Said], meter: Meter) -> str | None:
        script = as_script([*history, Said(role="customer", text=text)])
        return await self.model.write(prompts.REPHRASE, script, meter)


def _filled(slots: Slots, reading: Reading, text: str) -> Slots:
    """What the rules found stands. The model may only fill a gap, from the message itself."""
    found: dict[str, object] = {}
    order_id = (reading.order_id or "").strip("# ").upper()
    tokens = re.findall(r"[A-Z0-9-]+", text.upper())
    if not slots.order_ids and order_id in tokens and re.search(r"\d", order_id):
        found["order_ids"] = (order_id,)
    amount = (reading.amount or "").strip("$€£¥ ")
    unsaid = slots.amount is None and not slots.whole and not slots.half
    # Not a quantity, a percentage or a price that the rules have passed over.
    as_a_sum = rf"(?<![\d.$€£¥]){re.escape(amount)}(?= (?:off|back|bucks|quid)\b|[?.!]*$)"
    is_number = re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", amount) and amount != order_id
    if unsaid and is_number and amount not in slots.order_ids and re.search(as_a_sum, text):
        found["amount"] = Decimal(amount)
    address = " ".join((reading.address or "").split())
    if (
        not slots.address
        and read_address(address)
        and address.lower() in " ".join(text.lower().split())
    ):
        found["address"] = address
    return slots.model_copy(update=found)
