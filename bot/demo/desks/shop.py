"""Lumen sells lamps and rugs. The user's own help articles and baton.toml apply to it."""

from bot.demo.desk import A_PERSON, SUPPORT_CHANNEL, TICKETS, DemoDesk, channel
from bot.lab.sandbox import Member
from bot.lab.sandbox.page.scene import Suggestion
from tools.orders import sample

ANA = Member("U0ANA", "Ana Silva", sample.ANA)
BEN = Member("U0BEN", "Ben Okafor", sample.BEN)
GUEST = Member("U0CHLOE", "Chloe Martin", None, team_id="T0ELSEWHERE")
SAM = Member("U0SAM", "Sam Rivera", "sam@lumen.example")
PRIYA = Member("U0PRIYA", "Priya Nair", "priya@lumen.example")
NOOR = Member("U0NOOR", "Noor Haddad", "noor@lumen.example")
CUSTOMERS, STAFF = (ANA, BEN, GUEST), (SAM, PRIYA, NOOR)

NOTES = {
    ANA.id: "Has four orders, 1001 to 1004.",
    BEN.id: "Has one order on its way, and an old one.",
    GUEST.id: "A Slack Connect guest with no e-mail. Staff can link her to ben@example.com.",
}
SUGGESTIONS = {
    ANA.id: (
        Suggestion("Refund $80", "Please refund $80 on order 1001"),
        Suggestion("Track an order", "Where is order 1002?"),
        Suggestion("Ask a question", "How long does shipping take?"),
        Suggestion("Stump the bot", "Can you engrave a name on a lamp?"),
        Suggestion("Refund $20", "One lamp in order 1001 is scratched. Can I have $20 back?"),
        Suggestion("Refund $349", "The rug in order 1004 is fraying. I'd like a full refund."),
        Suggestion("Change an address", "I need to change my delivery address"),
        Suggestion("Three in a row", "hi\nwhere is my order?\n1003", in_a_row=True),
        A_PERSON,
        TICKETS,
    ),
    BEN.id: (
        Suggestion("Track an order", "Hi, has my order shipped yet?"),
        Suggestion("Cancel it", "Actually, just cancel that order"),
        Suggestion("A late refund", "I'd like a refund for the vase"),
        Suggestion("Ask what Ana asked", "Is it possible to get a lamp engraved?"),
        Suggestion("Ask in Chinese", "帮我查订单 2001 到哪了"),
        Suggestion("Ana's order", "Where is order 1001?"),
        A_PERSON,
        TICKETS,
    ),
    GUEST.id: (
        Suggestion("Ask a question", "Do you ship internationally?"),
        Suggestion("Track an order", "Where is my order?"),
        Suggestion("Ticket status", "Any update on my ticket?"),
    ),
}

DESK = DemoDesk(
    name="shop",
    title="Shop",
    system="shop",
    folder=None,
    customers=CUSTOMERS,
    staff=STAFF,
    support=(channel(SUPPORT_CHANNEL, "support", *CUSTOMERS),),
    staff_channel_name="support-team",
    notes=NOTES,
    suggestions=SUGGESTIONS,
)
