import numpy as np
import pytest

from quotewire_extract.engines.jtbd.decision.dimensions import evidence_scope, evidence_type
from quotewire_extract.engines.jtbd.decision.figures import Figure, plainest_figure

FIGURES = {
    Figure.MEASURE: [
        "Der Weg ist nur 1,20 m breit.",
        "Zwei Meter mehr würden reichen.",
        "The fare went up to $3.50 on route 12.",
        "We waited twenty minutes.",
        "40% der Busse fallen aus.",
    ],
    Figure.COUNT: [
        "Man muss fünf Ampeln überqueren.",
        "I counted 14 vans in the lane.",
        "One day someone will be hurt.",
        "They pass at 50 mph.",
    ],
    Figure.NUMBER: [
        "Die Linie 61 fällt oft aus.",
        "Hier sollte Tempo 30 gelten.",
        "Auf der B 56 staut es sich.",
        "Vor der Bergstraße 12 parken Lkw.",
        "Ab 18 Uhr fährt nichts mehr.",
        "The last bus leaves at 18:10 sharp.",
        "Make it a four-way stop.",
        "Nobody minds the 20 mph zone.",
        "There is a hole at 1200 Elm Street.",
        "It has been broken since 2019 already.",
    ],
    Figure.NONE: ["Ein Radweg fehlt.", "It closed on 3 May 2024.", "公交车总是晚点。"],
}


@pytest.mark.parametrize(
    ("figure", "unit"), [(figure, unit) for figure, units in FIGURES.items() for unit in units]
)
def test_amounts_are_told_from_names_dates_and_clock_times(figure, unit):
    assert plainest_figure(unit) == figure


def test_a_figure_in_passing_makes_an_item_quantified_and_a_name_does_not():
    leans_to_multiple = np.array([0.05, 0.85, 0.1])
    assert evidence_scope(leans_to_multiple, "Der Weg ist 80 cm schmal.") == "quantified"
    assert evidence_scope(leans_to_multiple, "Die Linie 80 ist voll.") == "multiple"
    assert evidence_scope(np.array([0.05, 0.35, 0.6]), "Der Weg ist schmal.") == "multiple"


def test_in_doubt_the_lower_evidence_type_stands():
    assert evidence_type(np.array([0.4, 0, 0, 0.6, 0])) == "opinion"
    assert evidence_type(np.array([0.2, 0, 0, 0.8, 0])) == "observation"
    assert evidence_type(np.array([0.1, 0, 0, 0.3, 0.6])) == "observation"
