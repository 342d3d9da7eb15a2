"""A call to the API that is sent again after an upgrade is still the same call."""

import pytest

from bot.platforms.api.idempotency import IdempotentRequest
from bot.platforms.api.schemas import Decision, NewMessage, NewRating, NewTicket


# Each id is the one that the first release gave this body.
@pytest.mark.parametrize(
    ("schema", "body", "event_id"),
    [
        (
            NewTicket,
            {"email": "ana@example.com", "text": "hello"},
            "api:499eb09e9b552b1acbec79849f2251e9:c3a4ab7d",
        ),
        (NewMessage, {"text": "hello"}, "api:499eb09e9b552b1acbec79849f2251e9:cbbbdcd2"),
        (NewRating, {"score": "good"}, "api:499eb09e9b552b1acbec79849f2251e9:a3843945"),
        (
            Decision,
            {"id": "a-1", "action": "approve", "by": "Sam"},
            "api:499eb09e9b552b1acbec79849f2251e9:f5b0130e",
        ),
        (
            Decision,
            {"id": "a-1", "action": "edit", "by": "Sam", "amount": 30},
            "api:499eb09e9b552b1acbec79849f2251e9:9337bb87",
        ),
    ],
)
def test_a_body_has_the_digest_that_the_first_release_stored(schema, body, event_id):
    assert IdempotentRequest.of("/path", "key", schema(**body)).event_id == event_id


def test_a_field_added_since_still_tells_two_bodies_apart():
    merges = [Decision(id="h-1", action="merge", by="Sam", into=to) for to in ("T-1001", "T-1002")]

    assert len({IdempotentRequest.of("/path", "key", merge).body for merge in merges}) == 2
