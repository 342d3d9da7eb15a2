"""What is marked as not for customers, or is struck out, is never read to them."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from baton.errors import SetupError
from bot.admin.setup.checks.models import check_knowledge
from bot.config.settings import Settings
from tests.tools.knowledge.helpers import read, save, words
from tools.knowledge import Knowledge
from tools.knowledge.collection import read_articles
from tools.text_files import read_text

BODY = "Returns take 14 days."
HIDING = """
draft=true|Draft=Yes|is_draft=1|Draft?=x|draft=✓|draft=TRUE |draft=1.0|draft=WAHR|published=false
published=No|Published=N|isPublished=0|published=not yet|public=false|visible=off|published=draft
status=draft|Status=In review|status=Archived|status=pending|state=draft|post_status=private
visibility=internal|visibility=Agents only|visibility=private|visibility=Signed-in users
access=staff
internal=true|Internal only=Y|staff_only=yes|private=true|hidden=true|unlisted=true|archived=true
audience=staff|Audience=Agents and admins|audience=customer support team|audience=internal-only
audience=not for customers|user_segment_id=360001|user_segment_ids=[7, 8]|tags=returns, internal
label_names=staff-only|状态=草稿|是否公开=否|publishDate=2999-01-01|expiryDate=2001-01-01
password=hush|Publish date=23/07/2999|publish_date=July 23, 2999|publish_date=72889|expires=1.2.2001
"""
SHOWING = """
draft=false|Draft=No|draft=0|draft=|draft=-|draft=N/A|published=true|published=2024-03-01|published=
status=Published|status=live|state=Texas|visibility=public|visibility=Everyone|internal=FALSE
audience=customers|audience=staff, customers|audience=wholesale buyers|user_segment_id=
user_segment_id=null|user_segment_ids=[]|tags=draft orders|Internal notes=ask Sam|category=Support
publishDate=2001-01-01|expiryDate=2999-01-01|permission_group_id=12|comments_disabled=true
Publish date=3/4/2024|published=March 4, 2024|published=2024-03-01T10:00:00+02:00
"""
FORMATS = {
    "yaml.md": '---\n"{0}": "{1}"\n---\n' + BODY,
    "toml.md": '+++\n"{0}" = "{1}"\n+++\n' + BODY,
    "json.md": '{{\n"{0}": "{1}"\n}}\n' + BODY,
    "yaml.txt": '---\n"{0}": "{1}"\n---\n' + BODY,
    "yaml.html": '---\n"{0}": "{1}"\n---\n<p>' + BODY,
    "meta.html": '<meta name="{0}" content="{1}"><p>' + BODY,
    "sheet.csv": "title;text;{0}\nReturns;" + BODY + ';"{1}"',
    "list.json": '[{{"body": "' + BODY + '", "{0}": "{1}"}}]',
    "lines.jsonl": '{{"text": "' + BODY + '", "{0}": "{1}"}}',
}


def told(path):
    return " ".join(map(words, read_articles(path)))


@pytest.mark.parametrize("name", FORMATS)
def test_a_mark_means_the_same_in_every_format(tmp_path, name):
    for marks, expected in ((HIDING, ""), (SHOWING, BODY)):
        for mark in marks.strip().replace("\n", "|").split("|"):
            save(tmp_path, {name: FORMATS[name].format(*mark.split("="))})
            assert told(tmp_path) == expected, mark


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "+++\ndate = 2024-01-01\ndraft = true # not yet\n+++\n{}"),
        ("a.md", "+++\n[params]\ninternal = true\n+++\n{}"),
        ("a.md", "---\naudience:\n  - agents\n---\n{}"),
        ("a.md", "---\ndraft:true\n---\n{}"),
        ("a.md", "---\ntitle: Returns\ndraft: true\n\n{}"),
        ("a.md", "<!-- lint-disable -->\n---\ndraft: true\n---\n{}"),
        ("a.md", ';;;\n"published": false\n;;;\n{}'),
        ("a.md", "---\npermalink: false\n---\n{}"),
        ("a.md", "Title: Returns\nStatus: draft\n\n{}"),
        ("a.md", "# Returns\n\nOwner: Sam\n**Status:** Draft\n\n{}"),
        ("a.md", "# Returns (internal)\n\n{}"),
        ("a.md", "# Returns\n\n> **Internal use only - do not share**\n\n{}"),
        ("a.txt", "DRAFT\n{}"),
        ("a.html", "<title>[DRAFT] Returns</title><h1>Returns</h1><p>{}"),
        ("a.csv", "title,text\nStaff only: returns,{}"),
        ("a.jsonl", '{"text": "{}", "draft": false, "user_segment_id": 7}'),
        ("a.jsonl", '{"text": null, "draft": true}'),
        ("_drafts/2024/a.md", "{}"),
        ("en/Internal/a.html", "<p>{}"),
        ("staff-only/a.txt", "{}"),
        ("a.draft.md", "{}"),
    ],
)
def test_an_article_is_skipped_however_its_author_marked_it(tmp_path, name, content):
    found = read(save(tmp_path, {name: content.replace("{}", BODY)}))
    assert (found.articles, [each.kind for _, each in found.skipped]) == ([], ["hidden"])


@pytest.mark.parametrize("title", ["Draft orders", "Internal battery", "Drafts", "Staff discount"])
def test_an_article_about_drafts_or_staff_is_kept(tmp_path, title):
    assert told(save(tmp_path, {f"{title}.md": f"# {title}\n\n{BODY}"})) == BODY


def test_a_blank_in_a_column_of_ticks_is_not_published(tmp_path):
    assert told(save(tmp_path, {"a.csv": f"text,Published\n{BODY},x\nSecret.,\nHush."})) == BODY


def test_a_hugo_section_passes_its_mark_down(tmp_path):
    files = {"a/_index.md": "+++\n[cascade]\ndraft = true\n+++", "a/b/c.md": "Hush.", "d.md": BODY}
    assert told(save(tmp_path, files)) == BODY


def test_front_matter_that_is_not_toml_stops_the_start(tmp_path):
    with pytest.raises(SetupError, match=r"not TOML.*line 3.*draft = true"):
        read_articles(save(tmp_path, {"a.md": '+++\ntitle = "A"\ndraft = True\n+++\nHush.'}))


WITHDRAWN = [
    "<del>30</del>",
    "<s><b>30</b></s>",
    "<strike>30</strike>",
    '<span style="color: red; TEXT-DECORATION: line-through">30</span>',
    "<span hidden>30</span>",
    '<span style="display:none">30</span>',
    '<span class="d-none">30</span>',
    '<span class="staff-only">30</span>',
    '<span data-audience="agents">30</span>',
    '<style>.c3{text-decoration:line-through}</style><span class="c3">30</span>',
    "<!-- was > 30 -->",
    "{% comment %}30{% endcomment %}",
    "~~30~~",
    "~30~",
    "3\u03360\u0336",
]


@pytest.mark.parametrize("withdrawn", WITHDRAWN)
def test_struck_and_hidden_words_are_left_out_in_every_format(tmp_path, withdrawn):
    text = f"Returns take {withdrawn} 14 days."
    quoted = text.replace('"', '""')
    files = {
        "a.md": text,
        "b.html": f"<p>{text}</p>",
        "c.csv": f'text\n"{quoted}"',
        "d.jsonl": json.dumps({"text": text}),
    }
    assert [told(save(tmp_path, files) / name) for name in files] == [BODY] * 4


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.txt", "Returns take ~~30~~ 14 days.", BODY),
        ("a.md", "运费为~~$30~~$20。", "运费为$20。"),
        ("a.md", f"<div hidden>\n\nHush.\n\n- More.\n\n</div>\n\n{BODY}", BODY),
        ("a.md", f"{BODY} <!-- Hush.\n\nMore. -->", BODY),
        ("a.md", "# A\nOne.\n## Internal notes\nHush.\n### More\nHush.\n## B\nTwo.", "One. Two."),
        ("a.md", "| A | B |\n|-|-|\n| <s>1</s> | 2 |\n| ~~3~~ | ~~4~~ |", "• B: 2"),
        (
            "a.md",
            "It takes ~3 days, or ~5 (3~5天，7~9天).",
            "It takes ~3 days, or ~5 (3~5天，7~9天).",
        ),
        ("a.md", "Type `~~a~~` or `<!-- b -->`.", "Type ~~a~~ or <!-- b -->."),
        ("a.html", f'<button aria-controls="a"></button><p id="a" hidden>{BODY}', BODY),
        ("a.html", f'<p class="hidden md:block"><a class="reference internal">{BODY}', BODY),
    ],
)
def test_only_what_was_withdrawn_is_left_out(tmp_path, name, content, expected):
    assert told(save(tmp_path, {name: content})) == expected


async def test_doctor_counts_what_is_skipped_and_says_why(tmp_path):
    save(tmp_path, {"faq.csv": f"text,draft\n{BODY},no\nHush.,yes", "_drafts/a.md": "Hush."})
    settings = Settings(_env_file=None, baton_knowledge=tmp_path)
    has, skipped = [found.text async for found in check_knowledge(settings)]
    assert has.endswith("has 1 help article.")
    assert skipped.startswith("Skipped 2 articles marked as draft")
    assert "faq.csv, line 3 (draft: yes)" in skipped


async def test_a_customer_is_answered_from_what_is_published_alone(world, embedder, tmp_path):
    article = "# How long do I have to return an item?\n\nYou can return an item within {} days."
    files = {"a.md": article.format("~~30~~ 14"), "b.md": "---\ndraft: true\n---\n" + article}
    knowledge = Knowledge.load(save(tmp_path, files), embedder)
    world.models = replace(world.models, knowledge=knowledge)
    await world.start()
    reply = await world.chat().say("How long do I have to return an item?")
    assert "within 14 days" in reply.shown


@pytest.mark.parametrize(
    ("text", "encodings"),
    [
        ("Use a key such as rk_… here.", "utf-8 utf-8-sig utf-16 utf-16-le utf-32 cp1252"),
        ("Shipping is £5.", "utf-8 cp1252"),
        ("Rückgabe für Größe M kostet 5 €", "utf-8 cp1252"),
        ('<meta charset="windows-1252"><p>Café’s', "utf-8 cp1252"),
        ("多久发货，一般几天能送到？", "utf-8 utf-16 gbk"),
        ("客服的工作時間是幾點，週末上班嗎？", "utf-8 big5"),
    ],
)
def test_a_file_is_read_in_the_encoding_that_it_was_saved_in(tmp_path, text, encodings):
    for encoding in encodings.split():
        (tmp_path / "a.txt").write_text(text, encoding=encoding)
        assert read_text(tmp_path / "a.txt") == text, encoding


def test_batons_own_manual_is_read_as_the_utf_8_that_it_is():
    pages = list((Path(__file__).parents[3] / "docs").rglob("*.md"))
    assert pages
    for page in pages:
        assert read_text(page) == page.read_text(encoding="utf-8").replace("\xa0", " ")
