"""Splitting a quote that was stitched together from real passages."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise

from quotewire_text.characters import LETTER_OR_DIGIT, collapse_whitespace, count_words, is_bullet
from quotewire_text.quotes import seams
from quotewire_text.quotes.fairness.omissions import is_cell_of_own_row, omission_between
from quotewire_text.quotes.finder import Finder, Place, with_marks
from quotewire_text.quotes.match import Doubt, Excerpt, Match
from quotewire_text.quotes.search import Haystack, Span
from quotewire_text.quotes.tiers.views import FoldedText, Tier, fold

MIN_WORDS = 3
# Each part and each cut costs a pass over the source, and each occurrence a closer look.
# A quote that needs more than this is refused, which keeps the cost linear.
MAX_PARTS = 64
MAX_OCCURRENCES = 5000
_MAX_CHAINS = 20
# Shorter beginnings of a quote stand in many places, and each would cost a step.
_LEAST_PREFIX_BOUND = 20

_ELLIPSIS = re.compile(r"[\[(] ?(?:\.{3}|…|\. \. \.) ?[\])]|\.{3,}|…+|\. \. \.")
_TOKEN = re.compile(r"\S+")

# One place for each part, in the order of the source.
_Chain = list[Span]


class _RefusedError(Exception):
    """The quote misleads, or would cost too much to place. No other reading is tried."""


def split_stitched(
    finder: Finder, quote: str, tiers: Sequence[Tier], prefer: Span | None
) -> list[Match]:
    """One match for each part of the quote, or none at all if it is no honest stitch."""
    has_ellipsis = _ELLIPSIS.search(quote) is not None
    for source in dict.fromkeys((finder.running, finder.plain)):
        repair = _Repair(finder, source, tiers, prefer)
        try:
            if parts := repair.at_ellipses(quote) if has_ellipsis else repair.at_seam(quote):
                return parts
        except _RefusedError:
            break
    return []


class _Repair:
    def __init__(
        self, finder: Finder, source: Haystack, tiers: Sequence[Tier], prefer: Span | None
    ) -> None:
        self._finder, self._source, self._text = finder, source, finder.running.text
        self._tiers, self._prefer = tiers, prefer
        self._occurrences_left = MAX_OCCURRENCES

    def at_ellipses(self, quote: str) -> list[Match]:
        parts = [part for part in _ELLIPSIS.split(quote) if LETTER_OR_DIGIT.search(part)]
        if not 1 < len(parts) <= MAX_PARTS:
            return []
        chains = sorted(self._chains(parts), key=_tightness)
        # The tightest reading is what the quote most likely did, wherever the model was reading.
        if not chains or self._misleads(chains[0]):
            return []
        return self._first_that_holds(parts, chains)

    def at_seam(self, quote: str) -> list[Match]:
        splits = [[quote[:cut], quote[cut:]] for cut in self._possible_cuts(quote)]
        if not any(map(_are_long_enough, splits)):
            return []
        placed = []
        for parts in splits:
            chains = []
            for chain in self._chains(parts):
                if seams.is_omission(self._text, chain[0][1], chain[1][0]):
                    raise _RefusedError
                chains.append(chain)
            if _are_long_enough(parts):
                placed.append((parts, sorted(chains, key=_tightness)))
        for parts, chains in placed:
            at_seams = [
                chain
                for chain in self._with_later(parts, chains)
                if seams.is_seam(self._text, *chain)
            ]
            if at_seams and self._misleads(chains[0]):
                raise _RefusedError
            if matches := self._first_that_holds(parts, at_seams):
                return matches
        return []

    def _possible_cuts(self, quote: str) -> list[int]:
        """The cuts at which the letters of both halves may occur. It takes two passes at most."""
        if len(quote.split()) < 2 * MIN_WORDS:
            return []
        letters, needle = self._source.view("loose"), fold(quote, "loose")
        # A sign or separator at the cut belongs to neither half, so one character is spared.
        head = _prefix_bound(needle, letters) + 1
        if (position := letters.find(needle[head + 1 :])) < 0:
            return []
        cuts, folded = _cuts_between_words(quote), FoldedText(quote, "loose")
        possible: list[int] = []
        for cut in reversed(cuts[: bisect_right(cuts, head, key=folded.from_source)]):
            tail = folded.text[folded.from_source(cut) + 1 :]
            position = letters.find(tail, max(position - len(tail), 0))
            if position < 0:
                break
            if len(possible) == MAX_PARTS:
                return []
            possible.insert(0, cut)
        return possible

    def _chains(self, parts: list[str]) -> Iterator[_Chain]:
        """Ways to place the parts in their order.

        Each grows from an occurrence of the longest part to the nearest ones of the others.
        """
        needles = [fold(part, "loose") for part in parts]
        anchor = needles.index(max(needles, key=len))
        seen = set()
        for within in dict.fromkeys((self._prefer, None)):
            for span in islice(self._occurrences(needles[anchor], within), _MAX_CHAINS):
                if span not in seen and (chain := self._grown(needles, anchor, span)):
                    yield chain
                seen.add(span)

    def _grown(self, needles: list[str], anchor: int, span: Span) -> _Chain | None:
        chain = [span]
        for needle in needles[anchor + 1 :]:
            if not (
                later := next(self._occurrences(needle, (chain[-1][1], len(self._text))), None)
            ):
                return None
            chain.append(later)
        for needle in reversed(needles[:anchor]):
            if not (earlier := self._source.last_before(needle, "loose", chain[0][0], self._count)):
                return None
            chain.insert(0, earlier)
        return chain

    def _with_later(self, parts: list[str], chains: list[_Chain]) -> Iterator[_Chain]:
        """The nearest occurrence of the second part need not be the one at a seam."""
        yield from chains
        for first, second in chains[:1]:
            later = self._occurrences(fold(parts[1], "loose"), (second[1], len(self._text)))
            yield from ([first, span] for span in islice(later, _MAX_CHAINS))

    def _occurrences(self, needle: str, within: Span | None) -> Iterator[Span]:
        return self._source.occurrences(needle, "loose", within, self._count)

    def _is_preferred(self, chain: Sequence[Span]) -> bool:
        return bool(
            self._prefer and self._prefer[0] <= chain[0][0] and chain[-1][1] <= self._prefer[1]
        )

    def _misleads(self, chain: _Chain) -> bool:
        return any(omission_between(self._text, *pair) == "misleading" for pair in pairwise(chain))

    def _first_that_holds(self, parts: list[str], chains: list[_Chain]) -> list[Match]:
        for chain in sorted(chains, key=lambda chain: not self._is_preferred(chain)):
            places = [
                self._finder.find(
                    part,
                    self._tiers,
                    [with_marks(self._text, span)],
                    quoted_from=chain[0][0] if at else None,
                )
                for at, (part, span) in enumerate(zip(parts, chain, strict=True))
            ]
            if all(places) and not self._misleads(chain):
                return self._matches(parts, [place for place in places if place])
        return []

    def _matches(self, parts: list[str], places: list[Place]) -> list[Match]:
        text = self._text
        is_row = all(is_cell_of_own_row(text, places[0].span, place.span) for place in places[1:])
        matches: list[Match] = []
        dropped = []
        for at, (part, place) in enumerate(zip(parts, places, strict=True)):
            wording, doubt, left_out = collapse_whitespace(part), place.doubt, None
            if count_words(part) < MIN_WORDS and not is_row:
                dropped.append(wording)
                continue
            if at:
                previous = places[at - 1].span
                start = (matches[-1].end if matches else None) or previous[1]
                if LETTER_OR_DIGIT.search(text, start, place.span[0]):
                    left_out = Excerpt.of(text, start, place.span[0])
                if left_out and (
                    omission_between(text, previous, place.span) == "doubtful"
                    or seams.is_hidden(text, previous, place.span, parts[at - 1], wording)
                ):
                    doubt = Doubt("words_left_out", f'The quote leaves out "{left_out.text}".')
            matches.append(Match(wording, place.tier, *place.span, True, doubt, left_out=left_out))
        if matches and dropped:
            detail = (
                f'The quote also has "{dropped[0]}", which is too short to be tied to this passage.'
            )
            if matches[0].doubt:
                detail = f"{matches[0].doubt.detail} {detail}"
            matches[0] = replace(matches[0], doubt=Doubt("short_fragment", detail))
        return matches

    def _count(self) -> None:
        self._occurrences_left -= 1
        if self._occurrences_left < 0:
            raise _RefusedError


def _tightness(chain: _Chain) -> tuple[int, _Chain]:
    return chain[-1][1] - chain[0][0], chain


def _are_long_enough(parts: list[str]) -> bool:
    return min(map(count_words, parts)) >= MIN_WORDS


def _prefix_bound(needle: str, letters: FoldedText) -> int:
    """The text has no more than this of the needle's beginning. The search never goes back."""
    length, position = _LEAST_PREFIX_BOUND, 0
    while length < len(needle) and (position := letters.find(needle[: length + 1], position)) >= 0:
        length = bisect_left(
            range(len(needle)),
            True,
            length + 1,
            key=lambda last: not letters.text.startswith(needle[: last + 1], position),
        )
    return length


def _cuts_between_words(quote: str) -> list[int]:
    """A bullet goes with the word after it, any other lone mark with the word before."""
    cuts: list[int] = []
    opener = None
    for token in _TOKEN.finditer(quote):
        if LETTER_OR_DIGIT.search(token[0]):
            cuts.append(token.start() if opener is None else opener)
            opener = None
        elif opener is None and is_bullet(token[0][0]):
            opener = token.start()
    return cuts[1:]
