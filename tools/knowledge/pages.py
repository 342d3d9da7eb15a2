"""The article in a web page, without the site around it."""

from dataclasses import dataclass

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from tools.knowledge.articles import Section, markdown_sections

_FURNITURE = """
    head, script, style, noscript, template, svg, iframe, nav, aside, footer, body > header, select,
    [role=navigation], [role=banner], [role=contentinfo], [role=search], [role=dialog]
"""
_TO_MARKDOWN = MarkdownConverter(heading_style="atx", table_infer_header=True, escape_misc=True)


@dataclass(frozen=True)
class Page:
    title: str | None
    url: str | None
    sections: list[Section]


def read_page(html: str) -> Page:
    page = BeautifulSoup(html, "html.parser")
    tab_title = _text(page.title)
    url = _web_address(page, "link[rel=canonical]", "href")
    url = url or _web_address(page, 'meta[property="og:url"]', "content")
    for furniture in page.select(_FURNITURE):
        # Where </head> is left out, as HTML allows, this parser puts the body inside it.
        if furniture.name != "head" or not furniture.body:
            furniture.extract()
    for tag in page.select("title, meta, link"):
        tag.extract()
    for question in page.select("summary, dt"):  # An FAQ that folds open.
        question.name = "h3"
    articles = page.select("article")
    body = articles[0] if len(articles) == 1 else page.select_one("main, [role=main]") or page
    sections = markdown_sections(_TO_MARKDOWN.convert_soup(body))
    return Page(_text(body.h1) or tab_title, url, sections)


def _text(tag: Tag | None) -> str | None:
    return " ".join(tag.get_text().split()) if tag else None


def _web_address(page: BeautifulSoup, selector: str, attribute: str) -> str | None:
    tag = page.select_one(selector)
    address = str(tag.get(attribute, "")).strip() if tag else ""
    return address if address.startswith(("http://", "https://")) else None
