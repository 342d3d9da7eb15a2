"""A payment's order number, such as KQXM-1766742671.

Stripe's ids are long and depend on case, and a receipt's number cannot be looked up. So a number
is four letters drawn from the charge's id, then the second in which the charge was made. Stripe
lists charges by that second, and Baton stores nothing. The ledger is keyed on it: never change it.
"""

import re
from hashlib import sha256

LETTERS = "BCDFGHJKLMNPQRSTVWXZ"  # no vowels, so no words
_NUMBER = re.compile(rf"[{LETTERS}]{{4}}-([0-9]{{10}})")


def order_number(charge_id: str, created: int) -> str:
    digest = sha256(charge_id.encode()).digest()
    return "".join(LETTERS[byte % len(LETTERS)] for byte in digest[:4]) + f"-{created}"


def second_of(number: str) -> int | None:
    found = _NUMBER.fullmatch(number)
    return int(found[1]) if found else None
