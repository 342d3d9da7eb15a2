"""A language pack's settings and examples. `rules.py` reads its rules."""

import tomllib
from collections import defaultdict
from functools import cache, cached_property

from pydantic import Field, TypeAdapter

from baton.model import Options
from graph.understanding.rules import PACKS

Examples = dict[str, list[str]]  # by intent


class Weights(Options):
    """How much each kind of difference sets two messages apart."""

    meaning: float = 0  # only for a language that the embedding model reads
    spelling: float = 0.5
    feature: float = 0.1


class Pack(Options):
    """The pack.toml in a folder of `packs/`."""

    name: str  # the folder's
    code: str  # its catalogue's, which is usually the same
    traditional_code: str | None = None  # for text in traditional characters
    is_default: bool = False  # it reads a message that shows no language
    words: tuple[str, ...] = ()  # a language in Latin letters is told by lists of common words
    scripts: tuple[str, ...] = ()  # any other by the first word of its letters' Unicode names
    borrows: tuple[str, ...] = ()  # scripts that it shares with another language
    spelt_rightly: str = ""
    rewrites: dict[str, str] = Field(default_factory=dict)
    weights: Weights = Weights()

    @cached_property
    def has_examples(self) -> bool:
        return (PACKS / self.name / "examples").is_dir()

    def examples(self, *, has_shop: bool) -> Examples:
        """Every desk reads each file of `examples/`, but for shop.toml and no_shop.toml."""
        skipped = "no_shop.toml" if has_shop else "shop.toml"
        examples: Examples = defaultdict(list)
        for file in sorted((PACKS / self.name / "examples").iterdir(), key=str):
            if file.name.endswith(".toml") and file.name != skipped:
                blocks = tomllib.loads(file.read_text("utf-8"))
                for intent, block in TypeAdapter(dict[str, str]).validate_python(blocks).items():
                    examples[intent] += block.strip().splitlines()
        return dict(examples)


@cache
def packs() -> tuple[Pack, ...]:
    return tuple(
        Pack.model_validate(
            {"name": folder.name, "code": folder.name}
            | tomllib.loads((folder / "pack.toml").read_text("utf-8"))
        )
        for folder in sorted(PACKS.iterdir(), key=str)
    )


def default_pack() -> Pack:
    return next(pack for pack in packs() if pack.is_default)


def pack_of(language: str | None) -> Pack:
    found = (p for p in packs() if language and language in (p.code, p.traditional_code))
    return next(found, default_pack())
