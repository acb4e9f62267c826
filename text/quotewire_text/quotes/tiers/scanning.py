"""`str.find` and `str.rfind` for a text that is searched many times."""

from stringzilla import Str

# StringZilla may compare a whole needle at each place of a repetitive text, so it gets only this
# much. `str.find` stays linear, and goes on from there.
_PIECE = 256


class Scanner:
    """Leaps to the first place that can hold the needle, with the CPU's vector instructions."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._bytes = Str(_low_bytes(text))

    def find(self, needle: str, low: int = 0, high: int | None = None) -> int:
        text = self._text
        high = len(text) if high is None else high
        at: int = self._bytes.find(_low_bytes(needle[:_PIECE]), low, high) if needle else low
        return at if at < 0 or text.startswith(needle, at, high) else text.find(needle, at, high)

    def rfind(self, needle: str, high: int) -> int:
        piece = _low_bytes(needle[-_PIECE:])
        at: int = self._bytes.rfind(piece, 0, high) if needle else high
        return at if at < 0 else self._text.rfind(needle, 0, at + len(piece))


def _low_bytes(text: str) -> bytes:
    """One byte for each character, in any script, so that offsets stay the same."""
    return text.encode() if text.isascii() else text.encode("utf-32-le", "surrogatepass")[::4]
