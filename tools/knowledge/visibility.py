"""Whether an article is marked as a draft, as unpublished, or as for staff only.

Where a field's only job is to say who may read, a value that is not understood hides the article:
a wrongly hidden article shows up in `baton doctor`, while a leaked one would go unnoticed.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from baton.text import word_set
from baton.wording import clip
from tools.knowledge.dates import days_meant, today

Fields = Iterable[tuple[str, object]]


# Fields' names, in lower case and without punctuation.
_HIDES_IF_SET = word_set("""
    draft wip unpublished unlisted hidden headless archived deleted retired private confidential
    restricted internal internalonly internaluse internaluseonly staff staffonly forstaff
    forstaffonly agentonly agentsonly employeeonly employeesonly donotpublish
    草稿 内部 內部 仅内部 僅內部 隐藏 隱藏
""")
_SHOWS_IF_SET = word_set("""
    published publish public visible live active enabled approved customerfacing customervisible
    visibletocustomers showtocustomers visibleinpkb 发布 發布 發佈 已发布 已發布 已發佈 公开 公開
""")
_STATUS = word_set("""
    status publishstatus publishingstatus publishedstatus publicationstatus poststatus
    workflowstate workflowstatus 状态 狀態 发布状态 發布狀態
""")
_ACCESS = word_set("""
    visibility visibleto viewableby access accesslevel privacy confidentiality sensitivity
    usersegment usersegmentname 可见性 可見性 可见范围 可見範圍
""")
_RESTRICTS = word_set("usersegmentid usersegmentids password postpassword")
_AUDIENCE = word_set(
    "audience audiences groups targetaudience for readers role roles scope 受众 受眾"
)
_LABELS = word_set("""
    state stage type classification tag tags label labels labelnames category categories section
    folder collection 标签 標籤 分类 分類
""")
_STARTS = word_set("publishdate publishat publishedat published pubdate")
_ENDS = word_set("expirydate expires expiresat unpublishdate")
_NESTED = word_set("params extra meta metadata fields attributes properties customfields build")

# Values, in the same form.
_EMPTY = word_set("null none nil nan na") | {""}
_NO = word_set("false f no n off 0 00 never notyet falsch faux falso nein non 否 不 假 ✗ ✘ ❌ ☐")
_YES = word_set("true t yes y on 1 10 x checked wahr vrai verdadero ja oui si 是 真 ✓ ✔ ✅ ☑")
_EVERYONE = word_set("""
    public publicly external everyone everybody anyone all both allusers customer customers client
    clients customerfacing allcustomers user users enduser endusers visitors guests anonymous
    visible visibletoeveryone visibletoall open unrestricted 公开 公開 所有人 全部 客户 客戶 外部
""")
_PUBLISHED = word_set("""
    published publish live online active enabled approved verified reviewed released final done
    complete completed ready current uptodate ok new updated stable beta
    已发布 已發布 已發佈 发布 發布 發佈 上线 上線 已上线 已上線 启用 啟用 正常
""")
_FRESHDESK_PUBLISHED, _FRESHDESK_EVERYONE = "2", "1"

_STAFF = re.compile(
    r"\b(?:internal|staff|agents?|employees?|colleagues?|operators?|private|confidential|team|"
    r"support|back ?office|customer (?:service|care)|not (?:for )?(?:customers?|public))\b"
    r"|[内內]部|[员員]工|客服"
)
_MARK = (
    r"(?:drafts?|wip|work in progress|unpublished|not published|archived|private|confidential"
    r"|internal(?: use)?(?: only)?|(?:internal|staff|agent) notes?"
    r"|(?:for )?(?:internal use|staff|agents?|employees?)(?: use)? only"
    r"|notes? for (?:staff|agents)|not for customers|do not (?:publish|share)(?: with customers)?"
    r"|草稿|未[发發][布佈]|(?:[仅僅][限供]?)?[内內]部(?:使用|资料|資料)?)"
)
# Set off from the other words, so that "Draft orders" and "Internal battery" are no marks.
_MARKED_TITLE = re.compile(
    rf"[\[(【]\s*{_MARK}\s*[\])】]|^\W*{_MARK}(?:\s*[:|–—]| - |[.!] )"
    rf"|(?:[:|–—.]| - )\s*{_MARK}\W*$"
)
_STAFF_LABEL = re.compile(
    r"\W*(?:(?:internal|staff|agent) notes?|notes? (?:for|to) (?:staff|agents)"
    r"|(?:for )?(?:internal|staff|agents?|employees?)(?: use)? only)(?:\W*$|\s*[:\])–—]| - )"
)


def why_hidden(fields: Fields) -> str | None:
    """The field that keeps an article from customers, as `name: value`."""
    for name, value in fields:
        key = _key(name)
        if key in _NESTED and isinstance(value, dict):
            if reason := why_hidden(value.items()):
                return reason
        elif _hides(key, values := list(_values(value))):
            return f"{name.strip()}: {'set' if 'password' in key else clip(', '.join(values), 40)}"
    return None


def why_hidden_in_prose(opening: str) -> str | None:
    """A line such as "Status: draft" or "Internal use only" at the top of an article.

    It could be a part of the text, so only a value that is plainly a mark counts.
    """
    for line in _plain(opening).splitlines():
        name, value = [*re.split(r"[:=]", line, maxsplit=1), ""][:2]
        key, word = _key(name), _word(value)
        if (
            _stands_alone(line)
            or (key in _HIDES_IF_SET and (word in _YES or is_mark(value)))
            or (key in _SHOWS_IF_SET and word in _NO)
            or (key in _STATUS | _ACCESS | _LABELS and (is_mark(value) or word == "hidden"))
            or (key in _ACCESS | _AUDIENCE and word in ("staff", "agents", "employees", "internal"))
            or (key in _AUDIENCE and is_mark(value))
        ):
            return clip(line.strip(), 40)
    return None


def is_mark(text: str) -> bool:
    """Whether it says nothing but "draft", "staff only" or the like."""
    words = re.sub(r"[\W_]+", " ", _plain(text)).strip()
    return bool(re.fullmatch(rf"(?: ?{_MARK}){{1,4}}", words))


def has_mark(title: str) -> bool:
    return _stands_alone(title) or bool(_MARKED_TITLE.search(_plain(title)))


def opens_with_a_staff_label(text: str) -> bool:
    """Narrower than a title's mark, since "Draft:" or "Private:" may open a line of a glossary."""
    return bool(_STAFF_LABEL.match(_plain(text[:80])))


def is_tick_box(column: str, cells: Iterable[str]) -> bool:
    """A column such as "Published" that is ticked or left blank, so that a blank means no."""
    words = {_word(cell) for cell in cells}
    return _key(column) in _SHOWS_IF_SET and bool(words & _YES) and not words & _NO


def _stands_alone(line: str) -> bool:
    """A heading such as "Drafts" or "Private" is as likely to name a feature of a product."""
    return is_mark(line) and _word(line) not in ("drafts", "private", "archived", "unpublished")


def _hides(key: str, values: list[str]) -> bool:
    words = {_word(value) for value in values} - _EMPTY
    if not words:
        return False
    if key in _STARTS | _ENDS and (days := days_meant(" ".join(values))):
        return max(days) > today() if key in _STARTS else min(days) <= today()
    if key in _HIDES_IF_SET:
        return not words <= _NO | _EVERYONE | {"published", "live"}
    if key in _SHOWS_IF_SET:
        is_date = bool(re.search(r"\d{4}|\d/\d", values[0]))
        return not (is_date or words <= _YES | _PUBLISHED | _EVERYONE)
    if key in _STATUS:
        return not words <= (_PUBLISHED | _EVERYONE | _YES | {_FRESHDESK_PUBLISHED}) - {"1", "10"}
    if key in _ACCESS:
        return not words & (_EVERYONE | _PUBLISHED | _YES | {_FRESHDESK_EVERYONE})
    if key in _RESTRICTS:
        return True
    if key in _AUDIENCE:
        spaced = (re.sub(r"[-_]", " ", _plain(value)) for value in values)
        return not words & _EVERYONE and any(_STAFF.search(value) for value in spaced)
    if key in _LABELS:
        return any(map(is_mark, values)) or (key == "state" and _hides_by_state(words))
    return key in ("permalink", "render") and words <= {"false", "never"}  # Eleventy and Hugo


def _hides_by_state(words: set[str]) -> bool:
    """Not every unknown value, since a state may be Texas."""
    return bool(
        words & word_set("hidden review inreview pending scheduled retired deleted inactive")
    )


def _values(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        yield from _values(value.get("name", list(value.values())))
    elif isinstance(value, list):
        for each in value:
            yield from _values(each)
    else:
        parts = re.split(r"[,;|&+，、]| and |(?<=\w\w)/(?=[^\W\d]{2})", str(value))
        yield from (part.strip() for part in parts)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _word(text: str) -> str:
    """Letters and digits alone, so "1.0" is "10". A cell with neither keeps its tick or cross."""
    return re.sub(r"[\W_]", "", _plain(text)) or re.sub(r"[\s\[\]\"'~–—\ufe0f-]", "", text)


def _key(name: str) -> str:
    """The same for `Is draft?`, `isDraft` and `params.draft`."""
    return re.sub(r"^(?:article|is|是否)", "", _word(name.rstrip(". ").rpartition(".")[2]))
