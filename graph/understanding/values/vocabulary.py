"""The words that `extent` understands. Chinese is glossed into them first."""

from baton.text import word_set
from graph.understanding.text import folded_pattern

# Marks in an outline, from Unicode's private use area: a sum or a share; a line of the order;
# and any other value, such as an order number or a date.
FIGURE, ITEM, OTHER = "\ue000", "\ue001", "\ue002"


_COURTESY = """
    hi hello hey dear team there guys folks sir madam mate baton please pls plz kindly thanks thank
    thx cheers sorry ok okay oh well yes yeah no nope actually just really honestly now so then also
    too wait hmm um right fine great good lets let
"""
_ASKING = """
    i id im ive ill we wed me us you u ya youd my our your can could would will may might shall
    should must do does is are am be been being have to want wants wanted wanna need needs like love
    prefer hope hoping expect expecting demand demanding request requesting ask asking get getting
    give send make issue process arrange put take accept say think guess maybe perhaps possible
    possibly able rather still only instead refund refunds refunded refunding reimburse reimbursed
    reimbursement repay repaid back money amount a an the it that this of for on from in order
    orders number
"""
# A request that is made of these alone is for all that it names.
PLAIN = word_set(f"""
    {_COURTESY} {_ASKING} {FIGURE} {ITEM} {OTHER} / >
    how what whats where when who why which way any anyone someone somebody chance help hand with
    about regarding re at by via into onto out up through ahead go going gonna got gotta had has was
    were did done its thats these those them they both all whole entire full complete total
    everything something anything else not dont cant cannot wont never yet already again here
    start started begin initiate open raise file submit apply claim obtain receive see set sort
    organise organize handle approve grant provide offer issued processed arranged sent given made
    paid pay wish looking look trying try wondering wonder writing contacting know tell appreciate
    grateful happy glad nice best better kind eligible entitled qualify deserve insist work works
    return returns returning returned cancel cancelled canceled cancellation reverse undo
    replacement replace exchange meant mean said asked long soon quickly quick fast immediately asap
    urgently urgent today tomorrow yesterday tonight straight away directly promptly simply
    definitely absolutely seriously finally anyway therefore after ago last latest recent recently
    previous earlier first second third fourth next morning afternoon evening
    monday tuesday wednesday thursday friday saturday sunday
    purchase purchased bought ordered placed received delivered payment transaction item items
    product products goods thing things stuff package parcel lot subscription booking ref id
    card account bank original method same used credit debit visa mastercard amex paypal wallet
    damaged broken faulty defective cracked scratched wrong unused unopened unwanted lost
    undelivered damn damned bloody fucking stupid useless crap rubbish
    fair enough reasonable acceptable sounds seems cover covers many regards
    assistance obtaining reimbursements
""")
PLAIN_PHRASES = folded_pattern(rf"""
    \b(?:(?:this|that|the (?:first|second|third|last|latest)) one|gift ?card(?: balance)?$
    |to (?:my|the) (?:\w+ ){{0,2}}(?:card|account|method)|as (?:soon|quickly) as|as well|so much
    |very much|in advance|one more thing|(?<=to )(?:speak|talk) to .*|form of payment
    |(?:except|apart from|other than|excluding|besides|minus|keep(?:ing)?)(?: for)?(?: the
    | my)? {ITEM}
    |(?<!refund )(?<!for )(?<!me )(?<!the )(?<!of )(?:last|next|this) (?:week|weekend|month|year)
    |(?<=you )mind|trouble you|rather than(?= (?:an? )?(?:replacement|exchange))
    |under (?:your|the) (?:\S+ ){{0,3}}(?:guarantee|warranty|policy)|for being late
    |including .*|nothing else|earliest convenience|make a return|end(?:ing|s)(?: in| with)?
    |(?<={ITEM} )ones?)(?!\w)
""")
BEFORE_A_SUM = word_set(f"""
    {_COURTESY} {_ASKING} {OTHER} >
    how what about around roughly approximately exactly another additional further extra more
    partial meant mean said change its thats was credit credited knock settle happy with go total
""")
TAGS = word_set("thanks thx cheers regards best") | {
    *("thank you", "many thanks", "best regards", "kind regards", "so"),
}

_BACK = r"(?: \S+){0,6}? back\b(?! to (?:me|us|you)\b)"
ASKS = folded_pattern(rf"""
    \b(?:refund|reimburs|repa(?:y|id)|compensat|rebate|restitution|return|money\b|owe[ds]?\b
    |(?:give|get|have|want|like|need|send|sending|pay|paid|put|take|post|posting|ship|mail){_BACK}
    |^(?:please )?credit\b|credit (?:me|my|back)\b|credited|(?:a|store|some) credit\b(?! card)
    |reverse\b|waive|knock\b|settle\b|make (?:it up|up for|me whole)|meet me|cover (?:the|my))
    |\bback(?: please)?$(?<!the back)(?<!my back)(?<!me back)(?<!heard back)(?<!came back)
""")
REFUSES = folded_pattern(r"""
    (?:i |we )?(?:dont (?:want|need)|do not (?:want|need)|no need|not|no(?= store| credit))\b
    (?!.*\b(?:just|only)\b)|.*\bwaste of\b|.*\b(?:returns? (?:page|policy)|value for money)
""")
# A clause that narrows the request, or says what would do, counts as part of it.
LIMITS = folded_pattern(rf"""
    ^(?:no |please |actually )?(?:(?:just|only|merely) (?:the|for|an?|my|that|some|what|one|{ITEM})
    |for (?!\w+ sake|your|some reason|the record|context|reference|now))
    |\b(?:want|need|like|meant?|after|do|get|have|for) (?:just|only) (?:the|an?|for|some)\b
    |\b(?:only|just) (?:want|need|after|asking for|mean) (?!to\b)|(?<!the )\bonly$
    |\b(?:(?:will|would|should) (?:do|suffice)|(?:is|be) (?:enough|fair|plenty|acceptable)
    |(?:would|will) be (?:fine|ok|okay))(?: for me)?$
    |\b(?:id|ill|would|will) (?:accept|take|be (?:happy|fine|ok) with)\b|\bpartial\b
""")
EXCEPTS = folded_pattern(rf"""
    \b(?:minus|less|except(?: for)?|excluding|apart from|other than|aside from|deduct\w*|subtract\w*
    |(?:you can|you may|^) ?keep|hold back|take (?:out|off)|net of)
    [ ](?!(?:(?:the|my|for|a) )*(?:{ITEM}|{FIGURE} {ITEM})|than\b|it\b|them\b|me\b|up\b|\w+ing\b)
    |\bkeep (?:the )?(?:shipping|handling)|\b(?:minus|less|except
    |excluding) (?:for )?(?:the )?shipping
""")
SENDS = folded_pattern(rf"\breturn|\b(?:send|sending|post|posting|ship|mail|take){_BACK}")
FOR_MONEY = folded_pattern(rf"\b(?:refund|reimburs|money|amount|payment|some\b|part\b)|{FIGURE}")
WHOLE = folded_pattern(r"""
    \b(?:(?:full|whole|entire|complete|total)(?:ly)? (?:purchase )?(?:refund|amount|order|thing
    |price|sum|lot|cost|payment|value)|in full|fully|everything(?! (?:else|but|except)\b)
    |all of (?:it|them|my money|the order|order)|it all|all (?:my|the) money|refund all
    |the rest|whats left|remaining(?: amount| balance)?|remainder|every (?:penny|cent)
    |what i paid|(?:the )?purchase price)\b|^(?:all|full|whole|the total|the lot)(?: please)?$
""")
NOT_WHOLE = folded_pattern(r"""
    \b(?:not|dont|no need)(?: (?:need|want|expect|asking|for|refund|me|the|a|an|my|of|it|in))*
    [ ](?:full|whole|entire|all(?! that)|everything)\b(?! (?:is|was|are|were|good|bad)\b)
""")
_FEES = r"""
    tax(?:es)?|vat|gst|hst|duty|duties|tariffs?|fees?|surcharges?|postage|tips?|gratuity|deposit
    |difference|discount(?:s|ed)?|coupons?|vouchers?|promo\w*|cashback|prorat\w+|pro rata
"""
MONEY_TALK = folded_pattern(rf"""
    \b(?:{_FEES}|over ?(?:charg|pai|pay|bill)\w+|cheaper|price[sd]?|on sale|too much|reduced
    |marked down|(?:charged|billed|paid|debited|payment|took)(?: \w+){{0,3}} (?:twice|double|extra
    |more|again)|double (?:charg|bill)\w+|duplicate (?:charge|payment)|charges|an extra
    |(?:charged|billed|paid|pay)(?: me| us)? for(?! (?:it|this|that|them|something|nothing
    |(?:the |my |an? |this )?(?:order|{ITEM}))(?!\w))|(?:shipping|delivery) (?:costs?|charge)
    |free (?:shipping|delivery)|(?:shipping|delivery) (?:\w+ ){{1,4}}free|percent\w*
    |split(?:ting)? (?:it|the (?:cost|bill))|(?:something|anything|money) off|(?:we|you) agreed
    |^(?:agreed|discussed)|(?:small|smaller|modest|token|that|this|same|agreed) (?:amount|sum)
    |what (?:i|we|you) (?:asked|said|offered|discussed)|(?:neednt|(?:doesnt|not) (?:have|need) to)
    [ ]be (?:all|everything|the (?:full|whole)))\b
""")
PART = folded_pattern(rf"""
    \b(?:{_FEES}|shipping(?! label| it| them)|delivery|handling|charges?|costs?|extra|excess|balance
    |part|partial(?:ly)?|partly|portion|fraction|bit|little|most|some|share|insurance)\b
""")
ONLY_A_PART = folded_pattern(rf"""
    (?:the |my )?(?:shipping|delivery|handling)(?: (?:on|for|of|order|{OTHER}))*
""")
NOUN_PHRASE = folded_pattern(r"(?:the|my|an?|for|some)\b")
A_THING = folded_pattern(rf"""
    \b(?:return|returning|refund|send back|send|sending|post|ship|mail|just|only)(?: for| of| on)?
    [ ](?:(?:the|my|this|these|those|an?|some|two) (?!(?:\w+ )?(?:order|purchase|money|amount
    |payment
    |rest|lot|thing|package|parcel|delivery|goods|stuff|request|card|total|refund|return|label
    |{ITEM}|{FIGURE}|{OTHER}|back)(?!\w))|something|one\b|\d)
""")
ONE_OF_SEVERAL = folded_pattern(rf"""
    (?<!no )(?<!this )(?<!that )\b(?:one|\d|some|a few|a couple) (?:of (?:them|these|those|the
    (?! {ITEM}))|is|was|are|were|arrived|came|broke|items?|things?|products?)\b
    |\b(?:return|refund|send back) (?:an item|something)|\b(?:part|some|most) of (?:my|the) order
""")
# In "the gift wrap was torn, refund it", the thing that "it" stands for decides how much.
POINTS_BACK = folded_pattern(r"""
    \b(?:(?:refund|reimburse)(?: me)?(?: for| on)?|back (?:for|on)) (?:it|that|this|them|those
    |these)
    (?: please| now| asap| then)?$|\b(?:it|that|this|them|those|these) (?:refunded|reimbursed)
""")
SUBJECT = folded_pattern(r"""
    (.+?) (?:is|are|was|were|has|have|had|never|\w+nt|did|does|came|broke|\w+ed)\b
""")
LACKS = folded_pattern(
    r"\b(?:missing|not included|wasnt included|left out|(?:not|wasnt) in the box)\b"
)
# What shows that a clause tells of something, and is not just the name of a thing.
TELLS = folded_pattern(rf"""
    \b(?:i|im|ive|id|ill|we|you|youre|it|its|they|theyre|this|that|thats|he|she|there|theres|is|are
    |was|were|has|have|had|does|did|do|will|can|not|no|never|nothing|too|very|still|already
    |(?:do|does|did|is|was|are|were|has|have|could|would|wo|ca)nt|\w{{2,}}ed|\w{{3,}}ly
    |broke|broken|came|got|went|fell|took|sent|torn|tore|bent|stuck|lost|stolen|blew|ran|dead|late
    |missing|wrong|bad|poor|awful|terrible|horrible|faulty|defective|useless|rubbish|junk|garbage
    |crap|ugly|fake|cheap|flimsy|dirty|wet|damage|defect|quality|mistake|waste|scam|unacceptable
    |doa|ridiculous|disappointing|unhappy|duplicate|reason|sake|regards|order|what|how|why|where)\b
    |^(?:(?:the|my) \S+(?: \w+)?|{ITEM}) \w+[^s\W]s(?<!fees)(?<!costs)\b
""")
OTHER_REQUEST = folded_pattern(r"""
    (?:please |also )*(?:cancel|tell|let|send|email|call|confirm|close|change|track|check|delete
    |where|when|how|remove|unsubscribe|do)\b
""")

ASKS_FOR = folded_pattern(rf"""
    \b(?:(?:refund(?:ed)?|reimbursed?|compensated?|compensation|credit(?:ed)?)
    (?: (?:me|us|back|of|for|on|from|the|an?|my|order|{OTHER}|{ITEM}))*
    |give|send|want|like|need|accept|owe[ds]?|make (?:it|that)|(?:how|what) about|meant?
    |overcharged|overpaid|settle for|ask(?:ed|ing)? for|amount(?: is)?)
    (?: (?:me|us|back|of|by|the|an?|my|just|only|about|around|another|extra|additional|further))* $
""")
AFTER_A_SUM = folded_pattern(rf"""
    $| (?:{OTHER}|(?:on|of|from|for|off|to|towards|back|more|extra|please|pls|plz|instead|only|now
    |is|would|will|should|sounds|seems|works|then|too|asap|today|again|ok|okay|order(?= {OTHER})
    |rather|not|in
    |as|thx|cheers|refund(?:ed)?|reimburse\w+|credited|returned|maybe|exactly|that
    |(?:\w+ )?(?:refund|credit|compensation|deposit|fee|charge|overcharge)|{_FEES}|shipping)\b)
""")
# As the whole of a message, this answers "how much?".
CAME_TO = folded_pattern(rf"""
    (?:it|that|(?:the )?(?:\w+ )?(?:{_FEES}|shipping|delivery|charge)) (?:is|was|came to|costs?)
    [ ](?:about )?{FIGURE}
""")
STATES = folded_pattern(r"\b(?:is|its|thats|was|be|been|are)\b")
THE_REST = folded_pattern(r"\b(?:the rest|whats left|remaining|remainder)\b")
OWED = folded_pattern(r" (?:too much|extra|more)\b")
PAID = folded_pattern(r"""
    \b(?:paid|pay|spent|costs?|charged|billed|was|were|worth|priced?(?: at| is)?|came to|is now
    |its now|(?:order )?total is|(?:bought|ordered|purchased|got)(?: \S+){0,6} (?:for|at)
    |already (?:refunded|got|had|received)|you (?:refunded|gave|sent))
    (?: (?:me|you|us|about|around|like|almost|only|just))? $
""")
TAKEN_BACK = folded_pattern(r"""
    \b(?:not|dont|no need|instead of|rather than)
    (?: (?:need|want|expect|asking|for|refund|me|the|a|an|my|in))* $
""")
ARITHMETIC = folded_pattern(rf"""
    \b(?:each|every|per|apiece|times|twice|double|x|less|minus|of (?:the )?(?:tax|shipping))\b|[+×/]
    |^ (?:to|off|from) (?:the )?(?:{FIGURE}|\d)|^ (?:off|from) the (?:total|refund)
""")
PER_PIECE = folded_pattern(r"(?:for )?\b(?:each|per|apiece|times|twice|x|at most|at least)\b")
CORRECTS = folded_pattern(
    r"\b(?:meant?|make (?:it|that)|actually|sorry|no|wait|rather|better|instead|oops)\b"
)
ADDS = folded_pattern(rf"""
    \b(?:another|additional|further)(?: refund of)? {FIGURE}
    |{FIGURE} (?:more|on top|as well|in addition)\b
""")
SPOKEN_NUMBER = folded_pattern(r"""
    \b(?:(?:twen|thir|for|fou?r|fif|six|seven|eigh|nine)ty|(?:thir|four|fif|six|seven|eigh|nine)teen
    |ten|eleven|twelve|hundreds?|fiver|tenner|grand|halfway|halves|thirds|quarters|eighths?)\b
    (?! of times)
""")
