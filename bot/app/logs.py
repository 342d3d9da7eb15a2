"""Structured logs, with no secrets and no message bodies."""

import asyncio
import logging
import sys
import traceback

import structlog
from structlog.typing import EventDict, WrappedLogger

# These log requests, which hold addresses and what people wrote.
NOISY_LOGGERS = (
    *("httpx", "httpcore", "httpx2", "httpcore2", "openai", "anthropic"),
    *("docket", "uvicorn", "redisvl", "langgraph", "bm25s"),
)


def set_up_logs(level: int = logging.INFO, *, platforms: bool = True) -> None:
    """A command that calls no platform is spared the second that it takes to import them."""
    common: list[structlog.typing.Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        _stack_without_values,
    ]
    structlog.configure(
        processors=[*common, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
        wrapper_class=structlog.stdlib.BoundLogger,
    )
    for_people = sys.stderr.isatty()
    renderer = (
        structlog.dev.ConsoleRenderer() if for_people else structlog.processors.JSONRenderer()
    )
    handler = logging.StreamHandler()
    handler.setLevel(level)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(processor=renderer, foreign_pre_chain=common)
    )
    logging.basicConfig(level=level, handlers=[handler], force=True)
    for name in NOISY_LOGGERS:
        logging.getLogger(name).setLevel(logging.WARNING)
        logging.getLogger(name).addFilter(_is_a_warning)  # an SDK may reset the level
    for name in ("dotenv", *(_muted_by_platforms() if platforms else ())):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    logging.getLogger("uvicorn.error").addFilter(_is_no_cancellation)
    logging.captureWarnings(True)


def _muted_by_platforms() -> list[str]:
    from bot.platforms.registry import PLATFORMS

    return [name for platform in PLATFORMS for name in platform.muted_loggers]


def _is_no_cancellation(record: logging.LogRecord) -> bool:
    """Uvicorn says in one line that it cut requests short to stop, then adds a stack for each."""
    return not (record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError))


def _is_a_warning(record: logging.LogRecord) -> bool:
    return record.levelno >= logging.WARNING


def _stack_without_values(_: WrappedLogger, __: str, event: EventDict) -> EventDict:
    """An error's own text may quote a message, so only its type and its stack are logged."""
    info = event.pop("exc_info", None)
    error = sys.exception() if info is True else info[1] if isinstance(info, tuple) else info
    if isinstance(error, BaseException):
        stack = "".join(traceback.format_tb(error.__traceback__))
        event["exception"] = f"{stack}{type(error).__name__}"
    return event
