"""Times turns, beside the obvious build and under load. docs/performance.md has the method."""
