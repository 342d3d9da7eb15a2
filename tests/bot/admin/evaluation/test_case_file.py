import json
import re
from pathlib import Path

import pytest

from baton.errors import SetupError
from bot.admin.evaluation.case_file import read_cases
from bot.admin.evaluation.conversations.recording import SHOP_WRITES

GOOD = {"id": "first", "customer": "ana@example.com", "turns": ["hi"]}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"id": "first"}, 'an earlier conversation has the id "first"'),
        ({"customer": None}, '"customer" is missing'),
        ({"customer": "Ana"}, '"customer" is not an e-mail address'),
        ({"turns": []}, '"turns" is empty'),
        ({"turns": "hi"}, '"turns" is not a list'),
        ({"turns": ["hi", " "]}, '"say" of item 2 of "turns" is empty'),
        ({"turns": ["hi", {"say": "y", "when": "sure"}]}, '"when" of item 2 of "turns" must be "a'),
        ({"turns": ["hi", {"say": "y", "if": "asked"}]}, '"if" of item 2 of "turns" is not a k'),
        ({"turns": [{"say": "y", "when": "asked"}]}, 'the first turn has "when"'),
        ({"staff": True}, '"staff" must be "no", "yes", "urgent" or "either"'),
        ({"not-told": ["x"]}, '"not-told" is not a known key. Use id, note, customer'),
        ({"told": ["a|"]}, 'item 1 of "told" has an empty phrase'),
        ({"silent": True, "staff": "yes"}, 'it is "silent", yet expects'),
        ({"writes": [{"order_id": 1}]}, '"kind" of item 1 of "writes" is missing'),
        ({"writes": [{"kind": "cancel_order"}]}, 'this desk has no write "cancel_order". Use ref'),
        ({"writes": [{"kind": "cancel", "order": 1}]}, 'the write "cancel" has no parameter "ord'),
    ],
)
def test_a_bad_conversation_is_named_with_its_line(tmp_path, changes, message):
    file = tmp_path / "cases.jsonl"
    file.write_text(f"{json.dumps(GOOD)}\n\n{json.dumps(GOOD | {'id': 'second'} | changes)}\n")
    with pytest.raises(SetupError, match=re.escape(f"cases.jsonl, line 3: {message}")):
        read_cases(file, writable=SHOP_WRITES)


def test_the_manuals_examples_are_valid_cases(tmp_path):
    page = (Path(__file__).parents[4] / "docs/guides/evaluation.md").read_text()
    lines = re.findall(r'(?m)^\{"(?:id|text)".*', page)
    (tmp_path / "cases.jsonl").write_text("\n".join(lines))
    assert len(read_cases(tmp_path / "cases.jsonl", writable=SHOP_WRITES)) > 5
