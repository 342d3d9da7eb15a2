"""What the interpreter knows follows from the desk's kinds of request."""

import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest

from baton.errors import SetupError
from bot.config.baton_toml import Config
from graph.requests.registry import built_in
from graph.understanding import CONFIDENT, Interpreter, UnderstandingOptions
from graph.understanding.intents import URGENT
from graph.understanding.pack import packs

CASES = tomllib.loads((Path(__file__).parent / "cases" / "desks.toml").read_text())


@pytest.fixture(scope="module")
def no_shop(interpreter):
    return interpreter.for_desk(has_shop=False)


@pytest.mark.parametrize(
    "text",
    [
        "the tracking isn't working on our checkout page",
        "please cancel order 1003",
        "I want my money back",
        "change the address on 1002",
        "any update on ENG-4821?",
        "订单1002到哪了",
    ],
)
async def test_a_desk_with_no_shop_reads_nothing_as_being_about_an_order(no_shop, text):
    read = await no_shop.understand(text)
    assert not any(built_in()[name].needs_shop for name in (read.intent, *read.alternatives))
    assert read.slots.order_ids == ()


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("I'm getting 429 from POST /tickets", "complaint"),
        ("what's the guest wifi password?", "question"),
        ("any news on what I reported on Friday?", "ticket_status"),
        ("could somebody from HR talk to me", "talk_to_human"),
        ("that did the trick, you're a star", "smalltalk"),
    ],
)
async def test_the_general_kinds_are_told_apart_there(no_shop, text, intent):
    read = await no_shop.understand(text)
    assert (read.intent, read.confidence >= CONFIDENT) == (intent, True)


async def test_nine_in_ten_other_first_messages_are_too(no_shop):
    cases = [(text, label) for label, block in CASES.items() for text in block.splitlines()]
    wrong = [
        text
        for text, label in cases
        if (await no_shop.understand(text)).intent != label.replace(URGENT, "complaint")
    ]
    assert len(wrong) <= len(cases) / 10, wrong


@pytest.mark.parametrize("has_shop", [True, False])
async def test_incidents_are_urgent_on_any_desk_and_little_else_is(interpreter, has_shop):
    desk = interpreter.for_desk(has_shop=has_shop)
    urgent = {
        label: [(await desk.understand(t)).priority == "urgent" for t in block.splitlines()]
        for label, block in CASES.items()
    }
    incidents = urgent.pop(URGENT)
    assert sum(incidents) >= 0.85 * len(incidents)
    assert sum(map(sum, urgent.values())) <= 3


async def test_a_new_built_in_kind_is_recognised_from_its_own_examples(embedder):
    examples = ["please gift wrap my order", "add gift wrapping", "can you wrap it as a present"]
    kind = SimpleNamespace(name="gift_wrap", examples=examples, needs_shop=True, is_specific=True)
    kinds = [*built_in().values(), kind]
    shop = Interpreter(embedder, kinds, UnderstandingOptions(), {}, has_shop=True)

    text = "could you gift wrap the lamp for me"
    assert (await shop.understand(text)).intent == "gift_wrap"
    assert (await shop.for_desk(has_shop=False).understand(text)).intent != "gift_wrap"


@pytest.mark.parametrize("has_shop", [True, False])
def test_the_packs_have_examples_only_of_kinds_that_the_desk_has(has_shop):
    kinds = {name for name, kind in built_in().items() if has_shop or not kind.needs_shop}
    for pack in (pack for pack in packs() if pack.has_examples):
        assert pack.examples(has_shop=has_shop).keys() <= kinds | {URGENT}


def test_only_a_language_with_examples_is_read(interpreter):
    languages = (None, "en", "zh_Hans", "zh_Hant", "es", "ja", "other")
    assert [each for each in languages if not interpreter.reads(each)] == ["es", "ja", "other"]


@pytest.mark.parametrize(
    ("toml", "advice"),
    [
        ("[understanding.examples]\ncancel_ordr = ['a']", "Did you mean cancel_order"),
        (
            "[plugins.lookups]\nquestion = 'tests.tools.plugins.workplace:Balance'",
            "uses this name itself. Choose a name other than question",
        ),
    ],
)
def test_a_wrong_name_for_a_kind_is_refused(tmp_path, toml, advice):
    (path := tmp_path / "baton.toml").write_text(toml)
    with pytest.raises(SetupError, match=advice):
        Config.load(path)
