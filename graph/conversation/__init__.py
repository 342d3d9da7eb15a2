"""The conversation graph: intent, business, guard and monitor."""
