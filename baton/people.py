from hashlib import sha256

from baton.model import Value


class Person(Value):
    """A platform account. The address is the one the platform gives, never one that was typed."""

    id: str
    name: str
    email: str | None = None
    is_staff: bool = False
    is_bot: bool = False

    def has_address(self, email: str | None) -> bool:
        return bool(self.email and email and self.email.lower() == email.strip().lower())

    def is_same(self, other: "Person") -> bool:
        return self.id == other.id or self.has_address(other.email)


def pseudonym(person: Person) -> str:
    """Tells one customer's figures from another's. `baton forget` removes it."""
    return sha256((person.email or person.id).lower().encode()).hexdigest()[:16]
