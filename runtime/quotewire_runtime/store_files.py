"""Small entries of a local store, read and written on the calling thread.

The files are those that obstore would make. It hands every call to a thread of its own, and for a
few kilobytes that takes several times as long as the work.
"""

import os
import secrets


def read_file(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.readall()


def create_file(path: str, data: bytes) -> bool:
    """False if the file exists. It appears whole or not at all."""
    # obstore's listings pass over names that end in # and digits, as unfinished writes.
    staged = f"{path}#{secrets.randbits(60)}"
    try:
        _write(staged, data)
    except FileNotFoundError:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        _write(staged, data)
    try:
        os.link(staged, path)
    except FileExistsError:
        return False
    finally:
        os.unlink(staged)
    return True


def _write(path: str, data: bytes) -> None:
    with open(path, "xb") as file:
        try:
            file.write(data)
            file.flush()
        except OSError:
            os.unlink(path)  # A full disk must not be filled further by each new try.
            raise
