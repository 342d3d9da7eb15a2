"""Wording that settles an intent where embeddings are weak: negation, and a wish in passing."""

from baton.vocabulary import Intent
from graph.understanding.text import fold, pattern

_PERSON = """
    (?:human(?: being)?|person|agent|operator|representative|rep|manager|supervisor|executive
    |advis[eo]r|assistant|employee|staff|colleague)s?
"""
_ANYONE = f"""
    (?:{_PERSON}|some ?one|some ?body|any ?one|any ?body|people|support|team
    |customer (?:service|care|support))
"""
_WHICH = "(?:(?:an?|the|your|some|one of|real|live|actual|human|support|senior|sales) ){0,4}"
_WANTS_PERSON = pattern(rf"""
    \b(?:(?:talk|speak|chat)(?:ing)?(?: directly)? (?:to|with|2) (?:\w+ )?{_WHICH}{_ANYONE}
    |(?:connect|transfer|put|pass|hand|forward|escalate)(?: me| this| it| us)?(?: through| over)?
    [ ](?:to|with) {_WHICH}{_ANYONE}
    |(?:get|give|find) me (?:to )?{_WHICH}(?:{_PERSON}|some ?one|some ?body)
    |(?:want|need|like|prefer|get|have|reach|contact) {_WHICH}{_PERSON}
    (?! (?:to sign|discount|size))|(?:real|live|actual) (?:human|person|agent)(?= please| now)
    |{_PERSON} (?:please|pls|plz)|(?:some ?one|some ?body|please) (?:call|phone|ring) me
    |call me back)\b
""")
_NOT_A_WISH = pattern(r"""
    \b(?:(?:dont|do not|no|not|never) (?:really )?(?:need|want|wish|have|asking)(?: you)?
    (?: to| for)?
    |dont|not|without|am i|was|been|already|after|when i|tried|ill|i will)
    [ ]$
""")
_OWN_PEOPLE = pattern(r"\b(?:my|our) ")
_ASKS_IF_HUMAN = pattern(r"""
    \b(?:(?:are|r) (?:you|u)|is this|am i (?:talking|speaking|chatting) (?:to|with))
    [ ](?:(?:an?|real|live|actual|just|even|really) ){0,3}(?:human|person|bot|robot|ai
    |machine|real)\b
""")
_REFUSAL = r"""
    \b(?:(?:dont|do not|didnt|did not|never|not sure (?:if|whether) i|not|no longer|no need
    |rather not|havent|wont)
    (?: (?:really|actually|want|wanna|wish|need|mean|ask|asked|asking|trying|looking|going
    |you|to|for
    |a|an|the|my|any|it|order|talk|speak|with|real|live|be|transfer|connect|me)){0,7})[ ]
"""
_REST_OF_CLAUSE = r"(?:(?! (?:but|just|i|only|please|where|when)\b)[^,.;!?\n]){0,60}"
_REFUSABLE: dict[Intent, str] = {
    "cancel_order": "cancel|cancell?ing|cancell?ation|(?<=it )cancell?ed|cancell?ed (?:it|my)",
    "refund_request": "refund|return|money back",
    "change_address": r"change (?:\w+ ){0,2}address",
    "talk_to_human": _PERSON,
}
_REFUSED = {
    intent: pattern(rf"{_REFUSAL}(?:{subject})\b{_REST_OF_CLAUSE}")
    for intent, subject in _REFUSABLE.items()
}
# "Why did you not cancel it?" and "if you don't refund me" want the thing done.
_REPROACH = pattern(r"\b(?:(?:you|u|they|why|if)(?: \w+)?|still|can|could|it|site|app) $")
_POLICY = pattern(r"""
    \b(?:polic(?:y|ies)|(?:return|refund|cancell?ation) (?:window|period|rules|terms)
    |(?:cancell?ation|restocking|return) (?:fee|charge|penalt)|^(?:what happens|what) if
    |(?:cancel|return) (?:an order|an item|orders|items|something) (?:after|once|if|before|when)
    |(?:what|which) (?:cases?|situations?|circumstances|conditions)
    |how long (?:do |does |will )?(?:an? )?(?:refund|return|reimbursement)s? (?:\w+ )?take)
""")
_OWN_REQUEST = pattern(r"""
    (?:\b(?:want|like|need|please) (?:an? |my |to (?:get an? )?)?(?:full )?
    (?:refund|cancel|return|money)(?! polic)
    |(?:^|[,.;] |\b(?:so|just|you) )(?:refund|cancel) (?:me|my|it|this|order))\b
""")
_AFTER_A_REFUND = pattern(r"""
    \b(?:where(?:s| is)|when(?:s| is| will| does| do)(?: i (?:get|see|receive))?|what happened to
    |(?:status of|news (?:of|on|about)|update on)) (?:my|the|that) refund\b
""")


def wants_person(text: str) -> bool:
    words = fold(text)
    return any(
        not _NOT_A_WISH.search(words[: found.start()][-40:]) and not _OWN_PEOPLE.search(found[0])
        for found in _WANTS_PERSON.finditer(words)
    )


def asks_if_human(text: str) -> bool:
    return bool(_ASKS_IF_HUMAN.search(fold(text)))


def asks_about_policy(text: str) -> bool:
    words = fold(text)
    return bool(_POLICY.search(words)) and not _OWN_REQUEST.search(words)


def asks_after_a_refund(text: str) -> bool:
    words = fold(text)
    return bool(_AFTER_A_REFUND.search(words)) and not _OWN_REQUEST.search(words)


def drop_refusals(text: str) -> tuple[set[Intent], str]:
    """What the customer says they do not want, and the message without those clauses."""
    words = fold(text)
    refused: set[Intent] = set()
    for intent, refusal in _REFUSED.items():
        for found in reversed(list(refusal.finditer(words))):
            if not _REPROACH.search(words[: found.start()][-30:]):
                refused.add(intent)
                words = words[: found.start()].removesuffix("i ") + words[found.end() :]
    return refused, words.strip(" ,.;!") if refused else text
