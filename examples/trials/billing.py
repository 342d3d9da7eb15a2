"""Stands for your billing system. Call the real one instead."""

import sqlite3

db = sqlite3.connect("billing.db", isolation_level=None)
db.execute("CREATE TABLE IF NOT EXISTS extensions (key PRIMARY KEY, email, days)")


async def extend(email: str, days: int, key: str) -> str:
    added = db.execute("INSERT INTO extensions VALUES (?, ?, ?)", (key, email, days))
    return f"X-{added.lastrowid}"


async def find(key: str) -> str | None:
    row = db.execute("SELECT rowid FROM extensions WHERE key = ?", (key,)).fetchone()
    return f"X-{row[0]}" if row else None


async def days_added(email: str) -> int:
    rows = db.execute("SELECT days FROM extensions WHERE email = ?", (email,))
    return sum(days for (days,) in rows)
