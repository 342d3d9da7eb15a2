"""The closed sets of words that every layer shares."""

from typing import Literal

Intent = Literal[
    "order_status",
    "cancel_order",
    "change_address",
    "refund_request",
    "refund_status",
    "ticket_status",
    "talk_to_human",
    "complaint",
    "question",
    "smalltalk",
    "out_of_scope",
]
Priority = Literal["low", "normal", "high", "urgent"]
Category = Literal["billing", "technical", "account", "other"]
Sentiment = Literal["positive", "neutral", "negative", "angry"]
