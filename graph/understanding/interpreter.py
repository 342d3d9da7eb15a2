"""Puts the classifier, the cues, the slots and the triage together."""

import hashlib
import re
import tomllib
from importlib.resources import files
from typing import Self

from pydantic import BaseModel, ConfigDict, TypeAdapter

from baton.vocabulary import Category, Intent, Priority, Sentiment
from graph.understanding import cues, triage
from graph.understanding.classifier import Classifier
from graph.understanding.replies import Courtesy, is_withdrawal, read_courtesy, says_thanks
from graph.understanding.slots import Slots, read_slots
from tools.embeddings import Embedder

# Lenient, because nothing is changed before the customer has confirmed it.
CONFIDENT = 0.45
_BY_RULE = 0.95


class Understanding(BaseModel):
    model_config = ConfigDict(frozen=True)

    intent: Intent
    confidence: float
    slots: Slots = Slots()
    priority: Priority = "normal"
    sentiment: Sentiment = "neutral"
    category: Category = "other"
    courtesy: Courtesy | None = None
    continues: bool = False  # it only completes or corrects the request before it


class Interpreter:
    def __init__(self, classifier: Classifier, version: str) -> None:
        self.classifier = classifier
        self.version = version

    @classmethod
    def load(cls, embedder: Embedder) -> Self:
        """Fit the classifier to the example phrasings. Blocks."""
        source = files(__package__).joinpath("examples.toml").read_text(encoding="utf-8")
        blocks = TypeAdapter(dict[Intent, str]).validate_python(tomllib.loads(source))
        examples = {
            intent: [line for line in block.splitlines() if line]
            for intent, block in blocks.items()
        }
        digest = hashlib.sha256(source.encode()).hexdigest()[:8]
        return cls(Classifier(examples, embedder), f"{embedder.name}+{digest}")

    async def understand(self, text: str) -> Understanding:
        slots = read_slots(text)
        courtesy = read_courtesy(text)
        intent: Intent
        intent, confidence = (
            ("smalltalk", _BY_RULE) if courtesy else await self._intent(text, slots)
        )
        if intent == "smalltalk" and not courtesy and says_thanks(text):
            courtesy = "thanks"
        sentiment = triage.read_sentiment(text, intent)
        return Understanding(
            intent=intent,
            confidence=confidence,
            slots=slots,
            priority=triage.read_priority(text, intent, sentiment),
            sentiment=sentiment,
            category=triage.read_category(text, intent),
            courtesy=courtesy,
        )

    async def _intent(self, text: str, slots: Slots) -> tuple[Intent, float]:
        if cues.wants_person(text):
            return "talk_to_human", _BY_RULE
        ruled_out, rest = cues.drop_refusals(text)
        has_words = re.search(r"[^\W\d_]{2}", rest)
        if is_withdrawal(text) or (ruled_out and not has_words):
            return "smalltalk", _BY_RULE  # It asks for nothing.
        if not has_words:
            return ("ticket_status", _BY_RULE) if slots.ticket_id else ("out_of_scope", 0.0)
        if cues.asks_about_policy(rest) and not slots.order_ids:
            return "question", _BY_RULE

        odds = await self.classifier.probabilities(rest)
        if cues.asks_if_human(text):
            odds["smalltalk"] += odds.pop("talk_to_human")
        if cues.asks_after_a_refund(rest):
            odds["refund_status"] += odds["refund_request"]
            ruled_out.add("refund_request")
        if slots.ticket_id and not slots.order_ids:
            odds["ticket_status"] += odds.pop("order_status")
        intent = max(odds.keys() - ruled_out, key=odds.__getitem__)
        return intent, min(odds[intent], 1.0)
