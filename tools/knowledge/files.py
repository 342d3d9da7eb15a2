"""Reads help articles from a file or a folder."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import charset_normalizer
import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from baton.errors import SetupError
from tools.knowledge.articles import Article, Section, markdown_sections, plain_sections
from tools.knowledge.pages import read_page
from tools.knowledge.tables import read_rows

Stamp = frozenset[tuple[Path, int, int, int]]

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_MARKDOWN_SYNTAX = re.compile(r"^#{1,6} |\*\*\w|\]\(\S", re.MULTILINE)
_HTML_SYNTAX = re.compile(r"</(?:p|div|li|h[1-6]|a|b|strong|span|table)>|<br ?/?>", re.IGNORECASE)
_LONGEST_TITLE = 100
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "gb18030", "cp950"]


class _Labels(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    id: str | None = None
    title: str | None = None
    url: str | None = None


class _Record(_Labels):
    text: str


def read_articles(path: Path) -> list[Article]:
    formats = ", ".join(_READERS)
    if not path.exists():
        raise SetupError(
            f"The help articles at {path} do not exist. "
            "Set BATON_KNOWLEDGE to a file or folder of articles, or unset it."
        )
    if path.is_file() and path.suffix.lower() not in _READERS:
        raise SetupError(f"{path} is not in a format that Baton reads. Save it as {formats}.")

    root = path if path.is_dir() else path.parent
    articles: dict[str, Article] = {}
    places: dict[str, str] = {}
    for file in _article_files(path) if path.is_dir() else [path]:
        name = file.relative_to(root).with_suffix("").as_posix()
        for line, article in _READERS[file.suffix.lower()](file, name):
            if articles.setdefault(article.id, article) != article:
                raise SetupError(
                    f'{file}, line {line}: the id "{article.id}" is already used by '
                    f"{places[article.id]}. Give each article its own id or file name."
                )
            places[article.id] = f"{file}, line {line}"
    written = [a for a in articles.values() if any(section.paragraphs for section in a.sections)]
    if not written:
        raise SetupError(
            f"{path} holds no help articles. Add some ({formats}), or unset BATON_KNOWLEDGE."
        )
    return written


def stamp(path: Path) -> Stamp:
    """Differs from an earlier stamp if a file was since added, changed or removed."""
    stamps = set()
    for file in _article_files(path) if path.is_dir() else [path]:
        with suppress(OSError):
            status = file.stat()
            stamps.add((file, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return frozenset(stamps)


def _article_files(folder: Path) -> list[Path]:
    return sorted(
        file
        for file in folder.rglob("*")
        if file.suffix.lower() in _READERS
        and not file.is_dir()
        and not any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts)
        and not _is_saved_with_a_page(file)
    )


def _is_saved_with_a_page(file: Path) -> bool:
    """A browser keeps the frames of Returns.html in Returns_files."""
    page = file.parent.name.removesuffix("_files")
    return page != file.parent.name and any(
        (file.parent.parent / f"{page}{suffix}").exists() for suffix in (".html", ".htm")
    )


def read_text(file: Path) -> str:
    try:
        content = file.read_bytes()
    except OSError as error:
        raise SetupError(
            f"Cannot read {file}: {error.strerror}. Let Baton's user read it, or remove it."
        ) from error
    text = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS).best()
    if text is None:
        raise SetupError(f"{file} is not text that Baton can read. Save it as UTF-8.")
    return re.sub(r"\r\n?", "\n", str(text)).replace("\ufeff", "").replace("\xa0", " ")


def _read_markdown(file: Path, name: str) -> Iterator[tuple[int, Article]]:
    labels, body = _split_front_matter(file)
    sections = markdown_sections(body)
    title = labels.title or (sections[0].heading if sections else "") or _title_of(file)
    yield 1, _article(labels, name, title, sections)


def _read_plain(file: Path, name: str) -> Iterator[tuple[int, Article]]:
    labels, body = _split_front_matter(file)
    first, _, rest = body.strip().partition("\n")
    first = first.strip()
    wraps = rest[:1].islower()
    is_title = rest and not wraps and len(first) <= _LONGEST_TITLE and not first.endswith(".")
    title = labels.title or (first if is_title else _title_of(file))
    yield 1, _article(labels, name, title, plain_sections(body))


def _read_json_lines(file: Path, name: str) -> Iterator[tuple[int, Article]]:
    fix = 'Write one article a line, as {"id": "…", "title": "…", "text": "…", "url": "…"}.'
    for number, line in enumerate(read_text(file).split("\n"), start=1):
        if not line.strip():
            continue
        try:
            record = _Record.model_validate(json.loads(line, strict=False))
        except json.JSONDecodeError as error:
            cause = f"not valid JSON ({error.msg}, column {error.colno})"
            raise SetupError(f"{file}, line {number}: {cause}. {fix}") from error
        except ValidationError as error:
            raise SetupError(f"{file}, line {number}: {_cause(error)}. {fix}") from error
        yield number, _from_record(record, f"{name}:{number}", file)


def _read_csv(file: Path, name: str) -> Iterator[tuple[int, Article]]:
    for number, cells in read_rows(read_text(file), file):
        yield number, _from_record(_Record(**cells), f"{name}:{number}", file)


def _read_html(file: Path, name: str) -> Iterator[tuple[int, Article]]:
    try:
        page = read_page(read_text(file))
    except RecursionError:
        raise SetupError(f"{file} nests its tags too deeply. Save it as Markdown.") from None
    yield 1, _article(_Labels(url=page.url), name, page.title or _title_of(file), page.sections)


def _from_record(record: _Record, name: str, file: Path) -> Article:
    """A help desk's export holds HTML, Markdown or plain text, and does not say which."""
    if _HTML_SYNTAX.search(record.text):
        sections = read_page(record.text).sections
    elif _MARKDOWN_SYNTAX.search(record.text):
        sections = markdown_sections(record.text)
    else:
        sections = plain_sections(record.text)
    return _article(record, name, record.title or _title_of(file), sections)


def _split_front_matter(file: Path) -> tuple[_Labels, str]:
    text = read_text(file)
    found = _FRONT_MATTER.match(text)
    if not found:
        return _Labels(), text
    line = text.count("\n", 0, found.start(1)) + 1
    fix = 'Write each line like title: "Returns: how they work", with the quotes.'
    try:
        # BaseLoader leaves every value a string, so a title such as "No" or "24:00" survives.
        fields = yaml.load(found[1].expandtabs(), yaml.BaseLoader) or {}
    except yaml.YAMLError as error:
        if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
            line += error.problem_mark.line
        raise SetupError(f"{file}, line {line}: the front matter is not YAML. {fix}") from error
    if not isinstance(fields, dict):  # Prose between two horizontal rules.
        return _Labels(), text
    try:
        labels = _Labels.model_validate({key.lower(): value for key, value in fields.items()})
    except ValidationError as error:
        raise SetupError(f"{file}, line {line}: {_cause(error)}. {fix}") from error
    return labels, text[found.end() :]


def _cause(error: ValidationError) -> str:
    problem = error.errors()[0]
    if not problem["loc"]:
        return "not a JSON object"
    return f'"{problem["loc"][0]}" is {"missing" if problem["type"] == "missing" else "not text"}'


def _title_of(file: Path) -> str:
    return re.sub(r"[-_]+", " ", file.stem).capitalize()


def _article(labels: _Labels, name: str, title: str, sections: list[Section]) -> Article:
    if sections and sections[0].paragraphs:
        first, *rest = sections[0].paragraphs
        if first.casefold().rstrip(".:") == title.casefold().rstrip(".:"):
            sections = [Section(sections[0].heading, tuple(rest)), *sections[1:]]
    return Article(labels.id or name, title, labels.url or None, tuple(sections))


_READERS: dict[str, Callable[[Path, str], Iterator[tuple[int, Article]]]] = {
    ".md": _read_markdown,
    ".markdown": _read_markdown,
    ".txt": _read_plain,
    ".html": _read_html,
    ".htm": _read_html,
    ".csv": _read_csv,
    ".tsv": _read_csv,
    ".jsonl": _read_json_lines,
    ".ndjson": _read_json_lines,
}
