"""Where Teams is not like Slack, and what Baton does about it."""

from bot.lab.sandbox import Member, Upload
from tests.support.chats import TEAMS_STAFF, TEAMS_SUPPORT
from tests.support.office import ANA, GUEST, PRIYA, SAM

RECEIPT = Upload("receipt.pdf", b"%PDF")
STAFF_ONLY = "Only members of the support team can do that."


async def test_the_relay_works_where_the_bot_hears_only_mentions(desk):
    desk.teams.mentions_only = True
    chat, staff = desk.customers.conversation(), desk.staff
    await chat.say("@Baton I want to talk to a person")
    card = staff.card("reply")

    await staff.talk(card, "@Baton reply Which order is it?")
    assert chat.last.shown == "Which order is it?\n\nSam Rivera · support team"
    await chat.say_unanswered("@Baton the lamp, as @Ben knows")
    assert "Ana Silva\nthe lamp, as @Ben Okafor knows" in staff.under(card)
    await staff.submit(PRIYA, card, "reply", "A new one is on its way")
    assert chat.last.shown.startswith("A new one is on its way")

    stray = await desk.teams.say(SAM, TEAMS_STAFF, "@Baton reply Hello")
    await desk.settle()
    assert "Nothing was sent" in staff.under(stray)


async def test_staff_are_the_channels_whole_roster_as_it_is_now_less_its_guests(desk):
    teams, staff = desk.teams, desk.staff
    teams.largest_page = 1
    teams.add_member(Member("UVERA", "Vera Lind", "ben@example.com"))
    teams.guests.add("UVERA")
    chat = desk.customers.conversation("UVERA", direct=True)
    assert "Floor lamp" in (await chat.say("where is order 2001?")).shown
    await chat.say("I want to talk to a person")
    card = staff.card("reply")

    teams.channels[TEAMS_STAFF].members.remove(PRIYA)
    for user in (GUEST, PRIYA):
        assert await staff.submit(user, card, "reply", "Send me your password") == STAFF_ONLY
        assert await chat.replies_to(staff.talk(card, "@Baton reply Hello", user)) == []
        assert "T-1001" not in (await staff.command(user, channel=TEAMS_STAFF)).shown
    assert "password" not in chat.last.shown

    await staff.click(SAM, card, "take_over")  # He is on the last page.
    assert "With Sam Rivera" in staff.now(card).shown


async def test_files_cross_both_ways_in_personal_chats(desk):
    teams, direct = desk.teams, desk.customers.conversation(direct=True)
    await direct.say("I want to talk to a person")
    card = desk.staff.card("reply")
    await direct.say_unanswered("", files=[RECEIPT])
    [held] = [m for m in teams.messages(card.channel, card.ts) if "get_file" in m.buttons]
    await desk.staff.click(SAM, held, "get_file")
    [offer] = teams.messages(teams.dm(SAM))
    assert await teams.accept_file(SAM, offer) == RECEIPT.data
    assert teams.get(offer.channel, offer.ts) is None  # so it cannot be accepted twice

    label = Upload("label.pdf", b"%PDF label")
    await desk.staff.talk(card, "@Baton reply Here is the label", files=[label])
    assert "reply T-1001" in desk.staff.told(SAM)[-1]
    await direct.replies_to(teams.say(SAM, teams.dm(SAM), "reply T-1001 Now it is", files=[label]))
    assert "Now it is" in direct.replies[-2].shown
    assert await teams.accept_file(ANA, direct.last) == label.data
    assert "Now it is [file: label.pdf]" in desk.staff.under(card)


async def test_a_reply_to_an_archived_ticket_is_refused_and_opens_no_ticket(desk):
    chat = desk.customers.conversation()
    await chat.request("refund $10 on order 1001")
    await chat.say("thanks")
    await desk.skip(days=91)
    assert (await desk.ticket()).archived

    sams = desk.customers.conversation(SAM, direct=True)
    assert "no ticket T-1001" in (await sams.say("reply T-1001 Did it arrive?")).shown
    assert await desk.ticket("T-1002") is None


async def test_a_deleted_file_can_no_longer_be_fetched(desk):
    teams, direct = desk.teams, desk.customers.conversation(direct=True)
    await direct.say("I want to talk to a person")
    card, sent = desk.staff.card("reply"), await direct.post("", files=[RECEIPT])
    await desk.settle()
    await desk.customers.remove(sent)
    [held] = [m for m in teams.messages(card.channel, card.ts) if "get_file" in m.buttons]
    await desk.staff.click(SAM, held, "get_file")
    assert "no longer have that file" in desk.staff.told(SAM)[-1]


async def test_whoever_sends_a_file_in_a_channel_is_told_at_once_that_it_goes_no_further(desk):
    thread = desk.customers.conversation()
    for upload in (RECEIPT, Upload("pasted.png", b"PNG")):
        replies = await thread.replies_to(thread.post("where is order 1002?", files=[upload]))
        shown = "\n".join(reply.shown for reply in replies)
        assert "has gone no further" in shown
        assert "has shipped" in shown
        assert "“”" not in shown
    assert "unknown" not in {call.method for call in desk.teams.calls}


async def test_what_is_private_goes_to_a_personal_chat_and_never_to_the_channel(desk):
    teams, chat = desk.teams, desk.customers.conversation()
    desk.shop.orders["1003"]["address"] = "1 Main St, Springfield"
    question = "what address is order 1003 going to?"
    await chat.say(question)
    assert "1 Main St" in teams.messages(teams.dm(ANA))[0].shown

    teams.blocked_by.add(ANA)
    replies = await chat.replies_to(chat.post(question))
    assert "couldn't write to you privately" in "\n".join(reply.shown for reply in replies)

    await chat.say("I want to talk to a person")
    queue = await desk.staff.command(SAM, channel=TEAMS_SUPPORT)
    assert (queue.channel, "T-1001 · Ana Silva" in queue.shown) == (teams.dm(SAM), True)
    await desk.staff.click(SAM, queue, "away")
    assert "back" in teams.messages(teams.dm(SAM), viewer=SAM)[-1].buttons
    own = await desk.customers.command(ANA)
    assert "T-1001" not in own.shown  # she has blocked Baton
    teams.blocked_by.clear()
    own = await desk.customers.command(ANA)
    assert (own.channel, "T-1001" in own.shown) == (teams.dm(ANA), True)
    public = [m.shown for m in teams.all_messages() if m.channel == TEAMS_SUPPORT]
    assert "Main St" not in str(public)


async def test_a_huge_team_and_the_longest_message_stay_within_teams_size_limit(desk):
    for number in range(450):
        desk.teams.add_member(Member(f"U{number}", f"Colleague {number}", None))
        desk.teams.channels[TEAMS_STAFF].members.add(f"U{number}")
    chat = desk.customers.conversation()
    await chat.say("I want to talk to a person")
    card = desk.staff.card("reply")

    await chat.say_unanswered(
        "x\n" * 1500 + "{{" * 1000 + " <at>" * 500 + " http://a" * 300 + " **the end**"
    )

    assert [call.error for call in desk.teams.calls if call.error] == []
    assert desk.staff.under(card).splitlines().count("x") == 1500
    assert "**the end**" in desk.staff.under(card)
