"""The demo page around the little bot, with a backstage that tests can set."""

from fastapi import FastAPI

from bot.sandbox import SlackSandbox
from bot.sandbox.page import BackstageView, Scene, Suggestion, page_router
from tests.sandbox.little_bot import ANA, BEN, PRIYA, SAM, STAFF, SUPPORT

SCENE = Scene(
    support_channel=SUPPORT,
    staff_channel=STAFF,
    customers=[ANA, BEN],
    staff=[SAM, PRIYA],
    notes={ANA: "Has a lamp on its way.", BEN: "A guest with no address."},
    suggestions={ANA: [Suggestion("Track an order", "Where is my order?")]},
)


class LittleBackstage:
    def __init__(self) -> None:
        self.state = BackstageView(
            turns=[],
            orders=[],
            payments=[],
            paid_total="$0.00",
            shop_broken=False,
            worker_running=True,
        )

    async def view(self) -> BackstageView:
        return self.state

    async def set_shop_broken(self, broken: bool) -> None:
        self.state.shop_broken = broken

    async def set_worker_running(self, running: bool) -> None:
        self.state.worker_running = running


def demo_app(slack: SlackSandbox, backstage: LittleBackstage, scene: Scene = SCENE) -> FastAPI:
    app = FastAPI()
    app.include_router(slack.router)
    app.include_router(page_router(slack, scene, backstage))
    return app
