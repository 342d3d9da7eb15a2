"""Sentiment, priority and category, from the packs' words for them."""

import re

from baton.vocabulary import Category, Priority, Sentiment
from graph.understanding import rules
from graph.understanding.cues import found_unless_after
from graph.understanding.text import sentences

_INCIDENTS = ("danger", "security_incident", "lost_device", "outage", "data_loss")
_CATEGORIES: dict[str, Category] = {
    "about_an_account": "account",
    "about_billing": "billing",
    "about_technology": "technical",
}


def read_sentiment(text: str, intent: str) -> Sentiment:
    harsh, swears = len(_affirmed("harsh_word", text)), rules.holds("swearing", text)
    letters = re.findall(r"[A-Za-z]", text)
    shouts = len(letters) > 12 and sum(map(str.isupper, letters)) > 0.7 * len(letters)
    # One harsh word is a complaint. Shouted, sworn or piled up, it is anger.
    heat = harsh + swears + ("!!" in text) + 2 * (shouts or rules.holds("obscenity", text))
    if _affirmed("fury", text) or (harsh and heat >= 3):
        return "angry"
    if harsh or swears or intent == "complaint" or _affirmed("unhappy", text):
        return "negative"
    return "positive" if _affirmed("pleased", text) else "neutral"


def reports(text: str) -> list[str]:
    """Its sentences that could report an incident, unlike "what if my laptop is stolen?"."""
    return [each for each in sentences(text) if not rules.holds("supposes_an_incident", each)]


def names_an_incident(text: str) -> bool:
    return any(_affirmed(rule, sentence) for sentence in reports(text) for rule in _INCIDENTS)


def read_priority(text: str, intent: str, sentiment: Sentiment, *, is_incident: bool) -> Priority:
    if is_incident or _affirmed("threat", text):
        return "urgent"
    if sentiment == "angry" or _affirmed("pressing", text):
        return "high"
    return "low" if intent in ("smalltalk", "out_of_scope") else "normal"


def read_category(text: str, intent: str) -> Category:
    if intent in ("refund_request", "refund_status"):
        return "billing"
    if intent in ("order_status", "change_address"):  # "I paid last week" is only the story.
        return "other"
    return next((name for rule, name in _CATEGORIES.items() if rules.holds(rule, text)), "other")


def _affirmed(rule: str, text: str) -> set[str]:
    return {found[0] for found in found_unless_after(rule, "before_a_denial", text)}
