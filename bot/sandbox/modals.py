"""Filling in a modal, with the checks that Slack's own client makes before it submits."""

from collections.abc import Mapping

from bot.sandbox.limits import INPUT_CHARACTERS
from bot.sandbox.model import Json


def fill_in(view: Json, typed: Mapping[str, str]) -> tuple[Json, dict[str, str]]:
    """The view's `state.values`, and any errors by block id. An input left alone keeps its text."""
    inputs = {block["block_id"]: block for block in view["blocks"] if block["type"] == "input"}
    if unknown := typed.keys() - inputs.keys():
        raise LookupError(f"The modal has no input {sorted(unknown)}, only {sorted(inputs)}.")
    values: Json = {}
    errors: dict[str, str] = {}
    for block_id, block in inputs.items():
        element = block["element"]
        text = typed.get(block_id, element.get("initial_value", ""))
        value = {"type": element["type"], "value": text or None}
        values[block_id] = {element.get("action_id", "input"): value}
        if problem := _problem(block, text):
            errors[block_id] = problem
    return values, errors


def _problem(block: Json, text: str) -> str | None:
    least = block["element"].get("min_length", 0)
    most = block["element"].get("max_length", INPUT_CHARACTERS)
    if not text.strip():
        return None if block.get("optional") else "This field is required."
    if len(text) < least:
        return f"Write at least {least} characters."
    return f"Write at most {most} characters." if len(text) > most else None
