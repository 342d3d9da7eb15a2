"""Inbox, worker and outbox: how an event gets from the listener to the desk, and out again."""
