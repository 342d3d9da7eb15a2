"""The demo page, used in Chromium as a visitor would."""

import re
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import UTC, datetime

import pytest
import pytest_asyncio
from playwright.async_api import Browser, FilePayload, Locator, Page, expect
from slack_sdk.web.async_client import AsyncWebClient

from bot.lab.sandbox import SlackSandbox
from bot.lab.sandbox.page.scene import OrderRow, PaymentRow, TurnRow
from tests.bot.lab.sandbox.browser import chromium
from tests.bot.lab.sandbox.little_bot import (
    ANA,
    BEN,
    BILLING,
    CARD,
    MORE,
    PRIYA,
    SAM,
    STAFF,
    SUPPORT,
    LittleBot,
    mrkdwn,
    new_sandbox,
    plain,
    section,
)
from tests.bot.lab.sandbox.serving import serve
from tests.bot.lab.sandbox.stage import LittleBackstage, demo_app

pytestmark = pytest.mark.asyncio(loop_scope="module")


@dataclass
class Demo:
    page: Page
    slack: SlackSandbox
    bot: LittleBot
    backstage: LittleBackstage
    client: AsyncWebClient
    customer: Locator
    staff: Locator

    async def post_card(self, text: str = "Refund?") -> str:
        return str(
            (await self.client.chat_postMessage(channel=STAFF, text=text, blocks=CARD))["ts"]
        )


async def write(side: Locator, text: str) -> None:
    await side.get_by_role("textbox").fill(text)
    await side.get_by_role("textbox").press("Enter")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser() -> AsyncIterator[Browser]:
    async with chromium() as browser:
        yield browser


@pytest_asyncio.fixture(loop_scope="module")
async def demo(browser: Browser) -> AsyncIterator[Demo]:
    """Every visit is also checked for script errors and for requests to anywhere else."""
    slack = new_sandbox()
    backstage = LittleBackstage(slack.clock)
    requested: list[str] = []
    errors: list[str] = []
    async with slack, serve(demo_app(slack, backstage)) as slack.base_url:
        bot = LittleBot(slack)
        async with bot.over_http(), await browser.new_page(reduced_motion="reduce") as page:
            page.on("request", lambda request: requested.append(request.url))
            page.on("pageerror", lambda error: errors.append(error.message))
            page.on("console", lambda line: errors.append(line.text))
            await page.goto(slack.base_url)
            await expect(page.locator("#connection")).to_have_text("Connected")
            client = AsyncWebClient(slack.bot_token, base_url=slack.api_url)
            sides = page.locator("#customer"), page.locator("#staff")
            yield Demo(page, slack, bot, backstage, client, *sides)
    assert errors == []
    assert [url for url in requested if not url.startswith(f"{slack.base_url}/")] == []


async def test_the_composer_follows_a_thread_until_told_to_start_another(demo: Demo) -> None:
    await demo.customer.get_by_role("button", name="Track an order").click()
    await write(demo.customer, "The lamp")
    await expect(demo.customer.get_by_text("Heard: The lamp")).to_be_visible()
    await expect(demo.customer.get_by_role("radio", name="Continue")).to_be_checked()
    await demo.customer.get_by_role("radio", name="New conversation").check()
    await write(demo.customer, "Something else")

    await expect(demo.customer.locator(".thread")).to_contain_text(["The lamp", "Something else"])
    await expect(demo.customer.locator(".thread.followed")).to_contain_text("Something else")


async def test_private_replies_and_direct_messages_stay_with_their_person(demo: Demo) -> None:
    await write(demo.customer, "/ticket-status T-1042")
    private = demo.customer.locator(".message.private")
    await expect(private).to_contain_text(re.compile("Only visible to you.*T-1042 is open"))
    await demo.customer.get_by_label("You are").select_option(BEN)
    await expect(private).to_have_count(0)

    await demo.customer.get_by_role("button", name="Direct message").click()
    await write(demo.customer, "Psst")
    await write(demo.customer, "Again")
    await expect(demo.customer.locator(".root .prose")).to_have_text(["Psst", "Again"])
    await demo.customer.get_by_label("You are").select_option(ANA)
    await expect(demo.customer.locator(".message")).to_have_count(0)


async def test_staff_can_answer_in_a_customers_thread(demo: Demo) -> None:
    first = await demo.slack.say(ANA, SUPPORT, "First", deliver=False)
    await demo.slack.say(BEN, SUPPORT, "Second", deliver=False)
    await demo.customer.get_by_label("You are").select_option(SAM)
    await demo.customer.locator(f".thread[data-ts='{first.ts}'] .follow").click()
    await write(demo.customer, "Sam here")

    replies = await demo.slack.until(lambda: demo.slack.messages(SUPPORT, first.ts))
    assert (replies[0].user, replies[0].text) == (SAM, "Sam here")


async def test_a_new_card_never_moves_staffs_text_box(demo: Demo) -> None:
    first = await demo.post_card("First")
    await expect(demo.staff.get_by_role("radio", name="First")).to_be_checked()
    second = await demo.post_card("Second")
    await expect(demo.staff.locator(".thread")).to_have_count(2)
    await demo.staff.get_by_role("textbox").fill("@Baton reply Hello")
    await demo.post_card("Third")
    await expect(demo.staff.locator(".thread")).to_have_count(3)
    await demo.page.keyboard.press("Enter")

    [reply] = await demo.slack.until(lambda: demo.slack.messages(STAFF, first))
    assert reply.text == "<@U0BATON> reply Hello"
    await demo.staff.locator(f".thread[data-ts='{second}'] .follow").click()
    await demo.post_card("Fourth")
    await expect(demo.staff.locator(".thread")).to_have_count(4)
    await expect(demo.staff.get_by_role("radio", name="Second")).to_be_checked()

    demo.slack.delete(demo.slack.messages(STAFF)[1])
    await expect(demo.staff.get_by_role("radio", name="New message")).to_be_checked()


async def test_another_customers_question_never_moves_staffs_text_box(demo: Demo) -> None:
    await demo.slack.say(ANA, SUPPORT, "First", deliver=False)
    await demo.customer.get_by_label("You are").select_option(SAM)
    await expect(demo.customer.get_by_role("radio", name="First")).to_be_checked()
    await demo.slack.say(BEN, SUPPORT, "Second", deliver=False)

    await expect(demo.customer.locator(".thread")).to_have_count(2)
    await expect(demo.customer.get_by_role("radio", name="First")).to_be_checked()


async def test_a_private_reply_shows_only_after_a_public_one_and_its_buttons_work(
    demo: Demo,
) -> None:
    root = await demo.slack.say(ANA, SUPPORT, "Which one?", deliver=False)
    thread = {"channel": SUPPORT, "thread_ts": root.ts}
    await demo.client.chat_postEphemeral(user=ANA, text="Too early", **thread)
    await demo.client.chat_postMessage(text="Public", **thread)
    await demo.client.chat_postEphemeral(user=ANA, text="Private", blocks=CARD, **thread)

    private = demo.customer.locator(".replies .message.private")
    await private.get_by_role("button", name="Edit").click()
    await expect(demo.page.get_by_role("dialog")).to_contain_text("Amount")
    await expect(demo.page.get_by_text("Too early")).to_have_count(0)
    [click] = [request.body for request in demo.bot.requests if "actions" in request.body]
    assert (click["container"]["thread_ts"], "message" in click) == (root.ts, False)


async def test_a_card_is_edited_and_approved_by_keyboard(demo: Demo) -> None:
    card = await demo.post_card()
    keys, dialog = demo.page.keyboard, demo.page.get_by_role("dialog")
    edit = demo.staff.get_by_role("button", name="Edit")
    await edit.press("Enter")
    await expect(dialog.get_by_label("Amount")).to_have_value("80")
    await keys.press("Escape")
    await demo.slack.until(lambda: demo.slack.modal(SAM) is None)
    await expect(edit).to_be_enabled()
    await keys.press("Enter")

    await dialog.get_by_label("Amount").fill("90")
    await keys.press("Enter")
    await expect(dialog.get_by_text("That is more than 80.")).to_be_visible()
    await dialog.get_by_label("Amount").fill("60")
    await keys.press("Enter")
    await expect(dialog).to_be_hidden()
    assert demo.bot.amounts == ["60"]

    await demo.client.chat_postMessage(channel=STAFF, thread_ts=card, text="Meanwhile")
    await expect(demo.page.get_by_role("log")).to_contain_text("Baton: Meanwhile")
    await expect(edit).to_be_focused()
    await keys.press("Shift+Tab")
    await keys.press("Enter")
    decided = demo.staff.locator(".root .message")
    await expect(decided).to_contain_text("(edited)@Sam Lee approved v1")
    await expect(decided).to_be_focused()


async def test_mrkdwn_is_drawn_as_slack_draws_it(demo: Demo) -> None:
    text = (
        "*bold _both_* ~gone~ `*code*` snake_case_name 2 * 3 * 4 :tada: <#C0SUPPORT> <!here>\n"
        "> one\n> two\n<https://example.com/a_b_c?d&amp;e|a link> "
        f"<!date^{int(time.time())}^{{date_short_pretty}} at {{time}}|some day>"
    )
    fields = {"type": "section", "fields": [mrkdwn("*Order*\n1001"), plain("*as typed*")]}
    await demo.client.chat_postMessage(channel=STAFF, text="All", blocks=[section(text), fields])

    drawn = demo.staff.locator(".blocks")
    await expect(drawn.locator("strong, em, s, code")).to_have_text(
        ["bold both", "both", "gone", "*code*", "Order"]
    )
    await expect(drawn).to_contain_text("snake_case_name 2 * 3 * 4 🎉 #support @here")
    await expect(drawn.locator("blockquote")).to_have_text("one two")
    await expect(drawn.get_by_role("link")).to_have_attribute(
        "href", "https://example.com/a_b_c?d&e"
    )
    await expect(drawn.locator("time")).to_have_text(re.compile(r"day at \d+:\d\d"))


async def test_markup_in_messages_stays_text(demo: Demo) -> None:
    markup = "<img src=x onerror=alert(1)> <javascript:alert(1)|press> <b>loud</b>"
    await write(demo.customer, markup)
    blocks = [section(markup), {"type": "header", "text": plain(markup)}]
    await demo.client.chat_postMessage(channel=STAFF, text=markup, blocks=blocks)

    await expect(demo.customer.locator(".root .prose")).to_have_text(markup)
    await expect(demo.staff.locator(".blocks > *")).to_have_text([markup, markup])
    await expect(demo.page.locator(".blocks :is(img, a, b)")).to_have_count(0)


async def test_a_permalink_leads_to_its_thread(demo: Demo) -> None:
    root = await demo.slack.say(BEN, demo.slack.dm(BEN), "Wanted", deliver=False)
    reply = await demo.slack.say(BEN, root.channel, "More", root.ts, deliver=False)
    for number in range(10):
        await demo.slack.say(BEN, root.channel, f"Later {number}", deliver=False)
    found = await demo.client.chat_getPermalink(channel=reply.channel, message_ts=reply.ts)
    await demo.client.chat_postMessage(channel=STAFF, text=f"<{found['permalink']}|Open>")
    wanted = demo.customer.locator(".thread.highlighted", has_text="Wanted")

    await demo.staff.get_by_role("link", name="Open").click()
    await expect(wanted).to_be_in_viewport()
    await demo.page.goto(found["permalink"])
    await expect(wanted).to_be_in_viewport()


async def test_a_long_card_thread_folds(demo: Demo) -> None:
    card = await demo.post_card()
    for number in range(6):
        await demo.slack.say(SAM, STAFF, f"Note {number}", card, deliver=False)

    await demo.staff.get_by_role("button", name="Show 3 earlier replies").click()
    await expect(demo.staff.locator(".replies .message")).to_have_count(6)

    await demo.client.chat_postMessage(channel=STAFF, thread_ts=card, text="A line\n" * 100)
    transcript = demo.staff.locator(".replies .blocks").last
    await expect(transcript).to_have_css("height", "110px")
    await demo.staff.get_by_role("button", name="Show more").click()
    await expect(transcript).not_to_have_css("height", "110px")


async def test_backstage_shows_paths_and_money_and_works_the_switches(demo: Demo) -> None:
    page, state, path = demo.page, demo.backstage.state, ["policy", "wait", "wait", "settle"]
    state.turns = [TurnRow(ticket="T-1", said="yes", graph="action", path=path, outcome="Paid")]
    state.payments = [PaymentRow(order="1", kind="refund", amount="$20.00", at=datetime.now(UTC))]
    state.orders = [
        OrderRow(id="1", customer="Ana", items="Lamp", status="new", total="$60", refunded="$20")
    ]
    state.paid_total = "$20.00"
    await page.get_by_role("switch", name="Break the shop").check()
    await page.get_by_role("switch", name="Kill the worker").press("Space")

    await expect(page.locator(".turn .path li")).to_have_text(path)
    await expect(page.locator("#paid-total, #payments b")).to_have_text(["$20.00", "$20.00"])
    await expect(page.locator("[data-order='1']")).to_contain_text("$20 back")
    await expect(page.locator("#worker-state")).to_contain_text("Messages wait")
    await expect(page.locator("#shop-state")).to_contain_text("fails")


async def test_the_page_outlasts_its_server_and_keeps_what_was_typed(browser: Browser) -> None:
    async with await browser.new_page() as page:
        customer, connection = page.locator("#customer"), page.locator("#connection")
        async with new_sandbox() as slack, serve(demo_app(slack, LittleBackstage())) as url:
            await page.goto(url)
            await expect(connection).to_have_text("Connected")
            await write(customer, "Hello")
            await expect(customer.locator(".thread.followed")).to_be_visible()
        await expect(connection).to_contain_text("Baton has stopped")
        await write(customer, "Still there?")
        await expect(customer.get_by_role("alert")).to_contain_text("not running")

        port = int(url.rpartition(":")[2])
        async with new_sandbox() as slack, serve(demo_app(slack, LittleBackstage()), port=port):
            await expect(connection).to_have_text("Reconnected")
            await customer.get_by_role("button", name="Send", exact=True).click()
            await expect(customer.locator(".message .prose")).to_have_text(["Still there?"])


async def test_only_ones_own_messages_can_be_edited_and_deleted(demo: Demo) -> None:
    await demo.slack.say(BEN, SUPPORT, "Not Ana's", deliver=False)
    await write(demo.customer, "A & B, @Sam")
    await expect(demo.customer.get_by_text("Heard: A & B")).to_be_visible()
    await demo.customer.get_by_role("button", name="Edit message").click()
    editor = demo.customer.get_by_label("Edited message")
    await expect(editor).to_have_value("A & B, @Sam Lee")
    await editor.fill("<b>C</b>")
    await editor.press("Enter")
    own = demo.customer.locator(".root .message").last
    await expect(own).to_contain_text(re.compile(r"\(edited\).*<b>C</b>"))

    await demo.customer.get_by_role("button", name="Delete message").click()
    await expect(own).to_have_text("This message was deleted.")
    await demo.slack.until(lambda: demo.bot.events[-1].get("message", {}).get("hidden"))
    changes = [event["message"]["text"] for event in demo.bot.events if "message" in event]
    assert changes == ["&lt;b&gt;C&lt;/b&gt;", "This message was deleted."]


async def test_an_attached_image_shows_and_any_other_file_is_a_download(demo: Demo) -> None:
    photo = await demo.page.screenshot(clip={"x": 0, "y": 0, "width": 40, "height": 30})
    await demo.staff.locator("[type=file]").set_input_files(
        [
            FilePayload(name="lamp.png", mimeType="image/png", buffer=photo),
            FilePayload(name="wrong.txt", mimeType="text/plain", buffer=b"no"),
            FilePayload(name="<i>logo.svg", mimeType="image/svg+xml", buffer=b"<svg/>"),
        ]
    )
    await demo.staff.get_by_role("button", name="Remove wrong.txt").click()
    await demo.staff.get_by_role("button", name="Send", exact=True).click()

    files = demo.staff.locator(".message .files")
    await expect(files.get_by_alt_text("lamp.png")).to_have_js_property("naturalWidth", 40)
    await expect(files.locator("a[download]")).to_have_text(["<i>logo.svg1 KB"])
    [message] = demo.slack.messages(STAFF)
    assert [file.data for file in message.files] == [photo, b"<svg/>"]


async def test_the_home_tab_has_working_buttons_menus_and_forms(demo: Demo) -> None:
    dialog, home = demo.page.get_by_role("dialog"), demo.staff.get_by_label("Home tab")
    await demo.customer.get_by_role("button", name="Home").click()
    await expect(demo.customer.get_by_label("Home tab")).to_contain_text("Waiting for @Ana")
    await demo.staff.get_by_role("button", name="Home").click()
    await home.get_by_role("button", name="Edit").click()
    await dialog.get_by_role("button", name="Cancel").click()
    await demo.staff.get_by_label("You are").select_option(PRIYA)
    await expect(home).to_contain_text("Waiting for @Priya")

    await home.get_by_label("More").select_option("Assign")
    await expect(dialog.get_by_label("Owner")).to_have_value(SAM)
    await dialog.get_by_label("Owner").select_option(PRIYA)
    await dialog.get_by_label("Priority").select_option("High")
    await dialog.get_by_role("button", name="Save").click()
    await expect(dialog).to_be_hidden()
    [sent] = demo.bot.assignments
    assert sent["owner"]["selected_user"] == PRIYA
    assert sent["priority"]["selected_option"]["value"] == "high"
    assert (sent["category"]["selected_option"], sent["note"]["value"]) == (None, None)


async def test_a_link_on_home_leads_to_a_routed_card_whose_menu_works(demo: Demo) -> None:
    card = await demo.client.chat_postMessage(channel=BILLING, text="Card", blocks=[MORE])
    await expect(demo.staff.locator(".channels .unread")).to_have_text("# billing")
    await demo.staff.get_by_role("button", name="Home").click()
    await expect(demo.staff.get_by_label("Home tab")).to_contain_text("Waiting for @Sam")
    found = await demo.client.chat_getPermalink(channel=BILLING, message_ts=card["ts"])
    view = {"type": "home", "blocks": [section(f"<{found['permalink']}|Open>")]}
    await demo.client.views_publish(user_id=SAM, view=view)

    await demo.staff.get_by_role("link", name="Open").click()
    await demo.staff.locator(".highlighted").get_by_label("More").select_option("Assign")
    await expect(demo.page.get_by_role("dialog")).to_contain_text("Owner")
    await expect(demo.staff.locator(".channels .unread")).to_have_count(0)


async def test_lines_in_a_row_and_a_broadcast_reply_stand_in_the_channel(demo: Demo) -> None:
    await demo.customer.get_by_role("button", name="Two in a row").click()
    await expect(demo.customer.get_by_role("radio", name="“anyone?”")).to_be_checked()
    await demo.customer.get_by_role("button", name="Also send to the channel").click()
    await write(demo.customer, "Loudly")
    await write(demo.customer, "Quietly")

    await expect(demo.customer.get_by_text("Heard: Quietly")).to_be_visible()
    await expect(demo.customer.locator(".root .prose")).to_have_text(["hi", "anyone?", "Loudly"])
    await demo.customer.get_by_role("button", name="In the thread “anyone?”").click()
    await expect(demo.customer.locator(".highlighted .replies")).to_contain_text("Loudly")


async def test_times_follow_the_skipped_clock(demo: Demo) -> None:
    await write(demo.staff, "Before")
    times = demo.staff.locator(".byline time")
    await expect(times).to_have_count(1)
    await demo.page.get_by_role("button", name="1 week").click()
    await expect(times).to_have_text(re.compile(r"\w{3}, .*, \d+:\d\d"))
    await write(demo.staff, "After")

    await expect(times.nth(1)).to_have_text(re.compile(r"^\d+:\d\d"))
    shown = await demo.page.locator("#demo-time").get_attribute("datetime")
    in_a_week = pytest.approx(time.time() + 7 * 86_400, abs=60)
    assert datetime.fromisoformat(shown or "").timestamp() == in_a_week
    assert float(demo.slack.all_messages()[-1].ts) == in_a_week
