"""The pipeline in one process: rate, memory and start-up. Exits with 1 if a target is missed."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.figures import peak_megabytes, report
from benchmarks.peers.environment import peer_python
from benchmarks.workload import documents, slow_model, write_documents

COMMAND = Path(sys.executable).with_name("quotewire")
IN_FLIGHT = 64


def run_folder(count, *, model_seconds):
    """Seconds and peak megabytes of one whole `quotewire run`, start-up and files included."""
    with tempfile.TemporaryDirectory() as folder, slow_model(model_seconds) as model:
        write_documents(Path(folder, "in"), count)
        words = [COMMAND, "run", "in", "--profile", "roles", "--concurrency", str(IN_FLIGHT)]
        summary, peak, started = Path(folder, "summary"), 0, time.perf_counter()
        with summary.open("wb") as output:
            process = subprocess.Popen(words, cwd=folder, env=os.environ | model.env, stdout=output)
            while process.poll() is None:
                peak = max(peak, peak_megabytes(process.pid))
                time.sleep(0.05)
        seconds = time.perf_counter() - started
        assert summary.read_text("utf-8").count("Quotes verbatim: 3/3") == count == model.calls
    return seconds, peak


def rate():
    count, allowed = 3200, IN_FLIGHT / 0.5
    reached = count / run_folder(count, model_seconds=0.5)[0]
    return report(
        f"One process. {count:,} documents, model at 0.5 s, {IN_FLIGHT} in flight",
        f"{reached / allowed:.0%} of the model's limit ({reached:.0f} of {allowed:.0f} a second)",
        "at least 85%",
        met=reached >= 0.85 * allowed,
    )


def beside_langextract():
    texts, peers = list(documents(200)), Path(__file__).parent / "peers"
    rates = []
    for python, script in (
        (sys.executable, "quotewire_run.py"),
        (peer_python(), "langextract_run.py"),
    ):
        rounds = []
        for _ in range(3):
            with tempfile.TemporaryDirectory() as folder, slow_model(0.2) as model:
                job = json.dumps({"texts": texts, "in_flight": IN_FLIGHT}).encode()
                output = subprocess.check_output(
                    [python, "-P", peers / script],
                    input=job,
                    cwd=folder,
                    env=os.environ | model.env,
                )
            result = json.loads(output)
            # One call more, because each side warms up on one document first.
            assert (result["quotes_placed"], model.calls) == (3 * len(texts), len(texts) + 1)
            rounds.append(len(texts) / result["seconds"])
        rates.append(statistics.median(rounds))
    ours, theirs = rates
    return report(
        f"Beside langextract.extract. 200 documents, model at 0.2 s, {IN_FLIGHT} in flight",
        f"{ours / theirs:.1f} times its rate ({ours:.0f} and {theirs:.0f} documents a second)",
        "at least 4 times",
        met=ours >= 4 * theirs,
    )


def memory():
    small, large = (run_folder(count, model_seconds=0)[1] for count in (1000, 10_000))
    return report(
        "Memory of one process. 1,000, then 10,000 documents",
        f"the peak grows by {large / small - 1:.0%} ({small:.0f} and {large:.0f} MB)",
        "under 20%",
        met=large < 1.2 * small,
    )


def start_up():
    def seconds(words):
        started = time.perf_counter()
        subprocess.run(words, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - started

    pairs = [
        (seconds([COMMAND, "--help"]), seconds([sys.executable, "-c", "pass"])) for _ in range(21)
    ]
    ours, bare = map(statistics.median, zip(*pairs, strict=True))
    return report(
        "Start-up. quotewire --help",
        f"{ours / bare:.1f} times python -c pass ({ours * 1000:.0f} and {bare * 1000:.0f} ms)",
        "under 10 times",
        met=ours < 10 * bare,
    )


if __name__ == "__main__":
    sys.exit(0 if all([rate(), beside_langextract(), memory(), start_up()]) else 1)
