"""The real passage that is nearest to a quote which was not found."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from quotewire_text.quotes.match import Excerpt
from quotewire_text.quotes.search import Haystack, Span
from quotewire_text.quotes.tiers.views import fold

_WORD = re.compile(r"[\u2e80-\ua4cf]|[^\W_]+")
_WORD_OR_GAP = re.compile(f"({_WORD.pattern})")
_MARKS_AFTER = re.compile(r"[^\w\s]{0,3}")
# These bound the cost: a few passes over the source, and a few comparisons of bounded length.
_ANCHORS = 8
_ANCHOR_LETTERS = 21
_HITS_AN_ANCHOR = 4
_MOST_WORDS = 200
_NEAR = 0.5
_NEAR_ENOUGH = 0.8


def closest_passage(source: Haystack, quote: str, prefer: Span | None) -> Excerpt | None:
    """One that has at least half of the quote's words in their order, if a search finds one."""
    words = _WORD.findall(quote.casefold())[:_MOST_WORDS]
    length = sum(map(len, words)) + len(words)
    best, best_share, tried = None, 0.0, set()
    for position, share_before in _hits(source, fold(" ".join(words), "loose"), prefer):
        start = position - int(share_before * length)
        if (spot := start // max(length // 2, 1)) in tried:
            continue
        tried.add(spot)
        slack = length // 2 + 30
        share, span = _aligned(source.text, words, max(start - slack, 0), start + length + slack)
        if share > best_share:
            best, best_share = span, share
        if share >= _NEAR_ENOUGH:
            break
    return Excerpt.of(source.text, *best) if best and best_share >= _NEAR else None


def _hits(source: Haystack, letters: str, prefer: Span | None) -> Iterator[tuple[int, float]]:
    """Where pieces of the quote stand in the source, and how far into the quote each is."""
    view = source.view("loose")
    size = min(_ANCHOR_LETTERS, max(len(letters) // 3, 4))
    offsets = range(0, len(letters) - size + 1, max((len(letters) - size) // (_ANCHORS - 1), 2))
    ranges = [tuple(map(view.from_source, prefer))] if prefer else []
    for low, high in (*ranges, (0, len(view.text))):
        # The first hit of every anchor comes before the later hits of a common one.
        resume = dict.fromkeys([*offsets[::3], *offsets], low)
        for _ in range(_HITS_AN_ANCHOR):
            for offset, position in list(resume.items()):
                hit = view.find(letters[offset : offset + size], position, high)
                if hit < 0:
                    del resume[offset]
                    continue
                resume[offset] = hit + size
                if span := view.to_source(hit, hit + 1):
                    yield span[0], offset / len(letters)


def _aligned(text: str, words: list[str], low: int, high: int) -> tuple[float, Span]:
    """The share of the words that the range has in order, and the passage that holds them."""
    pieces = _WORD_OR_GAP.split(text[low:high])
    written = [*map(str.casefold, pieces[1::2])]
    if len(set(words).intersection(written)) < _NEAR * len(set(words)):
        return 0, (low, high)
    blocks = SequenceMatcher(None, words, written, autojunk=False).get_matching_blocks()[:-1]
    # One word that happens to stand far off is no part of the passage.
    while (
        len(blocks) > 1
        and blocks[0].size == 1
        and blocks[1].b - blocks[0].b > blocks[1].a - blocks[0].a + 4
    ):
        del blocks[0]
    while (
        len(blocks) > 1
        and blocks[-1].size == 1
        and blocks[-1].b - blocks[-2].b > blocks[-1].a - blocks[-2].a + 4
    ):
        del blocks[-1]
    matched = sum(block.size for block in blocks)
    if matched < 2:
        return 0, (low, high)
    first = max(blocks[0].b - blocks[0].a, 0)
    last = min(blocks[-1].b + len(words) - blocks[-1].a, len(written)) - 1
    start, end = (low + len("".join(pieces[:count])) for count in (2 * first + 1, 2 * last + 2))
    marks = _MARKS_AFTER.match(text, end)
    return matched / len(words), (start, marks.end() if marks else end)
