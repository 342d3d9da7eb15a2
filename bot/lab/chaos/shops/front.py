"""What a run needs of one of its shop's APIs."""

from abc import ABC, abstractmethod

from fastapi import APIRouter

from bot.lab.sandbox.service import Errors
from bot.lab.sandbox.shop import ShopSandbox


class ShopFront(Errors, ABC):
    only_refunds = False

    def __init__(self, shop: ShopSandbox) -> None:
        self.shop = shop
        self.router = APIRouter()

    @abstractmethod
    def settings(self, address: str) -> dict[str, str]:
        """What connects Baton to it."""

    def order_id(self, number: int) -> str:
        """What Baton and its customers will call a new order."""
        return str(number)


class OrderApiFront(ShopFront):
    """The shop's own routes are the order API."""

    def settings(self, address: str) -> dict[str, str]:
        return {"BATON_ORDERS": f"{address}/shop", "BATON_ORDERS_TOKEN": self.shop.token}
