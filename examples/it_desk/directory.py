"""Stands for your identity provider. Call the real one instead."""

import sqlite3

import baton

db = sqlite3.connect("directory.db", isolation_level=None)
db.execute("CREATE TABLE IF NOT EXISTS grants (key PRIMARY KEY, kind, email, name)")


async def add(kind: str, email: str, name: str, key: str) -> baton.Receipt:
    added = db.execute("INSERT INTO grants VALUES (?, ?, ?, ?)", (key, kind, email, name))
    return baton.Receipt(id=f"IT-{added.lastrowid}", status="succeeded")


async def find(key: str) -> baton.Receipt | None:
    row = db.execute("SELECT rowid FROM grants WHERE key = ?", (key,)).fetchone()
    return baton.Receipt(id=f"IT-{row[0]}", status="succeeded") if row else None


async def remove(key: str) -> None:
    db.execute("DELETE FROM grants WHERE key = ?", (key,))


async def held(kind: str, email: str) -> list[str]:
    rows = db.execute("SELECT name FROM grants WHERE kind = ? AND email = ?", (kind, email))
    return [name for (name,) in rows]
