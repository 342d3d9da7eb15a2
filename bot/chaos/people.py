"""Scripted people. They see only Slack, wait for replies, and press again when a click fails."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from bot.chaos.office import STAFF_CHANNEL, SUPPORT_CHANNELS
from bot.chaos.reading import NEWS, fits, says, times_quoted
from bot.chaos.records import Answer, Card, Deed, Post
from bot.chaos.scene import TRY_AGAIN_AFTER, GaveUp, Scene, Thread
from bot.sandbox import Member, Message, NotAcknowledged
from handover.messages import TYPED
from handover.resolution import SCORES


class Person:
    def __init__(self, scene: Scene, member: Member, thread: int) -> None:
        self.scene = scene
        self.member = member
        self.thread = thread
        self._slack = scene.office.slack

    async def press(self, on: Post, verb: str, answer: Answer | None = None) -> Deed:
        message = await self._offering(on, verb)
        return await self._click(self._begin(verb, on=on, answer=answer), message, verb)

    async def _offering(self, post: Post, button: str) -> Message:
        """A timer may have taken the button away since they read the post."""
        message = self.scene.observer.message(post)
        await self.scene.until(f"a button to {button}", lambda: button in message.buttons)
        return message

    async def _click(self, deed: Deed, message: Message, button: str) -> Deed:
        async def click() -> bool:
            return await self._slack.click(self.member.id, message, button) == 200

        await self._until_acknowledged(deed, click)
        return deed

    def answer_to(self, deed: Deed, answer: Answer | None = None) -> Post | None:
        wanted = answer or deed.answer
        later = (post for post in self.scene.posts(self.thread) if post.at > deed.at)
        return next((post for post in later if wanted and fits(post, wanted)), None)

    async def await_answer(self, deed: Deed) -> Post:
        return await self.scene.until(f"the answer to {deed}", lambda: self.answer_to(deed))

    async def await_staff_seeing(self, deed: Deed) -> None:
        await self.scene.until(f"staff to be shown {deed}", lambda: self.staff_have_seen(deed))

    def staff_have_seen(self, deed: Deed) -> bool:
        return any(times_quoted(card, deed.text) for card in self.scene.cards)

    def _begin(
        self, verb: str, text: str = "", on: Post | None = None, answer: Answer | None = None
    ) -> Deed:
        deed = Deed(self.member.name, verb, time.time(), None, text, self.thread, on, answer)
        self.scene.case.deeds.append(deed)
        return deed

    async def _write_in_thread(self, deed: Deed) -> asyncio.Task[None]:
        place = self.scene.threads[self.thread]
        message = await self._slack.say(
            self.member.id, place.channel, deed.text, place.root, raw=True, deliver=False
        )
        if not place.direct:
            place.root = place.root or message.ts
        return self.scene.deliver(message, deed)

    async def _until_acknowledged(self, deed: Deed, attempt: Callable[[], Awaitable[bool]]) -> None:
        deadline = time.monotonic() + self.scene.patience
        while not await attempt():
            if time.monotonic() > deadline:
                raise GaveUp(f"the acknowledgement of {deed}")
            await asyncio.sleep(TRY_AGAIN_AFTER)
        deed.acknowledged = time.time()


class Customer(Person):
    """In one thread, or in their direct messages."""

    def __init__(self, scene: Scene, *, in_public: bool = False) -> None:
        super().__init__(scene, scene.customer, len(scene.threads))
        places = [*SUPPORT_CHANNELS, *([] if in_public else [self._slack.dm(self.member.id)])]
        # In one channel, a second top-level message would join the ticket of the first.
        unused = [place for place in places if all(t.channel != place for t in scene.threads)]
        channel = scene.pick(f"channel {self.thread}", unused)
        scene.threads.append(Thread(channel, direct=channel not in SUPPORT_CHANNELS))

    async def write(self, text: str, answer: Answer, on: Post | None = None) -> Deed:
        """Without waiting: Slack shows a message at once, whether or not Baton has it."""
        deed = self._begin("message", text, on, answer)
        await self._write_in_thread(deed)
        return deed

    async def ask(self, text: str, answer: Answer) -> Post:
        return await self.await_answer(await self.write(text, answer))

    async def confirm(self, question: Post, order: str) -> Deed:
        news = Answer(NEWS, about=order)
        how = self.scene.pick(f"confirm {question.text}", ("typed", "click", "click", "double"))
        if how == "typed":
            return await self.write("yes", news, question)
        presses = [self.press(question, "confirm", news) for _ in range(1 + (how == "double"))]
        return (await together(*presses))[0]

    async def rate(self, farewell: Post, score: str) -> Deed:
        button = f"rate:{SCORES.index(score)}"
        message = await self._offering(farewell, button)
        is_first = all(deed.on != farewell for deed in self.scene.case.deeds)
        sorry = Answer(("rating.sorry",)) if score == "poor" and is_first else None
        return await self._click(self._begin("rate", score, farewell, sorry), message, button)


class Colleague(Person):
    def __init__(self, scene: Scene, number: int, thread: int = 0) -> None:
        super().__init__(scene, scene.team[number], thread)

    async def fill_in(self, card: Card, verb: str, text: str, answer: Answer | None = None) -> Deed:
        """Press a button that opens a form, and submit that."""
        message = await self._offering(card.post, verb)
        deed, user = self._begin(verb, text, card.post, answer), self.member.id

        async def attempt() -> bool:
            if self._slack.modal(user) is None:
                pressed_at = time.time()
                await self._slack.click(user, message, verb)
                if self._slack.modal(user) is None:
                    told = [w for w in self.scene.whispers(self.member) if w.at > pressed_at]
                    return any(not says(whisper.text, "refusal.try_again") for whisper in told)
            with suppress(NotAcknowledged):
                refusal = await self._slack.submit(user, {TYPED: text})
                if refusal:  # shown in the form, which leaves no trace in Slack
                    self.scene.case.deeds.remove(deed)
                return True
            return False

        await self._until_acknowledged(deed, attempt)
        self._slack.close_modal(user)
        return deed

    async def step_in(self, text: str) -> Deed:
        """Answer in the customer's own thread, and return once Baton has acknowledged that."""
        deed = self._begin("step_in", text)
        await asyncio.shield(await self._write_in_thread(deed))
        return deed

    async def talk_privately(self, card: Card, text: str) -> None:
        await self._write_under(card, text, self._begin("note", text))

    async def reply_by_command(self, card: Card, text: str, answer: Answer) -> Deed:
        deed = self._begin("reply_command", text, answer=answer)
        await self._write_under(card, f"<@{self._slack.bot_user_id}> reply {text}", deed)
        return deed

    async def _write_under(self, card: Card, typed: str, deed: Deed) -> None:
        root = self.scene.observer.message(card.post).ts
        message = await self._slack.say(
            self.member.id, STAFF_CHANNEL, typed, root, raw=True, deliver=False
        )
        self.scene.deliver(message, deed)


async def together(*doings: Awaitable[Deed]) -> list[Deed]:
    """Do these at the same moment. Unlike `gather`, a failure stops the others."""

    async def do(doing: Awaitable[Deed]) -> Deed:
        return await doing

    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(do(doing)) for doing in doings]
    return [task.result() for task in tasks]
