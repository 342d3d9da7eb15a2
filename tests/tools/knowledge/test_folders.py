"""Which files are articles, where each is published, and several sources together."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from baton.errors import SetupError
from bot.admin.setup.checks.models import check_knowledge
from bot.admin.setup.questions import gather
from bot.app.sources import collection_of
from bot.cli import app
from bot.config.settings import Settings
from tests.tools.knowledge.helpers import by_id, read, reasons, save, shown
from tools.knowledge.collection import articles_in
from tools.knowledge.excerpts import cut

BASE = "https://example.com/docs"
MIXED = {
    "help/returns.md": "# Returns\n\n14 days.",
    "help/prices.csv": "sku,price\n1,2",
    "help/guide.pptx": "",
    "help/blank.md": "",
    "help/sale.md": "---\ndraft: true\n---\nHush.",
    "help/logo.png": "",
}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("bot.app.logs.set_up_logs", lambda *_, **__: None)


def articles_of(**variables):
    collection = collection_of(Settings(**variables), saves=False)
    collection.read()
    collection.check()
    return articles_in(collection.contents())


@pytest.mark.parametrize(
    ("generator", "file", "fields", "page"),
    [
        ("", "01-start/02-install.md", "", "/start/install"),
        ("", "billing/README.md", "", "/billing"),
        ("", "404.md", "", "/404"),
        ("", "2fa.md", "", "/2fa"),
        ("", "a b.md", "", "/a%20b"),
        ("", "a.md", "url: /docs/b/", "/b/"),
        ("", "saved/a.html", "", "/saved/a.html"),
        ("docusaurus", "intro.md", "slug: /", "/"),
        ("docusaurus", "guides/a.mdx", "slug: /top", "/top"),
        ("docusaurus", "1-guides/a.md", "slug: b", "/guides/b"),
        ("docusaurus", "guides/a.md", "id: b", "/guides/b"),
        ("docusaurus", "guides/guides.md", "", "/guides/"),
        ("docusaurus", "2024-11-notes.md", "", "/2024-11-notes"),
        ("mkdocs", "01-start/a.md", "id: b", "/01-start/a/"),
        ("mkdocs", "index.md", "", "/"),
        ("mintlify", "api/index.mdx", "", "/api"),
        ("gitbook", "Billing/README.md", "", "/billing"),
        ("hugo", "Help/My Page.md", "", "/help/my-page/"),
        ("hugo", "help/_index.md", "", "/help/"),
        ("hugo", "help/a/index.md", "slug: b", "/help/b/"),
        ("hugo", "help/a.md", "url: /b/", "/b/"),
        ("jekyll", "_guides/a.md", "", "/guides/a.html"),
        ("jekyll", "_posts/2024-03-01-sale.md", "", "/2024/03/01/sale.html"),
        ("jekyll", "a.md", "permalink: /faq/", "/faq/"),
        ("eleventy", "travel/travel.md", "", "/travel/"),
        ("eleventy", "a.md", "permalink: b/index.html", "/b/"),
        ("eleventy", "a.md", 'permalink: "{{ page.fileSlug }}/"', "/a/"),
    ],
)
def test_a_file_gets_the_address_that_its_site_gives_it(tmp_path, generator, file, fields, page):
    save(tmp_path, {file: f"---\n{fields}\n---\nText."})
    [(_, article)] = read(tmp_path, base=f"{BASE}/", generator=generator).articles
    assert article.url == BASE + page


@pytest.mark.parametrize(
    ("config", "source", "page"),
    [
        ({"mkdocs.yml": ""}, "docs", "/01-a/"),
        ({"mkdocs.yml": "use_directory_urls: false", "README.md": "Build it."}, "", "/01-a.html"),
        ({"docusaurus.config.ts": ""}, "", "/a"),
        ({"docs/_config.yml": "permalink: pretty"}, "docs", "/01-a/"),
        ({"docs/SUMMARY.md": "* [A](01-a.md)"}, "docs", "/01-a"),
    ],
)
def test_a_generator_is_known_by_its_own_files(tmp_path, config, source, page):
    save(tmp_path, {"docs/01-a.md": "Text.", **config})
    assert [each.url for _, each in read(tmp_path / source, base=BASE).articles] == [BASE + page]


def test_an_answer_links_to_its_section_and_its_links_lead_to_their_pages(tmp_path):
    files = {
        "a.md": "# A\n\n## Late parcels\n\nSee [this](b/01-c.md#top) and [that](b/).",
        "b/01-c.md": "Text.",
        "b/README.md": "---\nurl: https://elsewhere.example/b\n---\n## Part\n\nText.",
    }
    articles = by_id(read(save(tmp_path, files), base=BASE))
    assert [each.url for each in cut(articles["a"])] == [f"{BASE}/a#late-parcels"]
    assert [each.url for each in cut(articles["b/README"])] == ["https://elsewhere.example/b"]
    assert shown(articles["a"]) == (
        f"See this ({BASE}/b/c#top) and that (https://elsewhere.example/b)."
    )


def test_a_sites_own_files_are_no_articles_and_are_listed(tmp_path):
    own = [
        "SUMMARY.md",
        "mint.json",
        "a/_category_.json",
        "package.json",
        "_note.mdx",
        "snippets/s.mdx",
    ]
    own += ["_includes/i.md", "node_modules/m/README.md", ".git/HEAD", "404.md"]
    found = read(save(tmp_path, {"a.md": "Text.", **dict.fromkeys(own, "Text.")}))
    assert list(by_id(found)) == ["a"]
    assert [each.kind for _, each in found.skipped] == ["other"] * len(own)


def test_files_with_one_name_are_both_read(tmp_path):
    files = {"a.json": '[{"id": "a", "text": "Three."}]', "a.md": "One.", "a.html": "<p>Two."}
    found = read(save(tmp_path / "help", files))
    assert {id: shown(each) for id, each in by_id(found).items()} == {
        "a": "One.",
        "help:a": "Two.",
        "help:a:2": "Three.",
    }


def test_a_link_to_a_folder_is_named_and_not_followed(tmp_path):
    (save(tmp_path, {"a.md": "Text."}) / "loop").symlink_to(tmp_path)
    assert "loop is a link" in reasons(read(tmp_path))["loop"]


def test_several_sources_work_together_each_at_its_own_address(tmp_path):
    save(tmp_path, {"docs/a.md": "One.", "docs/b.md": "Same.", "faq.txt": "Three."})
    save(tmp_path, {"Acme, Inc/a.md": "Two.", "Acme, Inc/b.md": "Same."})
    articles = articles_of(
        baton_knowledge="docs, Acme, Inc,faq.txt,",
        baton_knowledge_url=f"{BASE}, ./Acme, Inc/=https://acme.example",
        baton_knowledge_generator="docs=MkDocs",
    )
    assert {each.id: each.url for each in articles} == {
        "a": f"{BASE}/a/",
        "b": f"{BASE}/b/",
        "Acme, Inc:a": "https://acme.example/a",
        "faq": f"{BASE}/faq.txt",
    }


def test_one_path_with_a_comma_is_one_source(tmp_path):
    save(tmp_path, {"a,b/x/y.md": "One.", "a/z.md": "Two.", "b/z.md": "Three."})
    assert [each.id for each in articles_of(baton_knowledge="a,b")] == ["x/y"]


@pytest.mark.parametrize(
    ("second", "message"), [("absent", "absent do not exist"), ("bad", "no column for the")]
)
def test_a_source_that_gives_nothing_stops_the_start_beside_a_good_one(tmp_path, second, message):
    save(tmp_path, {"good/a.md": "One.", "bad/a.csv": "sku\n1", "bad/a.png": ""})
    with pytest.raises(SetupError, match=message):
        articles_of(baton_knowledge=f"good,{second}")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("BATON_KNOWLEDGE=https://sam:hu,sh@help.example", "may not hold a name or a password"),
        ("BATON_KNOWLEDGE=ftp://help.example", "Give each address in full"),
        ("BATON_KNOWLEDGE_URL=example.com/docs", "Give each address in full"),
        ("BATON_KNOWLEDGE_URL=dosc=https://example.com", "dosc is not a file or folder in"),
        ("BATON_KNOWLEDGE_GENERATOR=word", "Use one of docusaurus, mkdocs"),
    ],
)
def test_a_wrong_setting_names_its_fix_and_no_password(line, message):
    Path(".env").write_text(f"BATON_KNOWLEDGE=docs\n{line}")
    with pytest.raises(SetupError, match=f"{line.partition('=')[0]}: .*{message}") as error:
        Settings.load()
    assert "sh@" not in str(error.value)


def test_init_takes_several_sources(tmp_path):
    save(tmp_path, {"docs/a.md": "One."})
    flags = dict.fromkeys(("platform", "orders", "zone"))
    answers = gather(flags | {"knowledge": "docs/, https://help.example"}, None, ask=False)
    assert answers.knowledge == "docs,https://help.example"


def test_the_command_lists_what_was_read_and_what_was_skipped_and_why(tmp_path):
    save(tmp_path, MIXED)
    result = CliRunner().invoke(app, ["knowledge", "help"], env={"BATON_KNOWLEDGE_URL": BASE})
    assert result.exit_code == 0
    for line in (
        f"  Read 1 article:\n    returns  Returns  {BASE}/returns\n",
        "    help/prices.csv has no column for the articles' text.",
        "    help/guide.pptx is not in a format that Baton reads.",
        "    help/blank.md (no text",
        "    help/sale.md (draft: true)",
        "    help/logo.png (a picture",
    ):
        assert line in result.output

    result = CliRunner().invoke(app, ["knowledge", "help,absent", "--json"])
    good, absent = json.loads(result.stdout)
    assert (result.exit_code, len(good["skipped"]), good["articles"][0]["id"]) == (1, 5, "returns")
    assert "do not exist" in absent["problem"]


async def test_doctor_warns_of_the_files_that_were_skipped(tmp_path):
    save(tmp_path, MIXED)
    findings = [each async for each in check_knowledge(Settings(baton_knowledge="help,absent"))]
    assert [each.level for each in findings] == ["ok", "warning", "warning", "ok", "ok", "FAILED"]
    assert "prices.csv" in findings[1].text and "guide.pptx" in findings[1].text
