"""The APIs through which Baton can reach a run's shop. All keep the same careless books."""

from bot.lab.chaos.shops.front import OrderApiFront, ShopFront
from bot.lab.chaos.shops.shopify import ShopifyFront
from bot.lab.chaos.shops.stripe import StripeFront

FRONTS: dict[str, type[ShopFront]] = {
    "api": OrderApiFront,
    "shopify": ShopifyFront,
    "stripe": StripeFront,
}
