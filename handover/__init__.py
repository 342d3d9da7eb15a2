"""The desk: tickets, approvals and who holds a conversation. It knows no platform."""
