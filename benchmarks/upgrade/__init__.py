"""Upgrades an earlier release to this checkout while customers write, and judges from outside."""
