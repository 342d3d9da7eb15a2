"""The promises, each a pure function of the records."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from bot.lab.chaos.checks import (
    answers,
    chains,
    connections,
    files,
    groups,
    money,
    progress,
    requests,
    timers,
    voice,
)
from bot.lab.chaos.checks.verdict import CheckResult
from bot.lab.chaos.records import Records


@dataclass(frozen=True)
class Promise:
    name: str  # of a breach
    says: str
    check: Callable[[Records], Iterable[CheckResult]]
    may_be_unfinished: bool = False  # a breach may only mean that Baton has not finished


PROMISES = (
    Promise("lost", "Every message and click is answered or handed over", answers.lost, True),
    Promise("dropped", "Every request ends, or is with staff", requests.dropped, True),
    Promise("file lost", "Every file arrives, or its loss is told", files.file_lost, True),
    Promise("repeated", "Nothing is answered twice", answers.repeated),
    Promise("out of order", "Messages are answered in order", answers.out_of_order),
    Promise("double-paid", "Nothing is paid or changed twice", money.doubled),
    Promise("unapproved", "Only what was confirmed and approved is done", money.unapproved),
    Promise("outdated", "An edit stops the request in its old words", requests.outdated),
    Promise("wrongly approved", "A group's refunds need its members", groups.wrongly_approved),
    Promise("out of turn", "Each approver is asked once and in turn", chains.out_of_turn),
    Promise("past a limit", "Automatic changes keep to the policy's limits", money.past_a_limit),
    Promise("untold", "Every payment and every failure is told", money.untold, True),
    Promise("unbacked", "“Refunded” is said only of a payment", money.unbacked),
    Promise("filed twice", "An issue is filed once", connections.filed_twice),
    Promise("unsent", "Every webhook event arrives, in order", connections.unsent, True),
    Promise("stuck", "Nothing is left waiting on Baton", progress.stuck, True),
    Promise("missed", "Every timer fires", timers.missed, True),
    Promise("mistimed", "No timer fires twice, early or once answered", timers.mistimed),
    Promise("talked over", "The bot never speaks over a person", voice.talked_over),
    Promise("leaked", "Staff talk stays private", voice.leaked),
)


@dataclass(frozen=True)
class PromiseResult:
    promise: Promise
    checked: int
    breaches: list[CheckResult]


def judge(records: Records) -> list[PromiseResult]:
    findings = []
    for promise in PROMISES:
        verdicts = list(promise.check(records))
        findings.append(PromiseResult(promise, len(verdicts), [v for v in verdicts if v.breach]))
    return findings
