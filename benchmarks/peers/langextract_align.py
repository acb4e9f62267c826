"""Times LangExtract's aligner. Runs in the peers' environment; JSON in and out.

Input: a list of {"chunk", "quotes"}. Output: CPU seconds, and each quote's alignment status.
"""

import json
import sys
import time

from langextract.core.data import Extraction
from langextract.resolver import Resolver


def align(resolver: Resolver, chunk: str, quotes: list[str]) -> list[str | None]:
    extractions = [Extraction("quote", quote) for quote in quotes]
    list(resolver.align(extractions, chunk, token_offset=0))
    return [found.alignment_status.value if found.char_interval else None for found in extractions]


def main() -> None:
    jobs = json.load(sys.stdin)
    resolver = Resolver()
    align(resolver, "Warm up first.", ["Warm up"])
    started = time.process_time()
    statuses = [status for job in jobs for status in align(resolver, job["chunk"], job["quotes"])]
    json.dump({"seconds": time.process_time() - started, "statuses": statuses}, sys.stdout)


if __name__ == "__main__":
    main()
