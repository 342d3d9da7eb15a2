"""The commands that put Baton to the test."""

import random
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from bot.cli.running import Knowledge, exit_on_setup_error, run_command

if TYPE_CHECKING:
    from bot.config.settings import Settings

commands = typer.Typer()


@commands.command(name="eval")
def evaluate(
    cases: Annotated[Path, typer.Argument(metavar="CASES.jsonl", help="One case a line.")],
    knowledge: Knowledge = None,
    predictions: Annotated[
        Path | None, typer.Option(metavar="OUT.jsonl", help="Write each case's result here.")
    ] = None,
    no_llm: Annotated[
        bool, typer.Option("--no-llm", help="Play conversations without LLM_MODEL.")
    ] = False,
    at_once: Annotated[int, typer.Option(min=1, max=200, help="How many to play at once.")] = 8,
) -> None:
    """Score your own messages and whole conversations. Nothing is sent, and nothing is changed."""
    from bot.admin.evaluation.run import evaluate

    async def run(settings: "Settings") -> None:
        settings = settings.with_knowledge(knowledge)
        if await evaluate(settings, cases, predictions, with_llm=not no_llm, at_once=at_once):
            raise typer.Exit(1)

    run_command(run)


@commands.command()
def chaos(
    conversations: Annotated[int, typer.Option(min=1, help="How many to play.")] = 100,
    seed: Annotated[int | None, typer.Option(help="Play an earlier run's scripts again.")] = None,
    workers: Annotated[int, typer.Option(min=1, help="How many worker processes.")] = 3,
    at_once: Annotated[int, typer.Option(min=1, help="Conversations at one time.")] = 50,
    checkpointer: Annotated[Literal["core", "search"], typer.Option(help="Which saver.")] = "core",
    redis_module: Annotated[
        list[Path] | None,
        typer.Option(exists=True, dir_okay=False, help="Load this into Redis. Repeatable."),
    ] = None,
    platform: Annotated[
        list[str] | None, typer.Option(help="Play only on slack, teams or api. Repeatable.")
    ] = None,
    slack_over: Annotated[
        Literal["socket", "http"], typer.Option(help="How Slack delivers.")
    ] = "socket",
    shop: Annotated[
        Literal["api", "shopify", "stripe"], typer.Option(help="Whose API the shop has.")
    ] = "api",
    llm: Annotated[bool, typer.Option("--llm", help="Read and write with a scripted LLM.")] = False,
    story: Annotated[list[str] | None, typer.Option(help="Play only this. Repeatable.")] = None,
    fault: Annotated[list[str] | None, typer.Option(help="Inject only this. Repeatable.")] = None,
    patience: Annotated[int, typer.Option(min=1, help="Seconds before a wait is stuck.")] = 120,
    keep: Annotated[bool, typer.Option("--keep", help="Keep the logs of a clean run too.")] = False,
) -> None:
    """Kill, pause and mislead a Baton of its own, and check that every promise holds."""
    from bot.lab.chaos.command import run_chaos
    from bot.lab.chaos.connections import Connections
    from bot.lab.chaos.faults import FAULTS
    from bot.lab.chaos.plan import Plan, chosen, installed
    from bot.lab.chaos.records import PLATFORMS
    from bot.lab.chaos.stories import STORIES

    # Not through `run_command`, which reads the user's own settings.
    with exit_on_setup_error(code=2):
        plan = Plan(
            conversations=conversations,
            seed=random.randrange(1_000_000) if seed is None else seed,
            workers=workers,
            at_once=at_once,
            patience=patience,
            checkpointer=checkpointer,
            redis_modules=redis_module or (),
            platforms=chosen("platform", platform or installed(), {p: p for p in PLATFORMS}),
            connections=Connections(slack_over == "socket", shop, llm),
            stories=chosen("story", story or (), STORIES),
            faults=chosen("fault", fault or (), {known.name: known for known in FAULTS}),
        )
        raise SystemExit(run_chaos(plan, keep=keep))
