"""A file reaches the other side whole, or staff are told that it did not."""

from collections.abc import Iterator, Sequence

from bot.lab.chaos.checks.verdict import CheckResult, verdict
from bot.lab.chaos.reading import saying
from bot.lab.chaos.records import Card, Post, Records
from bot.lab.sandbox import Upload


def file_lost(records: Records) -> Iterator[CheckResult]:
    for case in records.cases:
        for action in case.actions:
            if action.file and action.acknowledged is not None:
                is_customers = action.by == case.customer
                ended = has_ended(action.file, [] if is_customers else case.posts, case.cards)
                yield verdict(case, ended, f"{action.file.name} did not arrive whole")


def has_ended(file: Upload, posts: Sequence[Post], cards: Sequence[Card]) -> bool:
    notes = [note for card in cards for note in card.notes]
    if any(post.files.get(file.name) == file.data for post in (*posts, *notes)):
        return True
    failures = ("file.not_from_customer", "file.not_to_customer")
    return any(saying(notes, key, file=file.name) for key in failures)
