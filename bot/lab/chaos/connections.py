"""What the Baton of one run is connected to, besides its platforms."""

from dataclasses import dataclass
from importlib.util import find_spec

from baton.errors import SetupError
from bot.config.settings import how_to_install


@dataclass(frozen=True)
class Connections:
    socket_mode: bool = False  # else Slack delivers by HTTP
    shop: str = "api"
    llm: bool = False

    def __post_init__(self) -> None:
        if self.shop == "stripe" and not find_spec("stripe"):
            raise SetupError(f"Stripe needs Baton's stripe extra. {how_to_install('stripe')}")
        if self.llm and not find_spec("langchain_openai"):
            raise SetupError(f"--llm needs Baton's openai extra. {how_to_install('openai')}")

    def __str__(self) -> str:
        way_in = "Socket Mode" if self.socket_mode else "HTTP"
        shop = "the order API" if self.shop == "api" else self.shop.title()
        return f"Slack over {way_in}, {shop} and {'an' if self.llm else 'no'} LLM"
