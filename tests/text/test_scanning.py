from itertools import product
from random import Random

import pytest

from quotewire_text.quotes.tiers.scanning import Scanner


@pytest.mark.parametrize("letters", ["abc ", "]^-\\abcdefg", "aš\u0261я語😀\ud800 "])
def test_it_finds_what_str_find_does(letters):
    rng = Random(1)
    phrases = ["".join(rng.choices(letters, k=rng.randint(3, 60))) for _ in range(2000)]
    text = "".join(rng.choices(phrases, k=8000))
    scanner = Scanner(text)
    for _ in range(1500):
        start = rng.choice([0, len(text) - 40, *rng.sample(range(len(text)), 8)])
        needle = text[start : start + rng.choice([rng.randint(0, 90), 300])]
        needle += rng.choice(["", "", "a"])
        low = rng.choice([0, start, start + 1])
        high = rng.choice([len(text), start + len(needle), start + len(needle) - 1])
        assert scanner.find(needle, low, high) == text.find(needle, low, high)
        assert scanner.rfind(needle, high) == text.rfind(needle, 0, high)


@pytest.mark.parametrize("text", ["", "a", "ša a", "abab"])
def test_it_agrees_in_every_range_also_an_empty_one_or_one_past_the_end(text):
    scanner = Scanner(text)
    for needle, low, high in product(["", "a", "š", "ab", "ababa"], range(7), range(7)):
        assert scanner.find(needle, low, high) == text.find(needle, low, high)
        assert scanner.rfind(needle, high) == text.rfind(needle, 0, high)
