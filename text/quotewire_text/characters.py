"""The kinds of character that the quote check, sentences and windows agree on."""

import re
import unicodedata

LINE_BREAKS = "\n\r\v\f\x85\u2028\u2029"
WHITESPACE = (
    LINE_BREAKS
    + " \t\x1c\x1d\x1e\x1f\xa0\u1680\u202f\u205f\u3000"
    + "".join(map(chr, range(0x2000, 0x200B)))
)
SOFT_HYPHEN = "\xad"
HYPHENS = "-\u2010\u2011\ufe63\uff0d"
MINUS_SIGNS = HYPHENS + "\u2012\u2013\u2212"
DASHES = MINUS_SIGNS + "\u2014\u2015\u2e3a\u2e3b\ufe58"
APOSTROPHES = "'’‘ʼ´`′＇"
QUOTATION_MARKS = "'\"‘’‚‛“”„‟‹›«»′″ʼ´「」『』〝〞〟"
BULLETS = "•‣⁃⁌⁍∙·◦●○◉◘■□▪▫◼◻◾◽◆◇❖►▶▸▹➢➣➤➔✓✔☐☑★☆✦⦁⦾⦿"

LETTER_OR_DIGIT = re.compile(r"[^\W_]")

# Thai, Lao, Tibetan, Myanmar, Khmer, the Tai scripts, Javanese, kana, Han and Yi.
_UNSPACED = re.compile(
    "[\u0e00-\u109f\u1780-\u17ff\u1950-\u19df\u1a20-\u1aaf\u2e80-\u312f\u31a0-\u31ff"
    "\u3400-\ua4cf\ua980-\ua9ff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff]"
)


def is_mark(char: str) -> bool:
    """Whether it is an accent or vowel sign that belongs to the character before it."""
    return char >= "\u0300" and unicodedata.category(char)[0] == "M"


def is_invisible(char: str) -> bool:
    """Soft hyphens, zero-width characters, direction marks and variation selectors."""
    return char >= SOFT_HYPHEN and (
        unicodedata.category(char) == "Cf"
        or "\ufe00" <= char <= "\ufe0f"
        or "\U000e0100" <= char <= "\U000e01ef"
    )


def is_bullet(char: str) -> bool:
    """Word processors' bullets often leave a PDF as private-use or control characters."""
    return char in BULLETS or (unicodedata.category(char) in ("Co", "Cc") and not char.isspace())


def is_currency(char: str) -> bool:
    return unicodedata.category(char) == "Sc"


def is_unspaced(char: str) -> bool:
    """Whether its script is written without spaces between words."""
    return char >= "\u0e00" and _UNSPACED.match(char) is not None


def collapse_whitespace(text: str) -> str:
    return " ".join(text.split())


def count_words(text: str) -> int:
    """A word is whatever stands between spaces and has a letter or digit."""
    return sum(1 for token in text.split() if LETTER_OR_DIGIT.search(token))
