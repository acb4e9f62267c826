"""A text as each tier sees it. Quote and source go through the same steps."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import Literal

from quotewire_text.characters import (
    DASHES,
    QUOTATION_MARKS,
    WHITESPACE,
    collapse_whitespace,
    is_bullet,
)
from quotewire_text.quotes.tiers.forms import form_edits, hyphenation_edits
from quotewire_text.quotes.tiers.layers import DROP, Layer, rewrite, thin
from quotewire_text.quotes.tiers.scanning import Scanner
from quotewire_text.quotes.tiers.signs import number_edits

Tier = Literal["exact", "normalized", "loose"]
TIERS: tuple[Tier, ...] = ("exact", "normalized", "loose")

_BULLET = "•"
_DIGIT = re.compile("[0-9]")
_ASCII_WHITESPACE = "".join(filter(str.isascii, WHITESPACE))
_MAX_REMEMBERED = 50_000
_MOST_REPLACED = 50
_ASCII = bytes(range(128))


class FoldedText:
    """The folded text of one tier, with the way from its offsets to the source's and back."""

    def __init__(self, source: str, tier: Tier, exact: "FoldedText | None" = None) -> None:
        """`exact` is that tier's view of the same source, which the loose one can begin from."""
        self._source_length = len(source)
        self._layers: list[Layer] = []
        self.text: str
        if exact and tier == "loose":
            self._layers += exact._layers
            self.text = _letters(exact.text, self._layers)
        else:
            self.text = _FOLDS[tier](source, self._layers)
        scanner = Scanner(self.text)
        self.find, self.rfind = scanner.find, scanner.rfind

    def to_source(self, start: int, end: int) -> tuple[int, int] | None:
        """From the first kept character to the last; None if that takes half of a ligature."""
        for layer in reversed(self._layers):
            span = layer.back(start, end)
            if span is None:
                return None
            start, end = span
        return start, end

    def from_source(self, position: int) -> int:
        if position <= 0:
            return 0
        if position >= self._source_length:
            return len(self.text)
        for layer in self._layers:
            position = layer.forward(position)
        return position


@lru_cache(maxsize=8)  # One quote is folded for several searches in a row.
def fold(quote: str, tier: Tier) -> str:
    """What to look for in that tier's view."""
    if tier == "exact":
        return collapse_whitespace(quote)
    if tier == "loose" and quote.isascii() and not _DIGIT.search(quote):
        return _LETTERS.apply(quote).replace(DROP, "")
    return _FOLDS[tier](quote, []).strip()


class _Translation(dict[int, str]):
    """Translates single characters, and works each out when it first meets it."""

    def __init__(self, translate: Callable[[str], str]) -> None:
        self._translate = translate
        self._bytes = bytes(
            ord(char) if (char := translate(chr(code))).isascii() else code for code in _ASCII
        ) + bytes(range(128, 256))
        self._widened = [chr(code) for code in _ASCII if not translate(chr(code)).isascii()]

    def apply(self, text: str) -> str:
        """As `str.translate`, which is ten times slower once a text has one rare character."""
        if text.isascii():
            return text.translate(self)
        data = text.encode(errors="surrogatepass")
        rare = set(data.translate(None, _ASCII).decode(errors="surrogatepass"))
        changed = [char for char in rare if self[ord(char)] != char]
        if len(changed) > _MOST_REPLACED:
            return text.translate(self)
        text = data.translate(self._bytes).decode(errors="surrogatepass")
        for char in changed + self._widened:
            text = text.replace(char, self[ord(char)])
        return text

    def __missing__(self, code: int) -> str:
        if len(self) > _MAX_REMEMBERED:
            self.clear()
        self[code] = translated = self._translate(chr(code))
        return translated


def _plain_glyph(char: str) -> str:
    if char.isspace():
        return " "
    if char in QUOTATION_MARKS:
        return "'"
    if char in DASHES:
        return "-"
    return _BULLET if is_bullet(char) else char


def _letter_or_drop(char: str) -> str:
    if char.isascii():
        return char.lower() if char.isalnum() else DROP
    is_accent = unicodedata.category(char) in ("Mn", "Mc")
    return char if (char.isalnum() or is_accent) and char not in QUOTATION_MARKS else DROP


_PLAIN_GLYPHS = _Translation(_plain_glyph)
_LETTERS = _Translation(_letter_or_drop)


def _squeeze_spaces(text: str, layers: list[Layer]) -> str:
    if "  " not in text:
        return text
    return thin(text.replace("  ", f" {DROP}").replace(f"{DROP} ", DROP * 2), layers)


def _exact(text: str, layers: list[Layer]) -> str:
    if not text.isprintable():
        for space in _ASCII_WHITESPACE if text.isascii() else WHITESPACE:
            text = text.replace(space, " ")
    return _squeeze_spaces(text, layers)


def _normalized(text: str, layers: list[Layer]) -> str:
    text = rewrite(text, hyphenation_edits(text), layers)
    text = rewrite(text, form_edits(text, caseless=False), layers)
    text = _squeeze_spaces(_PLAIN_GLYPHS.apply(text), layers)
    text = text.replace(f" {_BULLET}", DROP + _BULLET).replace(f"{_BULLET} ", _BULLET + DROP)
    return thin(text, layers)


def _loose(text: str, layers: list[Layer]) -> str:
    return _letters(_exact(text, layers), layers)


def _letters(text: str, layers: list[Layer]) -> str:
    text = rewrite(text, form_edits(text, caseless=True), layers)
    marked = _LETTERS.apply(text)
    return thin(rewrite(marked, number_edits(text, marked), layers), layers)


_FOLDS: dict[Tier, Callable[[str, list[Layer]], str]] = {
    "exact": _exact,
    "normalized": _normalized,
    "loose": _loose,
}
