"""Baton's own client reads and writes the run's Shopify as it would the real one."""

from decimal import Decimal

import pytest

from baton.money import Money
from baton.orders import Change
from bot.app.web import http_app
from bot.lab.chaos.shops.shopify import ShopifyFront
from bot.lab.sandbox.shop import ShopSandbox
from tests.bot.lab.sandbox.serving import serve
from tools.orders.shopify import open_shopify
from tools.orders.shopify_settings import ShopifySettings

ALL = Money(amount=Decimal(45), currency="USD")


@pytest.mark.parametrize(
    "asked",
    [
        {"kind": "refund", "amount": ALL},
        {"kind": "cancel", "amount": ALL},
        {"kind": "change_address", "address": "12 Oak St, Austin, TX 78701"},
    ],
)
async def test_a_write_is_in_the_books_under_the_receipt_that_a_look_up_finds(asked):
    shop = ShopSandbox()
    shop.add_order("1001", "ana@example.com", "pending", "45.00")
    front, change = ShopifyFront(shop), Change(key="k1", order_id="1001", **asked)

    async with serve(http_app(front.router)) as url:
        variables = {name.lower(): value for name, value in front.settings(url).items()}
        async with open_shopify(ShopifySettings(**variables)) as shopify:
            assert await shopify.look_up(change) is None
            await shopify.execute(change)
            found = await shopify.look_up(change)

    assert [(write.receipt, write.status) for write in shop.writes] == [(found.id, found.status)]
