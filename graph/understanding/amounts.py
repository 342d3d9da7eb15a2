"""Sums of money as people write them, and which of several is the one asked for."""

import re
from dataclasses import dataclass
from decimal import Decimal

from graph.understanding.text import pattern

NUMBER = r"(?:\d{1,12}(?:[.,]\d{1,3}){0,4}|\.\d\d)(?![.,]?\d)"

# None marks a name that several currencies share.
_CURRENCIES: dict[str, str | None] = {
    r"us ?\$|usd|us dollars?": "USD",
    r"ca?\$|cad|canadian dollars?": "CAD",
    r"au?\$|aud|australian dollars?": "AUD",
    r"nz\$|nzd": "NZD",
    r"€|euros?|eur": "EUR",
    r"£|gbp|quid|pounds?(?: sterling)?": "GBP",
    r"₹|inr": "INR",
    r"jpy|yen": "JPY",
    r"cny|rmb|yuan": "CNY",
    **{code.lower(): code for code in ("CHF", "SEK", "NOK", "DKK", "PLN", "MXN", "BRL", "SGD")},
    r"hk\$|hkd": "HKD",
    r"nt\$|twd": "TWD",
    r"\$|¥|doll[ae]rs?|bucks?|rupees?|rs\.?|cents?": None,
}
_CURRENCY = f"(?<![a-z])(?:{'|'.join(_CURRENCIES)})(?![a-z])"

_SMALL = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORD_VALUES = {word: value for value, word in enumerate(_SMALL.split(), start=1)} | {
    word: 10 * value for value, word in enumerate(_TENS.split(), start=2)
}
_WORD = rf"(?:{'|'.join(_WORD_VALUES)}|hundred|thousand)\b"
_SPELLED = pattern(rf"\b(?:a (?=hundred|thousand))?{_WORD}(?:(?:[ -]|(?<=d) and ){_WORD}){{0,6}}")

_SIGN = r"(?:(?<![\w-])-|\b(?:minus|negative) )"
MONEY = pattern(rf"""
    (?P<sign>{_SIGN})?(?:
    (?P<before>(?!pound|cent|doll|buck){_CURRENCY}) ?(?P<inner_sign>-)?(?P<first>{NUMBER})
    (?P<thousands>k\b)?(?: ?(?P<also>{_CURRENCY})(?! ?\d))?
    |(?<![\w.,#])(?P<second>\d{{1,2}} \d{{3}}(?:,\d\d)?(?= ?(?:€|eur))|{NUMBER})
    (?: more| extra)? ?(?P<after>{_CURRENCY})(?!\d|(?<=\$) \d)
    )(?: and (?P<cents>\d\d?) cents)?
""")

_ASKED_BEFORE = pattern(r"""
    \b(?:refund(?:ed)?|refnd|refun|reimburse|credit|give|send|get|want|like|need|take|accept|owe
    |make (?:it|that)|change (?:it|that) to|how about|what about|meant?|only|just|another
    |overcharged|settle for|ask(?:ed|ing)? for|amount(?: is)?|say|partial)
    (?: (?:me|us|back|of|for|by|the|a|my|just|only|about|around|extra|additional|further)){0,3}
    :? $
""")
_ASKED_AFTER = pattern(r" (?:back|refund(?:ed)?|more|off|too much|extra|instead(?! of))\b")
_ONLY_MENTIONED = pattern(r"""
    \b(?:paid|pay|spent|costs?|charged|billed|was|were|worth|total(?: of| is)?|priced?(?: at| is)?
    |(?:bought|ordered|purchased|got)[a-z ]{0,30} (?:for|at)|instead of|rather than|not|out of|over
    |under|of (?:the|my)|already (?:refunded|got|had|received)|you (?:refunded|gave|sent)
    |(?:for|on|return|cancel) (?:the|my|a))
    (?: (?:me|you|us|about|around|like|almost|only|just))? $
""")
_PRICE_OF_A_THING = pattern(r" (?:order|purchase|item|gift ?card|voucher|coupon)\b")


@dataclass(frozen=True)
class Mention:
    value: Decimal
    currency: str | None
    before: str
    after: str

    @property
    def is_asked_for(self) -> bool:
        return bool(_ASKED_BEFORE.search(self.before) or _ASKED_AFTER.match(self.after))

    @property
    def is_background(self) -> bool:
        """A price paid or a sum taken back, as in "paid $180" and "not 20"."""
        if re.search(r"\b(?:not|instead of|rather than) $", self.before, re.IGNORECASE):
            return True
        if _ASKED_AFTER.match(self.after):
            return False
        return bool(_ONLY_MENTIONED.search(self.before) or _PRICE_OF_A_THING.match(self.after))


def spell_in_digits(text: str) -> str:
    """Rewrite "twenty-five" as 25. A lone "one" is usually a pronoun, and stays."""

    def digits(found: re.Match[str]) -> str:
        words = re.findall(r"[a-z]+", found[0].casefold())
        if words == ["one"] and not MONEY.match(f"1{text[found.end() : found.end() + 20]}"):
            return found[0]
        thousands = rest = 0
        for word in words:
            if word == "thousand":
                thousands, rest = (rest or 1) * 1000, 0
            elif word == "hundred":
                rest = (rest or 1) * 100
            elif value := _WORD_VALUES.get(word):
                if rest % (100 if value >= 10 else 10) or 10 <= rest % 100 < 20:
                    return found[0]  # "twelve fifty" may be 12.50 or 1,250.
                rest += value
        return str(thousands + rest)

    return _SPELLED.sub(digits, text)


def read_money(found: re.Match[str]) -> tuple[Decimal, str | None] | None:
    """The value and currency of a match of MONEY."""
    names = [name.lower() for name in found.group("before", "also", "after") if name]
    codes = [code for n in names for form, code in _CURRENCIES.items() if re.fullmatch(form, n)]
    currency = next(filter(None, codes), None)
    value = read_number(found["first"] or found["second"], dots_group=currency == "EUR")
    if value is None:
        return None
    if found["thousands"]:
        value *= 1000
    if names[-1].startswith("cent"):
        value /= 100
    if found["cents"]:
        value += Decimal(found["cents"]) / 100
    return (-value if found["sign"] or found["inner_sign"] else value), currency


def read_number(typed: str, *, dots_group: bool = False) -> Decimal | None:
    """Reads 1,200.50, 1.200,50 and 25,50. With `dots_group`, 1.200 is twelve hundred."""
    typed = typed.replace(" ", "")
    if re.fullmatch(r"[1-9]\d{0,2}(?:\.\d{3})+(?:,\d\d?)?", typed) and (dots_group or "," in typed):
        return Decimal(typed.replace(".", "").replace(",", "."))
    if re.fullmatch(r"\d+,\d\d?", typed):
        return Decimal(typed.replace(",", "."))
    if re.fullmatch(r"(?:\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d+)?", typed):
        return Decimal(typed.replace(",", ""))
    return None


def choose_amount(mentions: list[Mention]) -> Mention | None:
    """The one sum that the customer asks for. Between rivals it is safer to ask than to pick."""
    candidates = [mention for mention in mentions if not mention.is_background]
    if any(re.search(r"(?:\bor|\band|\bplus|\+) $", m.before) for m in candidates[1:]):
        return None
    candidates = [mention for mention in candidates if mention.is_asked_for] or candidates
    if candidates and re.search(r"\b(?:mean|meant|make (?:it|that)) $", candidates[-1].before):
        return candidates[-1]
    return candidates[0] if len({mention.value for mention in candidates}) == 1 else None
