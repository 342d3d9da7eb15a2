"""Plays conversations at one of the desks of `benchmarks/desks/`."""

import json
from functools import cache

from benchmarks.desks.__main__ import HERE, desk_of
from bot.admin.evaluation.case_file import read_cases
from bot.admin.evaluation.conversations.recording import writable
from bot.admin.evaluation.conversations.run import play_conversations
from bot.app.models import Models, load_interpreter
from tools.knowledge import Knowledge


async def misses(desk, cases, shop_models, folder):
    """The transcripts of those that went wrong. A case is its turns, and what is expected."""
    settings, config = desk_of(desk)
    lines = (
        json.dumps({"customer": "ana@example.com", "turns": turns, **expected})
        for turns, expected in cases
    )
    (file := folder / "cases.jsonl").write_text("\n".join(lines))
    models = shop_models if desk == "shop" else _models(desk, shop_models.embedder)
    read = read_cases(file, writable=writable(settings, config))
    graded = await play_conversations(read, settings, config, models, at_once=4)
    return [each.outcome.transcript for each in graded if each.grade != "right"]


@cache
def _models(desk, embedder):
    interpreter = load_interpreter(embedder, own=desk_of(desk)[1].own_examples, has_shop=False)
    return Models(interpreter, Knowledge.load(HERE / desk / "help", embedder), embedder)
