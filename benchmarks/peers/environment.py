"""The virtual environment of the peers, apart from ours so that neither pins the other."""

import subprocess
import sys
import venv
from pathlib import Path

REQUIREMENTS = ("langextract[openai]==1.7.1",)

_FOLDER = Path(__file__).resolve().parents[2] / ".cache" / "peers"


def peer_python() -> Path:
    """The interpreter that has the peers. The first call installs them."""
    python = _FOLDER / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    # Written last, so that an interrupted install is done again.
    stamp = _FOLDER / "installed.txt"
    wanted = "\n".join(REQUIREMENTS)
    if python.exists() and stamp.exists() and stamp.read_text(encoding="utf-8") == wanted:
        return python
    print(f"Installing {', '.join(REQUIREMENTS)} into {_FOLDER}", file=sys.stderr)
    venv.create(_FOLDER, clear=True, with_pip=True, symlinks=sys.platform != "win32")
    install = [python, "-m", "pip", "install", "--quiet", "--no-compile", *REQUIREMENTS]
    if subprocess.run(install, stdout=sys.stderr, check=False).returncode:
        raise SystemExit("pip could not install the peers: mend what it says above and run again.")
    stamp.write_text(wanted, encoding="utf-8")
    return python
