"""The run's baton.toml shortens these times, in seconds, so that faults outlast them quickly."""

LEASE = 2.0
SHOP_TIMEOUT = 1.5
SHOP_SETTLES = 5.0
