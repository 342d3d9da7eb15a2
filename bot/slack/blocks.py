"""Draws the desk's messages and forms as Block Kit, within Slack's limits."""

import json
from collections.abc import Callable, Iterator
from itertools import islice

from baton.wording import clip
from bot.slack.api import Json
from bot.slack.markup import escape, link, to_mrkdwn
from handover.messages import Button, Content, Form, Quote, in_pieces

SECTION = 3000
FIELD = 700  # well under Slack's 2,000, so that ten of them fit in one message
FIELDS_IN_A_SECTION = 10
FALLBACK_BYTES = 3900
CHOICES = ("choose", "mean")
FORM = "form"
FORM_FIELD = "typed"


def blocks(content: Content, conversation: str, links: list[str]) -> list[Json]:
    drawn: list[Json] = []
    if content.title:
        drawn.append({"type": "header", "text": _plain(content.title, 150)})
    drawn += map(_section, _fitting(content.text, to_mrkdwn, SECTION))
    fields = (_mrkdwn(_field(label, value)) for label, value in content.fields.items())
    while some := list(islice(fields, FIELDS_IN_A_SECTION)):
        drawn.append({"type": "section", "fields": some})
    for quote in content.quotes:
        drawn += map(_section, _quoted(quote))
    if content.link:
        links = [link(content.link.url, clip(content.link.label, 200)), *links]
    if small_print := [*filter(None, [_footer(content)]), *links]:
        drawn.append({"type": "context", "elements": [_mrkdwn(text) for text in small_print]})
    if content.buttons:
        buttons = [_button(b, n, conversation) for n, b in enumerate(content.buttons)]
        drawn.append({"type": "actions", "elements": buttons})
    return drawn


def fallback(content: Content) -> str:
    """What notifications and screen readers get."""
    parts = [
        content.title,
        content.text,
        *(f"{label}: {value}" for label, value in content.fields.items()),
        *(f"{quote.heading}: {quote.text}" for quote in content.quotes),
        content.link.url if content.link else "",
        content.footer,
    ]
    whole = escape("\n".join(filter(None, parts)))
    cut = whole.encode()[:FALLBACK_BYTES].decode(errors="ignore")
    return whole if cut == whole else cut.rpartition("&")[0] if "&" in cut[-4:] else cut


def modal(form: Form, private_metadata: str) -> Json:
    field: Json = {"type": "plain_text_input", "action_id": FORM_FIELD, "multiline": form.multiline}
    if form.value:
        field["initial_value"] = form.value
    label = _plain(form.label, 2000)
    return {
        "type": "modal",
        "callback_id": FORM,
        "private_metadata": private_metadata,
        "title": _plain(form.title, 24),
        "submit": _plain(form.submit, 24),
        "blocks": [
            _section(to_mrkdwn(clip(form.intro, 500))),
            {"type": "input", "block_id": FORM_FIELD, "label": label, "element": field},
        ],
    }


def _button(button: Button, position: int, conversation: str) -> Json:
    drawn = {
        "type": "button",
        # Ids must differ within a block, and only choices come several to a message.
        "action_id": f"{button.verb}:{position}" if button.verb in CHOICES else button.verb,
        "text": _plain(button.label, 75),
        "value": json.dumps([conversation, button.item, button.version]),
    }
    return drawn | {"style": button.style} if button.style else drawn


def _field(label: str, value: str) -> str:
    first, *rest = _fitting(value, to_mrkdwn, FIELD) or [""]
    return f"*{escape(label)}*\n{first}{'…' if rest else ''}"


def _quoted(quote: Quote) -> Iterator[str]:
    """Every line is inside the quote, so that none can pass for another speaker's."""

    def draw(text: str) -> str:
        return "\n".join(f">{line}" for line in to_mrkdwn(text.strip()).splitlines())

    heading = f"*{escape(clip(quote.heading, 200))}*\n"
    for piece in _fitting(quote.text, draw, SECTION - len(heading)) or [""]:
        yield heading + piece


def _footer(content: Content) -> str:
    if (at := content.footer_time) is None:
        return escape(content.footer)
    when = (
        f"<!date^{int(at.timestamp())}^{{date_short_pretty}} at {{time}}|{at:%d %b %Y %H:%M} UTC>"
    )
    return f"{escape(content.footer)} · {when}"


def _fitting(text: str, draw: Callable[[str], str], limit: int) -> list[str]:
    """Draw the text in pieces that each fit. It is cut before drawing, so no markup is split."""
    if len(drawn := draw(text)) <= limit:
        return [drawn] if drawn.strip() else []
    halves = in_pieces(text, max(1, min(len(text) * limit // len(drawn), len(text) - 1)))
    return [piece for half in halves for piece in _fitting(half, draw, limit)]


def _section(text: str) -> Json:
    return {"type": "section", "text": _mrkdwn(text)}


def _mrkdwn(text: str) -> Json:
    # Without `verbatim`, Slack would turn a typed @here into a mention.
    return {"type": "mrkdwn", "text": text, "verbatim": True}


def _plain(text: str, limit: int) -> Json:
    """Whether Slack decodes entities here is not documented, so the text needs none."""
    return {"type": "plain_text", "text": clip(text.replace("<", "‹").replace(">", "›"), limit)}
