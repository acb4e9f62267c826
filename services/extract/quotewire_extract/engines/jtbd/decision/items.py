"""Which units are items, and of what kind."""

from collections.abc import Mapping, Sequence
from typing import get_args

import numpy as np

from quotewire_extract.engines.jtbd.decision import dimensions
from quotewire_extract.engines.jtbd.decision.passages import on_topic_probabilities
from quotewire_extract.engines.jtbd.decision.speakers import Speakers, find_speakers
from quotewire_extract.engines.jtbd.encoder.checkpoint import Floats
from quotewire_extract.engines.jtbd.findings import LocalItem, LocalReading
from quotewire_schemas.results import JtbdKind

_MIN_SCORE = 0.5
# "Zu viele Poller" looks like a heading, but a text's only unit heads nothing.
_LONE_UNIT_ODDS = 10
_KINDS = get_args(JtbdKind)


def decide(
    text: str, spans: Sequence[tuple[int, int]], probabilities: Mapping[str, Floats], on_topic: bool
) -> LocalReading:
    """`on_topic` says that the subject is settled, so that the topic estimate only informs."""
    speakers = find_speakers(text, spans)
    is_item = _item_probabilities(probabilities["kind"], speakers)
    estimates = probabilities["topic"][:, 1]
    in_passage = on_topic_probabilities(estimates)
    if speakers.asking and (said := is_item >= _MIN_SCORE).any():
        # A transcript's "Okay." and "Hm." are no change of subject, so they do not end a passage.
        in_passage[said] = on_topic_probabilities(estimates[said])
    scores = is_item if on_topic else in_passage * is_item
    actors = dimensions.actors(probabilities["actor_type"], scores, speakers)
    items = [
        LocalItem(
            *spans[row],
            kind=_KINDS[probabilities["kind"][row, 1:].argmax()],
            score=round(float(scores[row]), 4),
            actor_type=actors[row],
            evidence_type=dimensions.evidence_type(probabilities["evidence_type"][row]),
            evidence_scope=dimensions.evidence_scope(
                probabilities["evidence_scope"][row], text[slice(*spans[row])]
            ),
        )
        for row in np.flatnonzero(scores >= _MIN_SCORE).tolist()
    ]
    return LocalReading(items, round(float(in_passage.mean()), 4))


def _item_probabilities(kinds: Floats, speakers: Speakers) -> Floats:
    none = kinds[:, 0]
    weight = (1 - none) * (_LONE_UNIT_ODDS if len(kinds) == 1 else 1)
    is_item: Floats = weight / (weight + none)
    is_item[speakers.asking] = 0
    return is_item
