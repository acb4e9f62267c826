"""The quote check by itself: no model, no store and no files."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import get_args

from quotewire_schemas.errors import SettingsError
from quotewire_text.check import Match, SourceText, Tier


@dataclass(frozen=True)
class QuoteCheck:
    """The verdict on one quote. It is true only if the quote was found."""

    quote: str
    matches: tuple[Match, ...]
    """One match, or one for each part of a repaired quote."""

    @property
    def found(self) -> bool:
        return all(match.start is not None for match in self.matches)

    def __bool__(self) -> bool:
        return self.found


def check_quotes(
    text: str, quotes: Iterable[str], *, loosest: Tier = "loose", repair: bool = True
) -> list[QuoteCheck]:
    """Look for each quote in `text`. A match's `start` and `end` index `text` as it was given."""
    if not isinstance(text, str):
        raise TypeError(f"text must be a string, not {type(text).__name__}.")
    if isinstance(quotes, str):
        raise TypeError("quotes must be a list of strings. For one quote, write [quote].")
    if loosest not in get_args(Tier):
        raise SettingsError(f"loosest must be one of: {', '.join(get_args(Tier))}.")
    source, checks = SourceText(text), []
    for index, quote in enumerate(quotes):
        if not isinstance(quote, str):
            raise TypeError(f"quotes[{index}] must be a string, not {type(quote).__name__}.")
        checks.append(QuoteCheck(quote, tuple(source.check(quote, loosest=loosest, repair=repair))))
    return checks
