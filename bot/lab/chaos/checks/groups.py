"""A large refund is paid only once the approver group has approved it: by two, if it is larger."""

from collections.abc import Iterator

from bot.lab.chaos.checks.verdict import CheckResult, verdict
from bot.lab.chaos.records import Records
from bot.lab.chaos.roles import GROUP_OVER, TWO_OVER, is_in_finance


def wrongly_approved(records: Records) -> Iterator[CheckResult]:
    for case in records.cases:
        approvals = [
            each for each in case.actions if each.verb == "approve" and is_in_finance(each.by)
        ]
        for write in case.writes:
            if needed := (write.amount > GROUP_OVER) + (write.amount > TWO_OVER):
                given = len({each.by for each in approvals if each.at < write.time})
                breach = f"{write.receipt} had {given} of the {needed} approvals that it needs"
                yield verdict(case, given >= needed, breach)
