"""Whether a count, proportion, rate or sum stands in a unit.

The format defines the scope `quantified` by that, and code reads numbers better than the encoder.
"""

import re
from decimal import Decimal
from enum import IntEnum

from quotewire_text.values.amounts import Amount, amounts_around
from quotewire_text.values.reading.conventions import Conventions
from quotewire_text.values.reading.dates import dates_in

_NAME_BEFORE = re.compile(
    r"""(?ix)(?:[^\W\d_]-?|[\#:]|§\s?|(?:(?-i:\b[ABLSU])|\b(?:no|nr|lines?|linien?|routes?
      |bus|highway|hwy|exit|interstate|ward|platform|gleis|tempo|zone|zeichen|euro|punkt|the)
      |nummer|stra(?:ß|ss)e|str|weg)\.?[\s-]?)\Z"""
)
_NAME_AFTER = re.compile(
    r"""(?ix)\.|:\d|(?:st|nd|rd|th|er)\b|\s?(?:uhr|[ap]\.?m|o'clock|block|north|south|east|west)\b
      |[\s-]?(?:km/?h|mph)?[\s-]?(?:zone|limit|speed\slimit|schild|sign|way)"""
)
_COUNTED = re.compile(r"\+?[\s-]?[^\W\d_]")
_STREET = re.compile(
    r"(?:\s\w+){1,3}\s(?i:st(?:reet)?|ave(?:nue)?|r(?:oa)?d|blvd|dr(?:ive)?|way)\b"
)
_SPEEDS = {"km/h", "mph"}
_YEAR = re.compile(r"(?:19|20)\d\d")


class Figure(IntEnum):
    NONE = 0
    NUMBER = 1
    """Most likely a name or a clock time: "line 12", "Tempo 30"."""
    COUNT = 2
    """Perhaps an amount: "five lanes", "50 mph"."""
    MEASURE = 3
    """A number with a unit of measurement or a currency."""


def plainest_figure(unit: str) -> Figure:
    conventions = Conventions(unit)
    amounts = amounts_around(unit, 0, len(unit), conventions)
    dates = list(dates_in(unit, 0, len(unit), conventions)) if amounts else []
    return max(
        (
            _figure(unit, amount)
            for amount in amounts
            if not any(date.start <= amount.numeral.start < date.end for date in dates)
        ),
        default=Figure.NONE,
    )


def _figure(unit: str, amount: Amount) -> Figure:
    start, end = amount.numeral.start, amount.numeral.end
    if _NAME_AFTER.match(unit, end) or unit[amount.start : start].lower().startswith("tempo"):
        return Figure.NUMBER
    is_one = amount.numeral.readings == (Decimal(1),)
    if amount.unit:
        # "One day" may be some day, and a speed is as often the name of a limit.
        is_doubtful = (is_one and unit[start].isalpha()) or amount.unit.names & _SPEEDS
        return Figure.COUNT if is_doubtful else Figure.MEASURE
    is_name = unit[start].isdigit() and (
        _NAME_BEFORE.search(unit, max(start - 12, 0), start)
        or _YEAR.fullmatch(unit, start, end)
        or _STREET.match(unit, end)
    )
    if is_name or is_one or not _COUNTED.match(unit, end):
        return Figure.NUMBER
    return Figure.COUNT
