"""Takes card numbers and secrets out of text, before it is stored or shown to a model."""

import re

HIDDEN = "[hidden]"

# In one run, or in the groups that are printed on a card.
_CARD = re.compile(
    r"(?<![0-9A-Za-z])(?:\d{13,19}|\d{4}(?:[\s.-]{1,2}\d{4}){3}|\d{4}[\s.-]\d{6}[\s.-]\d{4,5})"
    r"(?![0-9A-Za-z])"
)
_ISSUER = re.compile(r"4|5[1-5]|2[2-7]|3[04-8]|6")
_A_REFERENCE = re.compile(
    r"(?:order|tracking|parcel|订单|訂單|单号|單號)\W*(?:number|no|id|号|號)?(?: is)?\W*$", re.I
)
_SPEAKS_OF_CARDS = re.compile(r"card|visa|amex|卡", re.I)
_KEY = re.compile(
    r"\b(?:xox[a-z]-|xapp-|sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|shp(?:at|ss)_|AKIA|AIza)"
    r"[\w-]{12,}|\beyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]+",
    re.ASCII,
)
_SECURITY_CODE = re.compile(
    r"((?:\b(?:cvv2?|cvc|security code)\b|安全[码碼])\D{0,20})\d{3,4}\b", re.I
)
# "My password is wrong" hides nothing: after "is", a password has more in it than plain letters.
_PASSWORD = re.compile(
    r"((?:\b(?:password|passcode|passwd|pwd?|api key|secret|token)\b|密[码碼])"
    r"(?: (?:for|on|to)(?: \w+){1,3}?)?\s*"
    r"(?:[:=：]\s*|(?:is|was|是)\s*:?\s*(?=[!-~]*[0-9@#$%^&*_]|[!-~]+(?-i:[A-Z]))))[!-~]{4,}",
    re.I,
)


def mask(text: str) -> str:
    text = _KEY.sub(HIDDEN, _without_cards(text))
    return _SECURITY_CODE.sub(rf"\1{HIDDEN}", text)


def mask_with_passwords(text: str) -> str:
    """For what customers write. Staff may have reason to send a temporary password."""
    return _PASSWORD.sub(rf"\1{HIDDEN}", mask(text))


def _without_cards(text: str) -> str:
    """Candidates overlap, as when an order number stands just before the card's four groups."""
    at = 0
    while found := _CARD.search(text, at):
        if _is_a_card(found):
            text = f"{text[: found.start()]}[card number hidden]{text[found.end() :]}"
        at = found.start() + 1
    return text


def _is_a_card(match: re.Match[str]) -> bool:
    digits = "".join(str(int(c)) for c in match[0] if c.isdecimal())
    doubled = (sum(divmod(int(d) * (1 + at % 2), 10)) for at, d in enumerate(reversed(digits)))
    is_card = _ISSUER.match(digits) and sum(doubled) % 10 == 0
    before = match.string[max(0, match.start() - 30) : match.start()]
    is_reference = match[0].isdecimal() and _A_REFERENCE.search(before)
    return bool(is_card and (not is_reference or _SPEAKS_OF_CARDS.search(match.string)))
