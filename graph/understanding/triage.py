"""Sentiment, priority and category. Anger and urgency call a person, so their words are narrow."""

import re

from baton.vocabulary import Category, Priority, Sentiment
from graph.understanding.text import fold, folded_pattern

_FURY = folded_pattern(r"""
    \b(?:furious|livid|outraged|enraged|fuming|(?:so|very|really|extremely|fucking) (?:angry|mad)
    |pissed off|f+u+c?k+ (?:you|u|off|this)|screw you|go to hell|piece of (?:shit|crap)
    |(?:you|u)(?: (?:are|re|r|people|guys|lot|all|a|an|bunch of|such|fucking|useless|stupid)){0,4}
    [ ](?:idiots?|morons?|thieves|liars?|crooks|scammers?|frauds|assholes?|bastards?|cheats)
    |youre (?:all |a bunch of )?(?:idiots|thieves|liars|crooks|scammers))\b
    |气死|气炸|火大|太气人|骗子|黑店|奸商|无耻|混蛋|王八蛋|傻[逼b]|[他你]妈的|去死|忍无可忍
""")
_HARSH = folded_pattern(r"""
    \b(?:unacceptable|ridiculous|outrageous|disgrace\w*|disgust\w*|pathetic|appalling|worst|useless
    |incompetent|scam|rip ?off|a joke|fed up|sick (?:of|and tired)|had enough|never again|angry
    |terrible|horrible|garbage|bullshit|stupid|shameful|hate)\b
    |垃圾(?![桶袋箱])|太差|太烂|差劲|离谱|恶心|过分|坑人|骗人|生气|愤怒|受够了|再也不|什么破|恶劣
""")
_SWEARING = folded_pattern(r"\b(?:f+u+c?k|f\*+|shit|(?:god)?damn|wtf|bloody|crap)")
_OBSCENITY = folded_pattern(r"\bf(?:u+c?k|\*)")
_UNHAPPY = folded_pattern(r"""
    \b(?:disappoint\w*|unhappy|not (?:happy|satisfied|impressed|good)|upset|annoy\w*|frustrat\w*
    |awful|poor|bad|rude|broken|damaged|defective|faulty|cracked|still (?:not|no|waiting|havent
    |hasnt|nothing)|never (?:arrived|came|received)|complain\w*|dissatisfied)\b
    |失望|不满|不开心|不高兴|糟糕|很差|投诉|[坏碎破裂]了|瑕疵|怎么还[没不]|一直没
""")
_PLEASED = folded_pattern(r"""
    \b(?:thanks|thank you|thx|great|love[d]?|lovely|perfect|awesome|amazing|excellent|wonderful
    |brilliant|appreciated?|happy|fantastic|helpful)\b|谢|喜欢|满意|[很太真][好棒]|不错
""")
_URGENT = folded_pattern(r"""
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
    |identity theft|card (?:was|got|has been) stolen
    |(?:bank|card (?:company|issuer)|paypal|visa|amex) (?:to|and) (?:dispute|claw|block)
    |(?:going|go|taking (?:this|it)|take (?:this|it)) to (?:my bank|the police|the ombudsman)
    |(?:call|calling|contact|contacting|involve|involving) the police|attorney general
    |(?:orders?|charges?|purchases?|payments?)(?: \w+){0,4} (?:i|that i) (?:didnt|did not|never)
    [ ](?:make|made|place|placed|authori[sz]ed?)
    |(?:password|email)(?: address)? (?:was|has been|got) changed (?:without
    |and (?:it wasnt|i didnt))
    |(?:gave|given|got) (?:me |\w+ \w+ )?an? (?:bad |nasty |severe )?rash|food poisoning|gas leak
    |(?:to|in) (?:the )?(?:hospital|emergency room) (?:after|because)|swallowed (?:a|the|one)
    |exposed wires?)\b
    |拒付|起诉|告你们|[找请]律师|律师函|法院|法律(?:途径|手段|行动)|报警(?!器)|消协|消保|(?:打|投诉到?)12315
    |银行.{0,6}(?:争议|申诉|撤销)|[着起]火|冒烟|漏电|触电|爆炸|火花|烧焦|[烫割划烧]伤|受伤|过敏了|中毒
    |被盗|盗[刷用号]|[账帐][号户].{0,4}被(?:黑|[别他]?人)|有人.{0,4}(?:登[录入陆]|用|改)了?我的(?:[账帐卡]|密码)
    |不是我(?:本人)?(?:下的|操作)
""")
_PRESSING = folded_pattern(r"""
    \b(?:urgent(?:ly)?|asap|immediately|emergency|right (?:now|away)|(?:charged|billed)
    (?: me)? twice
    |double charged|(?:second|third|fourth|\d(?:nd|rd|th)) time)\b
    |紧急|[很加着]急|急[用需]|尽快|马上|立刻|赶紧|重复扣|扣了两次|第[二三四]次
""")
_NEGATION = folded_pattern(r"""
    (?<!you )\b(?:not|never|no|dont|wont|isnt|wasnt|nobody)
    (?: (?!(?:and|but|so|or|i|ill|im|we|it)\b)[a-z]+){0,3} $|(?:不会?|没有?|别|[会是]否|不[是太想])$
""")
_TOPICS: dict[Category, re.Pattern[str]] = {
    "account": folded_pattern(r"""
        \b(?:(?<!bank )account|password|log ?in|sign ?(?:in|up)|username|newsletter|unsubscribe
        |hacked|profile|personal data|two.factor|2fa|otp\b|membership|locked out|register)
        |(?<!银行)[账帐][号户]|密码|登[录入陆]|注册|验证码|会员
    """),
    "billing": folded_pattern(r"""
        \b(?:refund|charge(?!r)|overcharg|pay|paid|bill|invoice|receipt|money|cards?\b|discount
        |coupon|promo|voucher|price|instal?lment|emi\b|cash|fees?\b|tax|subscription|dispute)
        |退[款钱费]|[付扣]款|支付|扣了|发票|账单|收费|价格|优惠|信用卡|盗刷|拒付
    """),
    "technical": folded_pattern(r"""
        \b(?:error|bug|crash|web ?site|app\b|not work|(?:doesnt|wont|stopped) (?:work|load|turn)
        |broken|faulty|defective|flicker|warranty|glitch|freez|(?:wont|doesnt|not) (?:charg|connect
        |pair|open|load)|timing out|install)
        |报错|打不开|闪退|网[站页]|故障|坏了|不亮|[不没][能法]用|保[修固]|安装
    """),
}


def read_sentiment(text: str, intent: str) -> Sentiment:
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


def read_priority(text: str, intent: str, sentiment: Sentiment) -> Priority:
    words = fold(text)
    if _affirmed(_URGENT, words):
        return "urgent"
    if sentiment == "angry" or _affirmed(_PRESSING, words):
        return "high"
    return "low" if intent in ("smalltalk", "out_of_scope") else "normal"


def read_category(text: str, intent: str) -> Category:
    if intent in ("refund_request", "refund_status"):
        return "billing"
    if intent in ("order_status", "change_address"):  # "I paid last week" is only the story.
        return "other"
    words = fold(text)
    return next((category for category, topic in _TOPICS.items() if topic.search(words)), "other")


def _affirmed(phrase: re.Pattern[str], words: str) -> set[str]:
    return {
        found[0]
        for found in phrase.finditer(words)
        if not _NEGATION.search(words[: found.start()][-40:])
    }
