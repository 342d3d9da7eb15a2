"""Reports and backtests, as pure rules over the stored figures."""
