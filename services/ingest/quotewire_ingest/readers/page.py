"""A saved web page as a document."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from quotewire_ingest.readers.document import Document, freeze_text
from quotewire_ingest.readers.html import decode_html, html_to_text
from quotewire_ingest.readers.job import Job
from quotewire_schemas.errors import RunError


def parse(job: Job) -> Iterator[dict[str, Any]]:
    text = html_to_text(decode_html(job.data), max_depth=job.limits.max_nesting)
    job.limits.check("max_characters", len(text))
    if not text.strip():
        raise RunError(
            "no_text",
            "The page holds no text. If scripts draw it, print it to PDF from a browser.",
        )
    yield asdict(Document(freeze_text(text), "text/html", "quotewire-html 1"))
