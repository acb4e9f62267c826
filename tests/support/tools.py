"""Programs that tests run, from PATH or .cache/tools/bin."""

import shutil
import subprocess
from pathlib import Path

from tests.support.prerequisites import missing

_FOLDER = Path(__file__).parents[2] / ".cache" / "tools" / "bin"
_REMEDIES = {
    "docker-compose": "micromamba install -y -p .cache/tools -c conda-forge docker-compose",
    "kubectl": "micromamba install -y -p .cache/tools -c conda-forge kubernetes-client",
    "promtool": "take it from Debian's package prometheus, or from a Prometheus release",
    "kcat": "apt-get install kcat",
}


def run_tool(name, *arguments, stdin=""):
    """Gives what it printed. The pinned copy goes before the one on PATH."""
    program = shutil.which(name, path=_FOLDER) or shutil.which(name)
    if not program:
        missing(name, _REMEDIES[name])
    command = [program, *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
