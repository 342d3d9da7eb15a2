"""`baton demo` in Chromium, as a new user meets it: installed from the wheel, with no extras."""

import pytest
from playwright.async_api import expect

from tests.bot.lab.sandbox.browser import chromium
from tests.deployment.wheel import install_wheel
from tests.support.process import BatonProcess, run_baton
from tools.language.minilm import save_model


@pytest.mark.timeout(180)
async def test_the_demo_tells_the_main_story_across_a_kill_with_no_outside_request(tmp_path):
    expect.set_options(timeout=30_000)
    baton, folder = install_wheel(tmp_path), tmp_path / "own"
    (folder / "bot").mkdir(parents=True)
    for namesake in ("tools.py", "graph.py", "baton.py", "bot/__init__.py"):
        (folder / namesake).write_text("raise SystemExit('a file of the user was imported')")
    save_model(folder / "model")
    settings = {"BATON_MODEL_DIR": "model", "PYTHONPATH": "", "PYTHONSAFEPATH": ""}
    settings["PYTHONDONTWRITEBYTECODE"] = "1"  # its compiled files are borrowed
    ignored = {"REDIS_URL": "redis://127.0.0.1:1", "BATON_ORDERS": "http://127.0.0.1:1"}
    demo = BatonProcess("demo", folder, program=baton, **settings, **ignored)
    async with demo, chromium() as browser:
        page, requested = await browser.new_page(), []
        page.on("request", lambda request: requested.append(request.url))
        await page.goto(demo.url)
        customer, staff = page.locator("#customer"), page.locator("#staff")
        workspace = f"{demo.url}/demo/workspace"

        async def suggest(label):
            await customer.get_by_role("button", name=label, exact=True).click()

        async def write(side, text):
            await side.get_by_role("textbox").fill(text)
            await side.get_by_role("textbox").press("Enter")

        async def shows(side, words):
            await expect(side.locator(".message", has_text=words).last).to_be_visible()

        await suggest("Track an order")
        await shows(customer, "The tracking number is 1Z999AA10123451002")
        await expect(page.locator(".turn .path").first.locator("li")).to_have_text(
            ["intent", "business", "monitor"]
        )
        await suggest("Ask a question")
        await expect(customer.get_by_role("link", name="Shipping times")).to_be_visible()

        await suggest("Refund $20")
        await customer.locator("[data-action=confirm]").click()
        await expect(page.locator("#paid-total")).to_have_text("$20.00")
        await suggest("Refund $80")
        await shows(customer, "I'll refund $80.00")
        await write(customer, "yes")
        await shows(staff, "Approval needed")

        # The deadline is the worker's to notice, and it is another process.
        await page.get_by_role("button", name="1 day").click()
        await expect(staff.locator(".broadcast")).to_contain_text("overdue")

        await demo.kill()
        await demo.start()
        await expect(page.locator("#connection")).to_contain_text("onnected")
        assert (await (await page.request.get(workspace)).json())["seconds_ahead"] == 86_400
        await staff.locator("[data-action=approve]").click()
        await shows(customer, "I've refunded $80.00")
        await expect(page.locator("#paid-total")).to_have_text("$100.00")
        await expect(page.locator("#payments li")).to_have_count(2)

        await page.get_by_label("Break the shop").check()
        await suggest("Track an order")
        await shows(customer, "Our system isn't responding")
        await shows(staff, "The shop is down")
        await page.get_by_label("Break the shop").uncheck()
        await expect(customer.locator(".message", has_text="tracking number")).to_have_count(2)

        await page.get_by_label("Kill the worker").check()
        await suggest("Ask for a person")
        await page.get_by_label("Kill the worker").uncheck()
        await staff.locator("[data-action=take_over]").click()
        await write(customer, "The shade is dented too")
        await shows(staff, "The shade is dented too")
        await staff.locator("[data-action=reply]").click()
        await page.get_by_role("dialog").get_by_label("Message").fill("A new one is on its way")
        await page.get_by_role("dialog").get_by_role("button", name="Send").click()
        await shows(customer, "A new one is on its way")
        await staff.locator("[data-action=hand_back]").click()
        await shows(customer, "handed this conversation back")
        await write(customer, "/ticket-status")
        await shows(customer, "T-1001 is open, and I'm handling it.")
        await customer.get_by_role("button", name="Home").click()
        await expect(customer.get_by_label("Home tab")).to_contain_text("T-1001 is open")
        await staff.get_by_role("button", name="A ticket's timeline").click()
        await expect(staff.locator(".private")).to_contain_text("A new one is on its way")

    assert [url for url in requested if not url.startswith(demo.url)] == []


@pytest.mark.timeout(180)
async def test_the_page_opens_each_desk_and_its_first_suggestion_leads_to_an_approval(tmp_path):
    expect.set_options(timeout=30_000)
    async with BatonProcess("demo", tmp_path) as demo, chromium() as browser:
        page = await browser.new_page()
        await page.goto(demo.url)
        customer, staff = page.locator("#customer"), page.locator("#staff")
        await expect(page.locator("[data-order='1003']")).to_contain_text("1 Main St")

        async def suggest(label):
            await customer.get_by_role("button", name=label, exact=True).click()

        async def begin(desk, person):
            await page.get_by_role("button", name=desk).click()
            await expect(customer.locator(".who")).to_contain_text(person)
            await customer.locator(".suggestions button").first.click()
            await customer.locator("[data-action=confirm]").click()

        await begin("Software company", "Maya")
        await expect(staff).to_contain_text("Fernhill · enterprise")
        await staff.locator("[data-action=approve]").click()
        await expect(page.locator("#changes")).to_contain_text("Credit: $300.00")
        await suggest("Report a bug")
        await expect(staff).to_contain_text("Fernhill is on the Enterprise plan")
        await staff.locator("[data-action=file_issue]").click()
        await page.get_by_role("dialog").get_by_label("Title").fill("The agent crashes")
        await page.get_by_role("dialog").get_by_role("button", name="File the issue").click()
        await page.get_by_role("button", name="Close as fixed").click()
        await expect(staff).to_contain_text("Good news")
        await staff.locator("[data-action=send_draft]").click()
        await expect(customer).to_contain_text("Good news")
        await expect(customer.locator(".silence")).to_contain_text("Ravi Menon has T-1001")
        await suggest("Ask a question")
        await expect(customer).to_contain_text("any SAML provider")

        await begin("Internal desk", "Zoe")
        await staff.locator(".who select").select_option(label="Dana Whitfield")
        await staff.locator("[data-action=approve]").click()
        await expect(customer).to_contain_text("You can now sign in to Figma")
        report = await page.request.get(f"{demo.url}/demo/report")
        assert "Get access to an app" in await report.text()
        _, timeline = await run_baton("ticket", "T-1001", "--demo", folder=tmp_path)
        assert "Figma" in timeline
