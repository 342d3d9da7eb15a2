from datetime import timedelta

import pytest

from baton.errors import Unavailable
from bot.platforms.alerting import TRIES, MentionLookups


def test_a_message_that_is_already_late_still_gets_several_tries_at_its_mention():
    lookups = MentionLookups()

    def fail():
        with lookups.finding("lee@example.com", timedelta(hours=1)):
            raise Unavailable("503")

    for _ in range(TRIES - 1):
        with pytest.raises(Unavailable):
            fail()
    fail()

    with lookups.finding("lee@example.com", timedelta(hours=1)):
        pass
    with pytest.raises(Unavailable):
        fail()


def test_a_rate_limit_on_a_look_up_is_not_passed_on_as_the_channels():
    with pytest.raises(Unavailable) as raised, MentionLookups().finding("lee", timedelta()):
        raise Unavailable("429", retry_after=30)

    assert raised.value.retry_after is None
