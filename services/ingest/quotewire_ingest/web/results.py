"""What the crawler hands back."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

Section = Literal["documentation", "feature_page", "module"]


@dataclass(frozen=True, slots=True)
class Download:
    """One document. `url` is where it was found after redirects."""

    url: str
    data: bytes = field(repr=False)
    content_type: str | None
    charset: str | None
    retrieved_at: datetime


@dataclass(frozen=True, slots=True)
class WebPage:
    """`sha256` is that of the bytes received, not of `text`."""

    url: str
    title: str
    text: str = field(repr=False)
    sha256: str
    retrieved_at: datetime
    version: str
    section: Section
    reader: str


@dataclass(frozen=True, slots=True)
class Omission:
    """A page left out on purpose, or, if `failed`, one that was wanted and is missing."""

    url: str
    reason: str
    failed: bool


@dataclass(frozen=True, slots=True)
class Crawl:
    """Pages in reading order. `files` are the start URLs that are not HTML."""

    pages: list[WebPage]
    omissions: list[Omission]
    files: list[Download] = field(default_factory=list)
