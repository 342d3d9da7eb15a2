"""Scripted people. They see only their platform, wait for replies, and press again if need be."""

import asyncio
import time
from collections.abc import Coroutine
from dataclasses import replace

from bot.lab.chaos.context import TRY_AGAIN_AFTER, GaveUp, StoryContext
from bot.lab.chaos.platforms.chat import ChatThread
from bot.lab.chaos.platforms.driver import Driver, Press, PressResult
from bot.lab.chaos.reading import ASKED_AGAIN, NEWS, fits, times_quoted
from bot.lab.chaos.records import Card, Expected, Post, UserAction
from bot.lab.chaos.timing import until
from bot.lab.sandbox import Member, Upload
from handover.staff.resolution import SCORES


class ScriptedPerson:
    def __init__(self, ctx: StoryContext, member: Member, thread: int) -> None:
        self.ctx = ctx
        self.member = member
        self.thread = thread

    async def press(self, on: Post, verb: str, answer: Expected | None = None) -> UserAction:
        return await self._press(self._action(verb, on=on, answer=answer), on, verb)

    def answer_to(self, action: UserAction, answer: Expected | None = None) -> Post | None:
        wanted = answer or action.answer
        later = (post for post in self.ctx.posts(self.thread) if post.at > action.at)
        return next((post for post in later if wanted and fits(post, wanted)), None)

    async def await_answer(self, action: UserAction) -> Post:
        return await self.ctx.until(f"the answer to {action}", lambda: self.answer_to(action))

    async def await_staff_seeing(self, action: UserAction) -> None:
        await self.ctx.until(f"staff to be shown {action}", lambda: self.staff_have_seen(action))

    def staff_have_seen(self, action: UserAction) -> bool:
        return any(times_quoted(card, action.text) for card in self.ctx.cards)

    def _driver(self, post: Post) -> Driver:
        return self.ctx.env.drivers[post.platform]

    def _action(
        self, verb: str, text: str = "", on: Post | None = None, answer: Expected | None = None
    ) -> UserAction:
        return UserAction(self.member.name, verb, time.time(), None, text, self.thread, on, answer)

    def _begin(self, action: UserAction) -> UserAction:
        action.at = time.time()
        self.ctx.case.actions.append(action)
        return action

    async def _write_in_thread(self, action: UserAction) -> asyncio.Task[None]:
        delivery = await self.ctx.threads[self.thread].write(self.member, action.text)
        return self.ctx.deliver(self.ctx.case.platform, delivery, self._begin(action))

    async def _press(
        self, action: UserAction, on: Post, button: str, typed: str = ""
    ) -> UserAction:
        ctx, driver = self.ctx, self._driver(on)

        def offered() -> Press | None:
            return driver.press(self.member, on, button, typed)

        # A timer may have taken the button away since they read the post. An approver's is gone
        # for good.
        attempt = offered() if on.only_for else await ctx.until(f"a button to {button}", offered)
        if attempt is None:
            return action
        action.by_api = driver is ctx.env.api
        self._begin(action)
        deadline = time.monotonic() + ctx.patience
        while (result := await attempt()) in (PressResult.NO_ANSWER, PressResult.UNCERTAIN):
            if result is PressResult.UNCERTAIN:
                ctx.case.actions.append(replace(action))
            if time.monotonic() > deadline:
                raise GaveUp(f"the acknowledgement of {action}")
            await asyncio.sleep(TRY_AGAIN_AFTER)
        action.acknowledged, action.refused = time.time(), result is not PressResult.ACCEPTED
        if result is PressResult.FORM_ERROR:
            ctx.case.actions.remove(action)
        return action


class Shopper(ScriptedPerson):
    """In one thread, in their direct messages, or in one ticket of the API."""

    def __init__(self, ctx: StoryContext, *, in_public: bool | None = None) -> None:
        super().__init__(ctx, ctx.customer, len(ctx.threads))
        ctx.open_thread(in_public=in_public)

    async def write(self, text: str, answer: Expected, on: Post | None = None) -> UserAction:
        """Without waiting: a chat shows a message at once, whether or not Baton has it."""
        action = self._action("message", text, on, answer)
        await self._write_in_thread(action)
        return action

    async def send_file(self, text: str, file: Upload, answer: Expected) -> UserAction:
        action = replace(self._action("message", text, answer=answer), file=file)
        delivery = await self._chat.write(self.member, text, [file])
        self.ctx.deliver(self.ctx.case.platform, delivery, self._begin(action))
        return action

    async def reword(self, asked: Post, text: str, answer: Expected) -> UserAction:
        """Edit their last message, to which `asked` was the answer."""
        action = self._action("reword", text, asked, answer)
        delivery = await self._chat.edit_last(text)
        self.ctx.deliver(self.ctx.case.platform, delivery, self._begin(action))
        return action

    @property
    def _chat(self) -> ChatThread:
        thread = self.ctx.threads[self.thread]
        assert isinstance(thread, ChatThread)
        return thread

    async def ask(self, text: str, answer: Expected) -> Post:
        return await self.await_answer(await self.write(text, answer))

    async def confirm(self, question: Post, order: str) -> UserAction:
        news = Expected(NEWS, about=order)
        how = self.ctx.pick(f"confirm {question.text}", ("typed", "click", "click", "double"))
        if how == "typed":
            return await self._say_yes(question, news)
        presses = [self.press(question, "confirm", news) for _ in range(1 + (how == "double"))]
        return (await together(*presses))[0]

    async def _say_yes(self, question: Post, news: Expected) -> UserAction:
        """And say it again, if a doubled question makes Baton ask."""
        action = await self.write("yes", news, question)

        def is_asked_again() -> bool:
            return self.answer_to(action, Expected((ASKED_AGAIN,), news.about)) is not None

        def is_open() -> bool:
            return any(p.id == question.id and p.buttons for p in self.ctx.posts(self.thread))

        async def insist() -> None:
            await until(
                lambda: is_asked_again() or bool(self.answer_to(action)) or not is_open(),
                self.ctx.patience,
            )
            if is_asked_again() and is_open():
                await self._say_yes(question, news)

        if question.platform == "teams":
            self.ctx.background.create_task(insist())
        return action

    async def rate(self, farewell: Post, score: str, *, again: bool = False) -> UserAction:
        sorry = Expected(("rating.sorry",)) if score == "poor" and not again else None
        action = self._action("rate", score, farewell, sorry)
        return await self._press(action, farewell, f"rate:{SCORES.index(score)}")


class Colleague(ScriptedPerson):
    """Some work in the back office, and take a card's decisions through the API."""

    def __init__(self, ctx: StoryContext, number: int, thread: int = 0) -> None:
        super().__init__(ctx, ctx.team[number], thread)
        in_back_office = ctx.pick("in the back office", (0, 1, 1, None, None)) == number
        self.api = ctx.env.api if in_back_office else None

    async def fill_in(
        self, card: Card, verb: str, text: str, answer: Expected | None = None
    ) -> UserAction:
        """Press a button that opens a form, and submit that."""
        return await self._press(self._action(verb, text, card.post, answer), card.post, verb, text)

    async def step_in(self, text: str) -> UserAction:
        """Answer in the customer's own thread, and return once Baton has acknowledged that."""
        action = self._action("step_in", text)
        await asyncio.shield(await self._write_in_thread(action))
        return action

    async def talk_privately(self, card: Card, text: str) -> None:
        await self._write_under(card, text, self._action("note", text))

    async def file(self, card: Card, title: str) -> None:
        await self._write_under(card, f"file {title}", self._action("note", title), to_bot=True)

    async def reply_by_command(
        self, card: Card, text: str, answer: Expected, file: Upload | None = None
    ) -> UserAction:
        action = replace(self._action("reply_command", text, answer=answer), file=file)
        await self._write_under(card, f"reply {text}", action, to_bot=True)
        return action

    def _driver(self, post: Post) -> Driver:
        return self.api or super()._driver(post)

    async def _write_under(
        self, card: Card, typed: str, action: UserAction, *, to_bot: bool = False
    ) -> None:
        ctx, platform = self.ctx, card.post.platform
        chat = ctx.env.chats[platform]
        if not chat.knows_every_copy:
            # They write where the transcript is, which shows the copy whose thread Baton hears.
            await ctx.until(
                "the transcript under the card",
                lambda: any(now.notes for now in ctx.cards if now.post.id == card.post.id),
            )
        root = chat.observer.message(card.post).ts
        files = [action.file] if action.file else []
        _, delivery = await chat.say(
            self.member, chat.staff, typed, root, to_bot=to_bot, files=files
        )
        ctx.deliver(platform, delivery, self._begin(action))


async def together(*steps: Coroutine[None, None, UserAction]) -> list[UserAction]:
    """Do these at the same moment. Unlike `gather`, a failure stops the others."""
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(step) for step in steps]
    return [task.result() for task in tasks]
