"""The people whom the run's baton.toml names. Every conversation shares them."""

from bot.lab.sandbox import Member

LEAD = Member("ULEAD", "Lee Okafor", "lead@example.org")  # to whom a missed deadline is escalated
FINANCE = (
    Member("UFAY", "Fay Adler", "fay@example.org"),
    Member("UFINN", "Finn Berg", "finn@example.org"),
)
# One of them must approve a refund over the first amount, and both a refund over the second.
GROUP_OVER, TWO_OVER = 300, 400


def is_in_finance(name: str) -> bool:
    return any(member.name == name for member in FINANCE)
