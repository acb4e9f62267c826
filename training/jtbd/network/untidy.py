"""Makes training sentences untidy in ways that leave their labels alone."""

import re
from random import Random

_SPEAKER = re.compile(r"^[^\W\d][\w .]{0,20}: (?=\S)")
_LONG_WORD = re.compile(r"(?<= )[^\W\d]{6,}")
_PREFIXES = ("- ", "• ", "* ", "2. ", "B: ", "P3: ", "Anna: ", "Weber: ", "Sam: ")
_PLAIN_LETTERS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})


def untidy(sentence: str, random: Random) -> str:
    if not any(map(str.isalnum, sentence)):
        return sentence  # Nothing might be left of it.
    if random.random() < 0.08:
        sentence = sentence.lower()
    if random.random() < 0.12:
        sentence = _other_ending(sentence, random)
    if random.random() < 0.1:
        sentence = sentence.replace(",", "")
    if random.random() < 0.03:
        sentence = sentence.translate(_PLAIN_LETTERS)
    if random.random() < 0.12:
        sentence = _with_typo(sentence, random)
    if random.random() < 0.03:
        sentence = _LONG_WORD.sub(r"#\g<0>", sentence, count=1)
    if random.random() < 0.04 and not _SPEAKER.match(sentence) and sentence[0].isalpha():
        sentence = random.choice(_PREFIXES) + sentence
    return sentence


def _other_ending(sentence: str, random: Random) -> str:
    """Question marks carry meaning and stay."""
    if sentence[-1] in ".!":
        return sentence[:-1] + random.choice(("", "", "!", "!!!", "...", "."))
    return sentence + "." if sentence[-1].isalpha() else sentence


def _with_typo(sentence: str, random: Random) -> str:
    inner_letters = [found.start() for found in re.finditer(r"(?<=\w\w)[^\W\d]{3}", sentence)]
    if not inner_letters:
        return sentence
    at = random.choice(inner_letters)
    first, second = sentence[at : at + 2]
    slip = random.choice((second, second + first, first + first + second))
    return sentence[:at] + slip + sentence[at + 2 :]
