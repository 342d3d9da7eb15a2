"""A customer that is a company: its channel, its name on everything, and its own rules."""

from datetime import timedelta

import pytest

from baton.errors import SetupError
from bot.config.baton_toml import Config
from bot.config.spreadsheets import read_accounts
from bot.lab.sandbox import Upload
from tests.desks.conftest import HANK, MINDY, on_slack
from tests.support.office import ANA, BEN, BILLING, LENA, PRIYA, SAM

PERSON = "I want to talk to a person"


def globex(company, **more):
    table = {"name": "Globex Freight", "channels": [company.shared], "tier": "Enterprise"}
    return {"globex": table | {"domains": ["globex.example"]} | more}


async def test_a_shared_channel_is_an_account_with_no_setting_at_all(company):
    await company.open_for()
    await company.thread(HANK).say(PERSON)
    await company.customers.conversation(ANA).say(PERSON)

    theirs, anothers = company.staff.cards()
    assert "Account\n#ext-globex" in theirs.shown
    assert "Account" not in anothers.shown
    assert "Hank Scorpio, #ext-globex" in (await company.staff.command(SAM)).shown


async def test_an_account_sets_the_deadline_and_the_owner_and_plugins_learn_of_it(company):
    await company.open_for(
        accounts=globex(company, owner="priya@example.com"),
        deadlines={"tiers": {"enterprise": {"first_response": {"normal": 20}}}},
    )
    answer = await company.thread(HANK).say("Which plan are we on?")
    assert f"Globex Freight is enterprise in {company.shared}." in answer.shown

    await company.thread(MINDY).say(PERSON)
    card, ticket = company.staff.card("reply"), await company.ticket("T-1002")
    assert "Globex Freight · enterprise" in card.shown
    assert "With Priya Nair" in card.shown
    assert "due" in card.shown
    assert ticket.due - ticket.handover.at == timedelta(minutes=20)


@on_slack
async def test_routes_and_policy_go_by_tier_and_a_direct_message_by_its_address(company):
    company.shop.add_order("5001", "hank@globex.example", "delivered", "120.00")
    generous = {"name": "Enterprise", "decision": "auto_approve", "tier": "enterprise"}
    await company.open_for(
        accounts=globex(company),
        routes=[{"channel": BILLING, "tier": "enterprise", "assign_to": LENA}],
        policy={"refund": [generous, {"name": "Others", "decision": "needs_approval"}]},
    )
    await company.direct(HANK).request("refund $80 on order 5001")
    await company.customers.conversation(ANA).request("refund $10 on order 1001")
    assert company.paid == [("5001", "80.00")]

    await company.direct(HANK).say(PERSON)
    [card] = company.cards_in(BILLING)
    assert "With Lena Berg" in card.shown


@pytest.mark.parametrize("shared", [False, True])
async def test_orders_stay_each_persons_own_unless_the_account_shares_them(company, shared):
    company.shop.add_order("5001", "hank@globex.example", "shipped", "120.00", item="Pallet jack")
    await company.open_for(accounts=globex(company, share_orders=shared))

    assert (
        "has shipped" in (await company.thread(MINDY).say("where is order 5001?")).shown
    ) == shared
    assert "has shipped" not in (await company.thread(MINDY).say("where is order 1002?")).shown


async def test_colleagues_see_their_channels_open_tickets_and_asking_opens_none(company):
    await company.open_for()
    await company.thread(HANK).say("The export to CSV fails with error 500, please fix it")
    await company.direct(HANK).say("My secret project needs a person, please")
    await company.customers.conversation(ANA).say(PERSON)

    listed = (await company.thread(MINDY).say("what is the status of my tickets?")).shown
    assert "Hank Scorpio: “The export to CSV fails" in listed
    assert "T-1002" not in listed
    assert "T-1003" not in listed
    assert await company.ticket("T-1004") is None


@on_slack
async def test_a_list_has_open_tickets_first_from_every_way_in(company):
    await company.open_for({"BATON_API_TOKEN": "for-customers"})
    await company.customers.conversation().say(PERSON)
    for _ in range(9):
        chat = company.customers.conversation()
        await chat.say("Where is order 1002?")
        await chat.say("thanks, bye")
    api = company.platforms["api"].conversation(ANA)
    await api.post("My lamp flickers and I want to talk to a person")
    await company.settle()

    lines = (await company.staff.command(ANA)).shown.splitlines()
    assert "“My lamp flickers" in lines[1]
    assert f"“{PERSON}” T-1001" in lines[2]


async def test_everyone_of_ours_silences_the_bot_and_stops_the_clock_but_cannot_approve(company):
    company.shop.add_order("5001", "hank@globex.example", "delivered", "120.00")
    await company.open_for()
    chat = company.thread(HANK)
    await chat.request("refund $80 on order 5001")
    await chat.say(PERSON)

    await chat.say_unanswered("Looking into it, the fix ships tonight", user=BEN)
    await chat.say_unanswered("great, and where is order 5001?")
    assert "response" in [entry.kind for entry in await company.timeline()]
    await company.staff.click(BEN, company.staff.card("approve"), "approve")
    assert company.paid == []

    await company.thread(BEN).say_unanswered("Release 4.2 is out today!")
    assert await company.ticket("T-1002") is None


async def test_staff_see_other_tickets_and_merge_two(company):
    await company.open_for()
    hank, mindy = company.thread(HANK), company.thread(MINDY)
    await hank.say("The export to CSV fails with error 500, I want to talk to a person")
    await mindy.say("Our exports keep crashing, can I talk to a person?")
    await company.customers.conversation(ANA).say(PERSON)
    first, second, _ = company.staff.cards()
    await company.staff.talk(second, "same bug as Hank's")

    await company.staff.click(SAM, second, "related")
    assert "T-1001 · Hank Scorpio" in company.staff.under(second)
    assert "T-1003" not in company.staff.under(second)
    assert "could not read" in await company.staff.submit(SAM, second, "merge", "T-1003")
    await company.staff.submit(SAM, second, "merge", "1001")

    assert "T-1001" in mindy.last.shown
    assert not company.staff.now(second).buttons
    assert "Our exports keep crashing" in company.staff.under(first)
    assert "same bug as Hank's" in company.staff.under(first)
    await mindy.say_unanswered("It also happens with PDF")
    assert "It also happens with PDF" in company.staff.under(first)
    await company.staff.click(SAM, first, "resolve")
    assert "T-1002 was merged into T-1001, which is now resolved" in mindy.last.shown


async def test_edits_and_deletions_follow_a_merged_ticket_to_the_other_card(company):
    await company.open_for()
    staff, mindy = company.staff, company.thread(MINDY)
    await company.thread(HANK).say(PERSON)
    before = await mindy.post("My badge is 4471. I want to talk to a person")
    await company.settle()
    first, second = staff.cards()
    note = await staff.talk(second, "she sounds cross")
    await staff.submit(SAM, second, "merge", "1001")
    after = await mindy.post("It fails on Mondays")
    await company.customers.edit(after, "It fails on Fridays")
    copied = ("4471", "sounds cross", "Mondays", "Fridays")
    assert all(words in staff.under(first) for words in copied)

    await company.customers.remove(after)
    await staff.remove(note)
    await staff.click(SAM, first, "resolve")
    await mindy.say("How long does shipping take?")  # which reopens her own ticket
    await company.customers.remove(before)

    assert [words for words in copied if words in staff.under(first)] == []
    assert PERSON in staff.under(first)
    assert (await company.ticket("T-1001")).status == "resolved"


@on_slack
async def test_a_deleted_file_goes_from_the_card_that_its_ticket_was_merged_into(company):
    await company.open_for()
    mindy = company.thread(MINDY)
    await company.thread(HANK).say(PERSON)
    await mindy.say(PERSON)
    first, second = company.staff.cards()
    await company.staff.submit(SAM, second, "merge", "1001")
    sent = await mindy.post("", files=[Upload("passport.png", b"oops")])
    await company.settle()

    def copies():
        posted = company.app.messages(first.channel, first.ts)
        return [file.data for message in posted for file in message.files if file.data]

    assert copies() == [b"oops"]
    await company.customers.remove(sent)
    assert copies() == []


async def test_a_ticket_that_is_split_off_has_a_thread_and_a_card_of_its_own(company):
    await company.open_for()
    await company.thread(HANK).say(PERSON)
    await company.staff.submit(PRIYA, company.staff.card("split"), "split", "The invoice for May")

    [opener] = company.cards_in(company.shared)
    card = company.staff.card("reply")
    assert "T-1002 for Hank Scorpio" in opener.shown
    assert "“The invoice for May”" in opener.shown
    assert "The invoice for May" in card.shown
    await company.staff.talk(card, "@Baton reply It is on its way")
    await company.app.say(HANK, company.shared, "It has the wrong VAT id", opener.ts)
    await company.settle()
    assert "It is on its way" in company.staff.under(opener)
    assert "wrong VAT id" in company.staff.under(card)


def load(folder, accounts, encoding="utf-8"):
    (folder / "baton.toml").write_text('[csv]\naccounts = "accounts.csv"\n')
    (folder / "accounts.csv").write_bytes(accounts.encode(encoding))
    return Config.load(folder / "baton.toml").accounts


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('name,domains,tier\nMüller AG,"m.example, n.example",Gold\n', "utf-8"),
        ('Name;Domain;Tier;\r\nMüller AG;"m.example;N.example";gold;\r\n;;;\r\n', "cp1252"),
        ("sep=\t\nName \tDomains\tTier\nMüller AG\t@m.example n.example\tgold", "utf-16"),
    ],
)
def test_a_csv_of_accounts_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    [(id, account)] = load(tmp_path, text, encoding).items()
    assert (id, account.name, account.tier) == ("müller_ag", "Müller AG", "gold")
    assert account.domains == ("m.example", "n.example")


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("name,teir\nA,gold", 'the column "teir"'),
        ("name,domains\nA,a.example,b.example", "line 2 has a cell under no heading"),
        ("name,domains\nA,a.example\nB,a.example", "a.example is in both a and b"),
        ("name,domains\nA,gmail.com", "line 2: domains: Anyone can get an address"),
        ("name,tier\nA,gold", "line 2: Give its channels or its domains"),
    ],
)
def test_a_wrong_csv_is_refused_with_its_line_and_its_fix(tmp_path, text, error):
    with pytest.raises(SetupError, match=error):
        load(tmp_path, text)


@on_slack
async def test_a_rule_for_a_tier_that_no_account_has_stops_the_start(company):
    with pytest.raises(SetupError, match=r'no tier "enterprize"\. Did you mean enterprise'):
        await company.open_for(
            accounts=globex(company), routes=[{"channel": BILLING, "tier": "enterprize"}]
        )


async def test_a_ticket_that_one_has_joined_is_among_the_channels_open_ones(company):
    await company.open_for()
    hank = company.thread(HANK)
    await hank.say(PERSON)
    await hank.post("same for us in staging", user=MINDY)
    await company.settle()

    assert "T-1001" in (await company.thread(MINDY).say("what is the status of our tickets?")).shown


def test_an_exports_other_columns_and_its_way_of_writing_accents_change_nothing(tmp_path):
    (tmp_path / "a.csv").write_text("name,domains\nInitéch,initech.example\n")
    (tmp_path / "b.csv").write_text("name,Annual value,domains\nInite\u0301ch,9,initech.example\n")

    assert read_accounts(tmp_path / "a.csv") == read_accounts(tmp_path / "b.csv") != {}


async def test_a_ticket_goes_back_to_the_queue_when_its_owner_leaves_the_staff(company):
    await company.open_for()
    await company.customers.conversation(ANA).say(PERSON)
    await company.staff.click(SAM, company.staff.card("take_over"), "take_over")

    remove = company.slack.admin.remove if company.is_slack else company.teams.remove_member
    await remove(SAM, company.staff.staff)
    await company.settle()

    assert (await company.ticket()).owner is None
