"""Sentiment, priority and category. Anger and urgency call a person, so their words are narrow."""

import re

from baton.vocabulary import Category, Intent, Priority, Sentiment
from graph.understanding.text import fold, pattern

_FURY = pattern(r"""
    \b(?:furious|livid|outraged|enraged|fuming|(?:so|very|really|extremely|fucking) (?:angry|mad)
    |pissed off|f+u+c?k+ (?:you|u|off|this)|screw you|go to hell|piece of (?:shit|crap)
    |(?:you|u)(?: (?:are|re|r|people|guys|lot|all|a|an|bunch of|such|fucking|useless|stupid)){0,4}
    [ ](?:idiots?|morons?|thieves|liars?|crooks|scammers?|frauds|assholes?|bastards?|cheats)
    |youre (?:all |a bunch of )?(?:idiots|thieves|liars|crooks|scammers))\b
""")
_HARSH = pattern(r"""
    \b(?:unacceptable|ridiculous|outrageous|disgrace\w*|disgust\w*|pathetic|appalling|worst|useless
    |incompetent|scam|rip ?off|a joke|fed up|sick (?:of|and tired)|had enough|never again|angry
    |terrible|horrible|garbage|bullshit|stupid|shameful|hate)\b
""")
_SWEARING = pattern(r"\b(?:f+u+c?k|f\*+|shit|(?:god)?damn|wtf|bloody|crap)")
_OBSCENITY = pattern(r"\bf(?:u+c?k|\*)")
_UNHAPPY = pattern(r"""
    \b(?:disappoint\w*|unhappy|not (?:happy|satisfied|impressed|good)|upset|annoy\w*|frustrat\w*
    |awful|poor|bad|rude|broken|damaged|defective|faulty|cracked|still (?:not|no|waiting|havent
    |hasnt|nothing)|never (?:arrived|came|received)|complain\w*|dissatisfied)\b
""")
_PLEASED = pattern(r"""
    \b(?:thanks|thank you|thx|great|love[d]?|lovely|perfect|awesome|amazing|excellent|wonderful
    |brilliant|appreciated?|happy|fantastic|helpful)\b
""")
_URGENT = pattern(r"""
    \b(?:charge-?backs?(?! polic)|(?:do|file|filing|start|raise|open)(?: a)? (?:charge back|dispute)
    |disput(?:e|ed|ing) (?:the|this|that|my) (?:charge|payment|transaction)s?
    |disput(?:e|ed|ing) (?:it|this) with|(?:bank|card company) to reverse
    |(?:from|to|call|calling|contact\w*|get|getting|hire|hiring|involve|involving|with)
    [ ](?:my|a|our) (?:lawyer|attorney|solicitor)s?
    |(?:my|our) (?:lawyer|attorney|solicitor)s? (?:will|is going|says|has)|legal (?:action
    |notice|proceedings|steps)|lawsuit
    |(?:sue|suing) (?:you|your|u|the company|this company)|(?<=ill )sue|(?:going to|gonna) sue
    |small claims|(?:you|this|it) (?:to|in) court|consumer (?:court|forum)|trading standards
    |report(?:ing)? (?:you|this) to the (?:police|bbb|ftc|authorities|better business)
    |(?:caught|catches|catching|went|set \w+(?: \w+)?) (?:on )?fire|(?:is|was|its) on fire
    |(?:started|caused) a fire|(?:its|is|thats) a (?:real |serious )?(?:fire|safety
    |choking) hazard|in(?:to)? flames
    |(?:started|is|was|keeps|began) (?:smoking|sparking|melting)|sparked|sparks (?:came|flew|from)
    |smoke (?:is |was |started )?(?:came|coming)|burning smell|smells? (?:like|of) (?:burning|smoke)
    |(?:got|gave \w+(?: \w+)?) an electric(?:al)? shock|shock (?:from|off) the (?:lamp|plug|switch)
    |electrocuted|exploded
    |(?:burn(?:ed|t)|cut|injured) (?:my|his|her) (?:hand|finger|arm|foot|skin|son|daughter|child)s?
    |(?:was|got|been) (?:injured|hurt|burned)|(?:had an?|severe) allergic reaction|choked
    |(?:been|was|got|is|account|someone|somebody) (?:hacked|compromised)
    |account (?:has been|was|got) (?:taken over|stolen)
    |(?:someone|somebody)(?: else)? (?:has |is |must have )?(?:(?:logged|got|gotten|broke)
    [ ]in(?:to| to)? my account|(?:accessed|used|using|stole|took over) my (?:credit )?(?:account
    |card|identity)|changed my (?:password|email))
    |(?:unauthori[sz]ed|fraudulent) (?:charge|order|purchase|transaction|login|access|payment)s?
    |identity theft|card (?:was|got|has been) stolen)\b
""")
_PRESSING = pattern(r"""
    \b(?:urgent(?:ly)?|asap|immediately|emergency|right (?:now|away)|(?:charged|billed)
    (?: me)? twice
    |double charged|(?:second|third|fourth|\d(?:nd|rd|th)) time)\b
""")
_NEGATION = pattern(r"""
    (?<!you )\b(?:not|never|no|dont|wont|isnt|wasnt|nobody)
    (?: (?!(?:and|but|so|or|i|ill|im|we|it)\b)[a-z]+){0,3} $
""")
_TOPICS: dict[Category, re.Pattern[str]] = {
    "account": pattern(r"""
        \b(?:(?<!bank )account|password|log ?in|sign ?(?:in|up)|username|newsletter|unsubscribe
        |hacked|profile|personal data)
    """),
    "billing": pattern(r"""
        \b(?:refund|charge|overcharg|pay|paid|bill|invoice|receipt|money|card|discount|coupon|promo
        |price|instal?lment|emi\b)
    """),
    "technical": pattern(r"""
        \b(?:error|bug|crash|web ?site|app\b|not work|(?:doesnt|wont|stopped) (?:work|load|turn)
        |broken|faulty|defective|flicker|warranty)
    """),
}


def read_sentiment(text: str, intent: Intent) -> Sentiment:
    words = fold(text)
    harsh = len(_affirmed(_HARSH, words))
    swears = bool(_SWEARING.search(words))
    letters = re.findall(r"[A-Za-z]", text)
    shouts = len(letters) > 12 and sum(map(str.isupper, letters)) > 0.7 * len(letters)
    # One harsh word is a complaint. Shouted, sworn or piled up, it is anger.
    heat = harsh + swears + ("!!" in text) + 2 * (shouts or bool(_OBSCENITY.search(words)))
    if _affirmed(_FURY, words) or (harsh and heat >= 3):
        return "angry"
    if harsh or swears or intent == "complaint" or _affirmed(_UNHAPPY, words):
        return "negative"
    return "positive" if _affirmed(_PLEASED, words) else "neutral"


def read_priority(text: str, intent: Intent, sentiment: Sentiment) -> Priority:
    words = fold(text)
    if _affirmed(_URGENT, words):
        return "urgent"
    if sentiment == "angry" or _affirmed(_PRESSING, words):
        return "high"
    return "low" if intent in ("smalltalk", "out_of_scope") else "normal"


def read_category(text: str, intent: Intent) -> Category:
    if intent in ("refund_request", "refund_status"):
        return "billing"
    words = fold(text)
    return next((category for category, topic in _TOPICS.items() if topic.search(words)), "other")


def _affirmed(phrase: re.Pattern[str], words: str) -> set[str]:
    return {
        found[0]
        for found in phrase.finditer(words)
        if not _NEGATION.search(words[: found.start()][-40:])
    }
