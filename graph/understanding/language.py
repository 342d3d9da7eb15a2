"""Which language a message is in. One that the bot cannot read calls a person, so it takes clear
evidence."""

import re
import unicodedata
from collections import Counter
from functools import cache, lru_cache

from graph.understanding import rules
from graph.understanding.pack import Pack, default_pack, pack_of, packs
from graph.understanding.text import tidy
from graph.understanding.values.addresses import find_addresses
from tools.language.chinese import simplified

Language = str  # a pack's code
OTHER = "other"

_LINK = re.compile(r"(?<![\w.+-])[\w.+-]+@\S+|https?://\S+|:[a-z_+-]+:")
_LATIN = "a-zß-ɏḀ-ỿ"
_FOREIGN_WORD = re.compile(rf"[^\W\d_{_LATIN}]+", re.IGNORECASE)
# A few words in another script, after the end of a sentence or on a line of their own.
_LAST_WORDS = re.compile(
    rf"[.?!\n] ?(?P<name>[^\s\d{_LATIN}?]{{1,12}}(?: [^\s\d{_LATIN}?]{{1,12}}){{0,2}})$",
    re.IGNORECASE,
)
_LONGEST_HAN_NAME = 4


@lru_cache(maxsize=256)  # one message is read many times over
def read_language(text: str) -> Language | None:
    """None where the text does not tell, as with a number, "ok" or an address."""
    return _language(_without_addresses(_LINK.sub(" ", without_names(text))))


def pack_for(text: str) -> Pack:
    """The pack whose examples the text is compared with."""
    pack = pack_of(read_language(text) or _language(text))
    return pack if pack.has_examples else default_pack()


@lru_cache(maxsize=256)
def without_names(text: str) -> str:
    """Less its signature, and less the names in another script if it is in Latin letters."""
    text = tidy(text)
    if (signature := rules.find("signature", text)) and len(text[: signature.start()].split()) > 1:
        text = text[: signature.start() + 1].rstrip(", \n")
    known = max(_known_words(text).values())
    last = _LAST_WORDS.search(text) if known else None
    if last and len(last["name"]) > 1 and _scripts(last["name"])["CJK"] <= _LONGEST_HAN_NAME:
        is_a_name = last["name"][0].isalpha() and not rules.holds("opens_a_request", last["name"])
        text = text[: last.start("name")].rstrip() if is_a_name else text
    foreign = _FOREIGN_WORD.findall(text)
    if known and foreign and all(word[0].isupper() for word in foreign):
        return _FOREIGN_WORD.sub("", text)
    return text


def _language(text: str) -> Language | None:
    words, known, scripts = _words(text), _known_words(text), _scripts(text)
    default = default_pack().code
    by_script = {p.code: sum(scripts[script] for script in p.scripts) for p in packs() if p.scripts}
    by_script[OTHER] = scripts.total() - scripts["LATIN"] - sum(by_script.values())
    # Japanese has Chinese characters too, so a language that borrows a script is tried first.
    for pack in sorted(packs(), key=lambda pack: (not pack.borrows, not pack.scripts)):
        own, borrowed = by_script.get(pack.code, 0), sum(scripts[each] for each in pack.borrows)
        is_alphabet = pack.borrows or not pack.scripts
        # A letter says less than a Chinese character does, and ¯\_(ツ)_/¯ has one.
        if own >= (max(2, 2 * len(words), borrowed / 4) if is_alphabet else known[default] + 1):
            is_traditional = pack.traditional_code and simplified(text) != text
            return pack.traditional_code if is_traditional else pack.code
    likeliest = max((code for code in known if code != default), key=known.__getitem__)
    if known[likeliest] >= max(2, known[default] + 1, len(set(words)) / 4):
        return likeliest
    return default if known[default] else None


def _words(text: str) -> list[str]:
    return re.findall(f"[{_LATIN}]+", text.casefold().replace("'", ""))


def _known_words(text: str) -> dict[Language, int]:
    """How many of its words each language has. On a tie, a pack of its own comes before OTHER."""
    words = set(_words(text))
    return {code: max(len(each & words) for each in lists) for code, lists in _lists().items()}


@cache
def _lists() -> dict[Language, list[frozenset[str]]]:
    ordered = sorted((pack for pack in packs() if pack.words), key=lambda pack: pack.code == OTHER)
    return {pack.code: [frozenset(words.split()) for words in pack.words] for pack in ordered}


def _scripts(text: str) -> Counter[str]:
    return Counter(unicodedata.name(each, "").partition(" ")[0] for each in text if each.isalpha())


def _without_addresses(text: str) -> str:
    for start, end in reversed(find_addresses(text)[1]):
        text = f"{text[:start]} {text[end:]}"
    return text
