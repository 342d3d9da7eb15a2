"""Wording that settles an intent where embeddings are weak: negation, and a wish in passing."""

from baton.vocabulary import Intent
from graph.understanding.text import fold, folded_pattern

_PERSON = """
    (?:human(?: being)?|person|agent|operator|representative|rep|manager|supervisor|executive
    |advis[eo]r|assistant|employee|staff|colleague)s?
"""
_ANYONE = f"""
    (?:{_PERSON}|some ?one|some ?body|any ?one|any ?body|people|support|team
    |customer (?:service|care|support))
"""
_WHICH = "(?:(?:an?|the|your|some|one of|real|live|actual|human|support|senior|sales) ){0,4}"
_WANTS_PERSON = folded_pattern(rf"""
    \b(?:(?:talk|speak|chat)(?:ing)?(?: directly)? (?:to|with|2) (?:\w+ )?{_WHICH}{_ANYONE}
    |(?:connect|transfer|put|pass|hand|forward|escalate)(?: me| this| it| us)?(?: through| over)?
    [ ](?:to|with) {_WHICH}{_ANYONE}
    |(?:get|give|find) me (?:to )?{_WHICH}(?:{_PERSON}|some ?one|some ?body)
    |(?:want|need|like|prefer|get|have|reach|contact) {_WHICH}{_PERSON}
    (?! (?:to sign|discount|size))|(?:real|live|actual) (?:human|person|agent)(?= please| now)
    |{_PERSON} (?:please|pls|plz)|(?:some ?one|some ?body|please) (?:call|phone|ring) me
    |call me back)\b
    |(?:转接?|找|要|叫|换|联系|接)一?[个下位]?(?:你们的?)?(?:人工|真人|活人|经理|主管|负责人|专员)
    |人工(?:客服|服务)(?!.{0, 4}(?:时间|几点))
""")
_NOT_A_WISH = folded_pattern(r"""
    \b(?:(?:dont|do not|no|not|never) (?:really )?(?:need|want|wish|have|asking)(?: you)?
    (?: to| for)?
    |dont|not|without|am i|was|been|already|after|when i|tried|ill|i will)
    [ ]$|(?:不[用想需]?要?|别|无需|已经)(?:帮我|给我)?(?:转|找)?$
""")
_OWN_PEOPLE = folded_pattern(r"\b(?:my|our) ")
_ASKS_IF_HUMAN = folded_pattern(r"""
    \b(?:(?:are|r) (?:you|u)|is this|am i (?:talking|speaking|chatting) (?:to|with))
    [ ](?:(?:an?|real|live|actual|just|even|really) ){0,3}(?:human|person|bot|robot|ai
    |machine|real)\b|你是(?:不是)?(?:真人|机器人|人工|ai)
""")
_REFUSAL = r"""
    \b(?:(?:dont|do not|didnt|did not|never|not sure (?:if|whether) i|not|no longer|no need
    |rather not|havent|wont)
    (?: (?:really|actually|want|wanna|wish|need|mean|ask|asked|asking|trying|looking|going
    |you|to|for
    |a|an|the|my|this|any|it|order|talk|speak|with|real|live|be|transfer|connect|me)){0,7})[ ]
"""
_REST_OF_CLAUSE = r"(?:(?! (?:but|just|i|only|please|where|when)\b)[^,.;!?\n]){0,60}"
_REFUSABLE: dict[Intent, str] = {
    "cancel_order": "cancel|cancell?ing|cancell?ation|(?<=it |be )cancell?ed|cancell?ed (?:it|my)",
    "refund_request": "refund|return|money back",
    "change_address": r"change (?:\w+ ){0,2}address",
    "talk_to_human": _PERSON,
}
_REFUSAL_ZH = "我?(?:并?不[是想要用需打算]{1,3}|(?<!特)别|没有?[想说要]{1,2}|无需)(?:帮我|给我)?"
_REFUSABLE_ZH: dict[Intent, str] = {
    "cancel_order": "取消",
    "refund_request": "(?:申请)?退[款货钱]?",
    "change_address": "修?改地址",
    "talk_to_human": "[转找]?人工",
}
_REFUSED = {
    intent: folded_pattern(rf"""
        {_REFUSAL}(?:{subject})\b{_REST_OF_CLAUSE}
        |(?<![要是想用]){_REFUSAL_ZH}{_REFUSABLE_ZH[intent]}[^,。;!?\n只但就我]{{0,12}}
    """)
    for intent, subject in _REFUSABLE.items()
}
# "Why did you not cancel it?" and "if you don't refund me" want the thing done.
_REPROACH = folded_pattern(
    r"\b(?:(?:you|u|they|why|if)(?: \w+)?|still|can|could|it|site|app) $|(?:怎么|为什么|你们)还?$"
)
_POLICY = folded_pattern(r"""
    \b(?:polic(?:y|ies)|(?:return|refund|cancell?ation) (?:window|period|rules|terms)
    |(?:cancell?ation|restocking|return) (?:fee|charge|penalt)|^(?:what happens|what) if
    |(?:cancel|return) (?:an order|an item|orders|items|something) (?:after|once|if|before|when)
    |(?:what|which) (?:cases?|situations?|circumstances|conditions)
    |how long (?:do |does |will )?(?:an? )?(?:refund|return|reimbursement)s? (?:\w+ )?take)
    |政策|退[款货换]+(?:规[则定]|条件)
""")
_COVERAGE = folded_pattern(r"""
    \b(?:(?:do|does|can|will) (?:you|u|they)(?: guys| also)? (?:deliver|ship)
    (?: to| in| at| outside)
    (?! me\b| (?:an?|my|our|this|the) (?:\w+ )?(?:address|office|work|house|place)\b)
    |(?:delivery|shipping|service) (?:is )?(?:available|possible)|serviceable|deliverable)\b
    (?!.*\binstead)
""")
_HAS_ORDERED = folded_pattern(r"\b(?:my (?:order|parcel|package)|ordered|moved)\b")
_BARE_PAYMENT = folded_pattern(r"""
    ^(?:(?:please|i want to|i need to|can you) )?(?:cancel|stop) (?:(?:my|the|this|a) )?
    (?:payment|transaction|charge)(?: please)?\W*$
""")
_CONSULTS = folded_pattern(r"""
    \b(?:(?:talk|speak|chat|check|discuss|confirm)\w*(?: \w+)? (?:to|with)|ask) (?:my|our)[ ]
    (?!(?:account|sales) )
""")
_FORBIDS = folded_pattern(r"""
    ^(?:(?:please|actually|no|wait),? )*(?:dont|do not|(?:theres )?no need (?:to|for)
    |i (?:dont|do not) (?:want|need) you to)\b(?! (?:have|know|see|get|remember|think))[^,.;?]*\W*$
""")
_OWN_REQUEST = folded_pattern(r"""
    (?:\b(?:want|like|need|please) (?:an? |my |to (?:get an? )?)?(?:full )?
    (?:refund|cancel|return|money)(?! polic)
    |(?:^|[,.;] |\b(?:so|just|you) )(?:refund|cancel) (?:me|my|it|this|order))\b
    |我要退|给我退|帮我(?:退|取消)
""")
_AFTER_A_REFUND = folded_pattern(r"""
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


def asks_in_general(text: str) -> bool:
    """About the shop's rules or where it delivers, and not about an order of theirs."""
    words = fold(text)
    if _OWN_REQUEST.search(words):
        return False
    return bool(
        _POLICY.search(words) or (_COVERAGE.search(words) and not _HAS_ORDERED.search(words))
    )


def forbids(text: str) -> bool:
    """As in "don't extend my trial", whatever the deed is."""
    return bool(_FORBIDS.match(fold(text)))


def cancels_a_payment(text: str) -> bool:
    """Alone, this may mean an order, a refund or a subscription."""
    return bool(_BARE_PAYMENT.match(fold(text)))


def consults_own_people(text: str) -> bool:
    return bool(_CONSULTS.search(fold(text)))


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
    return refused, words.strip(" ,.;!。") if refused else text
