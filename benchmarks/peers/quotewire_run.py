"""Our side of the comparison with langextract_run.py: the same job in, the same figures out."""

import json
import sys
import time

import quotewire

job = json.load(sys.stdin)
quotewire.run(profile="roles", texts=["A document to warm up on."])
started = time.perf_counter()
results = quotewire.run(profile="roles", texts=job["texts"], concurrency=job["in_flight"])
seconds = time.perf_counter() - started
placed = sum(quote.start is not None for r in results for item in r.items for quote in item.quotes)
json.dump({"seconds": seconds, "quotes_placed": placed}, sys.stdout)
