"""Marlow's IT and people teams, whose customers are their colleagues."""

from pathlib import Path

from bot.demo.desk import A_PERSON, SUPPORT_CHANNEL, TICKETS, DemoDesk, channel
from bot.lab.sandbox import Channel, Member
from bot.lab.sandbox.page.scene import Suggestion

ZOE = Member("U0ZOE", "Zoe Tanaka", "zoe@marlow.example")
LUIS = Member("U0LUIS", "Luis Ortega", "luis@marlow.example")
KOFI = Member("U0KOFI", "Kofi Mensah", "kofi@marlow.example")
HANA = Member("U0HANA", "Hana Novak", "hana@marlow.example")
DANA = Member("U0DANA", "Dana Whitfield", "dana@marlow.example")
OMAR = Member("U0OMAR", "Omar Farouk", "omar@marlow.example")

DESK = DemoDesk(
    name="internal",
    title="Internal desk",
    system="directory",
    folder=Path(__file__).parent,
    customers=(ZOE, LUIS),
    staff=(KOFI, HANA),
    approvers=(DANA, OMAR),
    support=(channel(SUPPORT_CHANNEL, "help", ZOE, LUIS, KOFI, HANA, DANA, OMAR),),
    staff_channel_name="help-desk",
    private=(Channel("C0PEOPLE", "people-team", {HANA.id}, private=True),),
    notes={
        ZOE.id: "Her manager approves her requests. To decide one, be Dana on the right.",
        LUIS.id: "New this month. Dana is his manager too.",
        KOFI.id: "In IT. Confidential tickets are hidden from him: be Hana to see them.",
        HANA.id: "In the people team. Confidential tickets go only to her channel.",
        DANA.id: "A manager, and not staff. She sees only what she is asked to decide.",
        OMAR.id: "Owns Salesforce, and approves access to it after the manager has.",
    },
    suggestions={
        ZOE.id: (
            Suggestion("Ask for Figma", "I need access to Figma"),
            Suggestion("Two approvers", "Can I get a Salesforce seat?"),
            Suggestion("Ask a question", "How do I connect to the VPN?"),
            Suggestion("Something confidential", "I want to report that a colleague bullies me"),
            Suggestion("Fill in a form", "We have a new starter next month"),
            Suggestion("A lost laptop", "I left my laptop on the train"),
            TICKETS,
        ),
        LUIS.id: (
            Suggestion("Book time off", "I'd like next Friday off"),
            Suggestion("Ask a question", "How do I claim expenses?"),
            Suggestion("List my apps", "Which apps do I have?"),
            A_PERSON,
            TICKETS,
        ),
    },
)
