"""Runs the benchmarks that are named, or all of them, each in a process of its own."""

import os
import subprocess
import sys

NAMES = ("quotes", "pipeline", "kafka", "capacity", "ingest", "local_engine")

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"There is no benchmark {min(unknown)!r}. Choose from: {', '.join(NAMES)}.")
# No benchmark may reach a developer's own provider, broker or store.
env = {k: v for k, v in os.environ.items() if not k.startswith(("QUOTEWIRE_", "OPENAI_", "OTEL_"))}
failed = [
    name
    for name in sys.argv[1:] or NAMES
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], env=env).returncode
]
sys.exit(f"Missed or failed: {', '.join(failed)}." if failed else 0)
