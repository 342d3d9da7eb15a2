import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from baton.errors import SetupError
from bot.admin.evaluation.case_file import read_cases
from bot.admin.evaluation.messages.predictions import Predictor
from bot.admin.evaluation.messages.report import scores
from bot.app.models import Models
from bot.cli import app
from bot.config.baton_toml import Config

CASES = Path(__file__).parent / "cases"
FLOORS = {
    "Requests recognised": 0.9,
    "Other messages left alone": 0.9,
    "Right article first": 0.9,
    "Questions answered": 0.5,
    "Answers that are right": 0.9,
}


@pytest.fixture
def predictor(models: Models) -> Predictor:
    return Predictor.of(models, Config(), has_shop=True)


@pytest.mark.parametrize("name", ["intents-en", "intents-zh", "help-questions"])
async def test_cases_that_were_not_trained_on_score_well(predictor: Predictor, name: str) -> None:
    cases = read_cases(CASES / f"{name}.jsonl")
    results = [(case, await predictor.predict(case.text)) for case in cases]
    for measure, outcomes in scores(results).items():
        assert sum(outcomes) / len(outcomes) >= FLOORS[measure], measure


@pytest.mark.parametrize(
    ("text", "intent", "answered"),
    [
        ("how long does a refund take", "question", True),
        ("how long will my refund take for order 1002", "refund_status", False),
        ("how long does a refund take, you thieves", "question", False),
        ("70012", "order_status", False),
        ("¿Dónde está mi pedido?", "out_of_scope", False),
    ],
)
async def test_an_article_counts_only_if_the_bot_would_send_it(
    predictor: Predictor, text: str, intent: str, answered: bool
) -> None:
    predicted = await predictor.predict(text)
    assert (predicted.intent, predicted.answered) == (intent, answered)
    assert len(predicted.sources) >= 3


def test_the_command_scores_a_teams_own_set_up(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("bot.app.logs.set_up_logs", lambda *_, **__: None)
    Path("baton.toml").write_text('[understanding.examples]\ncancel_order = ["bin the hamper"]')
    Path("wrap.md").write_text("# Do you gift wrap?\n\nWe gift wrap any order for $4.")
    cases = [
        {"text": "bin the hamper", "intents": ["cancel_order"]},
        {"text": "do you gift wrap", "sources": ["wrap"]},
        {"text": "where is my order [/]", "intents": ["refund_request"]},
    ]
    Path("cases.jsonl").write_text("\n".join(map(json.dumps, cases)))

    arguments = ["eval", "cases.jsonl", "--predictions", "out.jsonl"]
    result = CliRunner().invoke(app, arguments, env={"BATON_KNOWLEDGE": str(tmp_path / "wrap.md")})

    assert result.exit_code == 0, result.output
    assert "1 of 2" in result.stdout
    assert "where is my order [/]" in result.stdout
    assert list(map(json.loads, Path("out.jsonl").read_text().splitlines())) == [
        {"intent": "cancel_order", "sources": ["wrap"], "answered": False},
        {"intent": "question", "sources": ["wrap"], "answered": True},
        {"intent": "order_status", "sources": ["wrap"], "answered": False},
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": ', "not valid JSON"),
        ('{"text": "hi"}', 'it has neither "intents" nor "sources"'),
        ('{"intents": ["question"]}', '"text" is missing'),
        ('{"text": "hi", "intents": ["refund"]}', '"refund" is not an intent. Use .*order_status'),
        ('{"text": "hi", "intents": "question"}', '"intents" is not a list'),
        ("[]", "not a JSON object"),
    ],
)
def test_a_bad_case_is_named_with_its_line(tmp_path: Path, line: str, message: str) -> None:
    (tmp_path / "cases.jsonl").write_text(f'{{"text": "hi", "sources": []}}\n\n{line}\n')
    with pytest.raises(SetupError, match=f"cases.jsonl, line 3: {message}"):
        read_cases(tmp_path / "cases.jsonl")
