"""Shopify, through its Admin GraphQL API (docs/guides/shopify.md)."""

from tools.orders.shopify.backend import Shopify, open_shopify

__all__ = ["Shopify", "open_shopify"]
