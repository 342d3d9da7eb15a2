"""An issue as Markdown, in which users' text stays text and mentions nobody."""

import re

from baton.text import fenced
from tools.trackers.tracker import NewIssue, Section

_BREAK = "\u200b"
# A name, an issue's number, or the address of a profile or of another issue.
_PINGS = re.compile(r"[@#](?=\w)|\bGH(?=-\d)|/(?=profiles/|issues?/|pull/)", re.IGNORECASE)
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&#!+]|^[-=]", re.MULTILINE)


def unpinging(text: str) -> str:
    return _PINGS.sub(lambda found: found[0] + _BREAK, text)


def as_markdown(issue: NewIssue) -> str:
    link = f"[{issue.link_label}](<{issue.link}>)" if issue.link else issue.link_label
    return "\n\n".join([*map(_section, issue.sections), link])


def _section(section: Section) -> str:
    if section.is_verbatim:
        return f"### {section.heading}\n\n{fenced(section.text)}"
    escaped = _MARKUP.sub(r"\\\g<0>", unpinging(section.text))
    return f"### {section.heading}\n\n{escaped}"
