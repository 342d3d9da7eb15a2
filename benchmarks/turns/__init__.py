"""Times turns, beside the obvious build and under load.

docs/reference/performance.md has the method.
"""
