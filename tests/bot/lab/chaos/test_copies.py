"""A second copy on Teams is excused by the fault that explains it, and by nothing else."""

import pytest

from bot.lab.chaos.platforms.copies import Copies, SentPost
from bot.lab.chaos.records import Downtime


def is_a_copy(*, answered=10.1, downtimes=(), between=(), text="Done"):
    copies = Copies(downtimes)
    copies.note("thread", SentPost("first", "Done", "worker-1", 10, answered))
    for words in between:
        copies.note("thread", SentPost(words, words, "worker-2", 15, 15.1))
    copies.note("thread", SentPost("last", text, "worker-2", 20, 20.1))
    return copies.first_of("last") == "first"


@pytest.mark.parametrize(
    "story",
    [
        {"answered": None},
        {"downtimes": [Downtime("worker-1", 10, 10.3)]},
        {"downtimes": [Downtime("worker-1", 3, 8.5)]},
        {"downtimes": [Downtime("redis", 10.2, 12)]},
    ],
    ids=[
        "its answer was lost",
        "its worker was killed",
        "a pause had cost its lease",
        "Redis was killed",
    ],
)
def test_a_post_in_doubt_may_come_again(story):
    assert is_a_copy(**story)


@pytest.mark.parametrize(
    "story",
    [
        {},
        {"downtimes": [Downtime("worker-2", 10, 10.3), Downtime("web", 10, 10.3)]},
        {"downtimes": [Downtime("worker-1", 3, 6), Downtime("worker-1", 12, 15)]},
        {"answered": None, "text": "Something else"},
        {"answered": None, "between": ["Something else"]},
        {"answered": None, "between": ["Done"]},
    ],
    ids=[
        "no fault",
        "other processes were struck",
        "its worker was struck at other times",
        "other words",
        "Baton had moved on",
        "one lost answer and three copies",
    ],
)
def test_any_other_repeat_is_a_post_of_its_own(story):
    assert not is_a_copy(**story)


@pytest.mark.parametrize("is_late", [True, False])
def test_a_post_that_lands_late_excuses_the_one_copy_that_overtook_it(is_late):
    copies = Copies(())
    copies.note("thread", SentPost("copy", "Done", "worker-1", 18, 18.1))
    copies.note("thread", SentPost("original", "Done", "worker-1", 18.5, None, is_late))
    copies.note("thread", SentPost("third", "Done", "worker-1", 20, 20.1))

    assert (copies.first_of("original") == "copy") is is_late
    assert copies.first_of("third") != "copy"
