"""The nodes that one event has passed through."""

Trail = list[str]
RESTART = "|"


def extend_trail(trail: Trail, steps: Trail) -> Trail:
    return steps[1:] if steps[:1] == [RESTART] else [*trail, *steps]
