"""Reads a page's elements into sections of blocks."""

import re
from collections import Counter
from typing import Literal

from bs4.element import PageElement, Tag

from tools.knowledge.articles import ArticleSection, Block, Span
from tools.knowledge.markup.grids import as_row, rows_of
from tools.knowledge.markup.lines import BREAKS, WORDLESS, Line, words_of
from tools.knowledge.markup.sections import (
    OpenSection,
    end_lead_in,
    finish_lead_ins,
    with_steps_joined,
    without_staff_sections,
)
from tools.knowledge.markup.sentences import LONGEST, leads_in
from tools.knowledge.visibility import has_mark, is_mark, opens_with_a_staff_label

# A question that folds open heads its answer.
_RANKS = {f"h{rank}": rank for rank in range(1, 7)} | {"summary": 7, "dt": 7}
_INLINE = {"a", "code", "kbd", "samp", "tt", "sup"}
# Docusaurus and VitePress take these out of code, and colour the lines that they mark.
_MAGIC_COMMENT = re.compile(
    r"^[ #/*{<!-]*highlight-(?:next-line|start|end)[ */}>-]*\n| *(?://|#) \[!code [^\]\n]*\]",
    re.MULTILINE,
)


class _Reader:
    def __init__(self) -> None:
        self._section = OpenSection()
        self.sections = [self._section]
        self._line = Line()
        self._depth = 0  # of lists
        self._marker = ""  # of the item that has yet to get its first words
        self._is_attached = False  # the next block

    def read(self, node: PageElement) -> None:
        if not isinstance(node, Tag):
            self._line.add(node)
        elif node.name in WORDLESS:
            return
        elif node.name in _RANKS and (not self._depth or has_mark(node.get_text().strip())):
            self._heading(node)
        elif node.name in ("details", "blockquote"):
            self._box(node)
        elif node.name == "img":
            self._picture(node)
        elif node.name in ("ul", "ol"):
            self._list(node)
        elif node.name == "pre":
            self._code(node)
        elif node.name == "table" and (rows := rows_of(node)):
            self._table(node, rows)
        elif node.name == "br":
            self.end_line()
            self._is_attached = True
        elif node.name in _INLINE and not node.find(BREAKS):
            self._line.add(node)
        else:
            is_a_block = node.name in BREAKS or node.name in _RANKS
            if is_a_block:
                self.end_line()
            for child in node.children:
                self.read(child)
            if is_a_block:
                self.end_line()
                self._is_attached &= bool(self._depth)

    def end_line(self) -> None:
        paragraphs = self._line.paragraphs()
        if paragraphs and opens_with_a_staff_label(opening := words_of(paragraphs[0])):
            if is_mark(opening):  # a line in bold, which stands for a heading
                self._start(OpenSection("Staff only", _RANKS["dt"]))
            paragraphs = []
        for spans in paragraphs:
            kind: Literal["paragraph", "step", "item"] = "paragraph"
            if marker := self._marker:
                kind = "step" if marker[0].isdecimal() else "item"
            words = marker + words_of(spans)
            indent = "    " * (self._depth - bool(marker))
            self._add(Block(kind, (Span(indent + marker), *spans), words))
        self._line = Line()

    def _add(self, block: Block) -> None:
        blocks = self._section.blocks
        is_attached = self._is_attached or block.kind in ("code", "row")
        is_attached = bool(blocks) and (is_attached or leads_in(blocks[-1].words))
        blocks.append(block._replace(is_attached=is_attached))
        self._marker, self._is_attached = "", bool(self._depth)

    def _heading(self, node: Tag) -> None:
        self.end_line()
        heading = words_of(Line.of(node.children).spans())
        self._start(OpenSection(heading, _RANKS[node.name], str(node.get("id", ""))))

    def _start(self, section: OpenSection) -> None:
        self._section = section
        self.sections.append(section)

    def _box(self, node: Tag) -> None:
        """What follows a box that folds open belongs to the section around it."""
        self.end_line()
        outer, title = self._section, node.summary.get_text().strip() if node.summary else ""
        if not (has_mark(title) or opens_with_a_staff_label(node.get_text(" ").strip())):
            for child in node.children:
                self.read(child)
            self.end_line()
            self._section = outer

    def _picture(self, node: Tag) -> None:
        if self._line.spans():
            self._line.add(node)
        else:
            end_lead_in(self._section.blocks, before_a_picture=True)

    def _list(self, node: Tag) -> None:
        self.end_line()
        start = str(node.get("start", "1"))
        number = int(start) if start.isdecimal() else 1
        if node.name == "ol" and number > 1:
            self._attach_to_the_last_step()
        self._depth += 1
        for child in node.children:
            if isinstance(child, Tag) and child.name == "li":
                self._marker = f"{number}. " if node.name == "ol" else "• "
                number += 1
            self.read(child)
        self.end_line()
        self._depth -= 1
        self._marker, self._is_attached = "", bool(self._depth)

    def _attach_to_the_last_step(self) -> None:
        """A picture or a note between two steps ends the list, and not the guide."""
        blocks = self._section.blocks
        last = next((at for at in reversed(range(len(blocks))) if blocks[at].kind == "step"), None)
        if last is not None:
            blocks[last + 1 :] = (each._replace(is_attached=True) for each in blocks[last + 1 :])
            self._is_attached = True

    def _code(self, node: Tag) -> None:
        self.end_line()
        for line_break in node.find_all("br"):
            line_break.replace_with("\n")
        if (code := _MAGIC_COMMENT.sub("", node.get_text()).strip("\n").rstrip()).strip():
            self._add(Block("code", (Span(code),), " ".join(code.split())[:LONGEST]))

    def _table(self, node: Tag, rows: list[list[tuple[Span, ...]]]) -> None:
        if node.caption:
            self.read(node.caption)
        self.end_line()
        header, *body = rows
        names = list(map(words_of, header))
        self._add(Block("header", (*as_row(header), Span("\n|" + " --- |" * len(header))), ""))
        for cells in body:
            named = zip(names, map(words_of, cells), strict=True)
            words = "; ".join(f"{name}: {cell}" if name else cell for name, cell in named if cell)
            self._add(Block("row", as_row(cells), f"• {words}"))


def read_sections(root: Tag, *, with_slugs: bool = False) -> list[ArticleSection]:
    """`with_slugs`: a heading with no id has the one that site generators make of its words."""
    reader = _Reader()
    reader.read(root)
    reader.end_line()
    sections = without_staff_sections(reader.sections)
    sections = with_steps_joined(sections)
    finish_lead_ins(sections)
    seen: Counter[str] = Counter()
    for section in sections:
        if with_slugs and 1 < section.rank <= 6 and not section.anchor:
            slug = re.sub(r"[^\w -]", "", section.heading.lower()).replace(" ", "-")
            section.anchor = f"{slug}-{seen[slug]}" if seen[slug] else slug
            seen[slug] += 1
    return [
        ArticleSection(each.heading, tuple(each.blocks), each.anchor if each.rank > 1 else "")
        for each in sections
        if each.heading or each.blocks
    ]
