"""`baton demo`: the real bot, between a stand-in for Slack and the sample shop."""
