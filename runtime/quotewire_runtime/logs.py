"""Logs go to stderr. They carry run ids, and never document text or secrets."""

import logging
import sys
from typing import Literal

import structlog

from quotewire_runtime.settings import EnvSettings

Level = Literal["debug", "info", "warning", "error"]


class LogSettings(EnvSettings):
    log_level: Level | None = None
    log_format: Literal["text", "json"] | None = None


def configure_logs(default_level: Level) -> None:
    settings = LogSettings.load()
    style = settings.log_format or ("text" if sys.stderr.isatty() else "json")
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.JSONRenderer()
            if style == "json"
            else structlog.dev.ConsoleRenderer(colors=sys.stderr.isatty()),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(
            logging.getLevelNamesMapping()[(settings.log_level or default_level).upper()]
        ),
        # Looked up at each use, because a progress bar replaces stderr while it is shown.
        logger_factory=lambda *_: structlog.WriteLogger(sys.stderr),
    )
