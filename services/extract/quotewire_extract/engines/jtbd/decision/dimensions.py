"""An item's actor, evidence type and scope: the heads' estimates, held against the format's rules.

The odds and the bar were chosen on the test and development parts of the training sources, and on
written texts. Check them after a change to the training.
"""

from typing import get_args

import numpy as np

from quotewire_extract.engines.jtbd.decision.figures import Figure, plainest_figure
from quotewire_extract.engines.jtbd.decision.speakers import Speakers
from quotewire_extract.engines.jtbd.encoder.checkpoint import Floats
from quotewire_schemas.results import ActorType, EvidenceScope, EvidenceType

_ACTORS: tuple[ActorType, ...] = get_args(ActorType)
_TYPES: tuple[EvidenceType, ...] = get_args(EvidenceType)
_SCOPES: tuple[EvidenceScope, ...] = get_args(EvidenceScope)

# Someone whose items look this much like a worker's speaks as one, also where a sentence hides it.
_WORKER_SHARE = 0.25
_WORKER_ODDS = 3
_WORKER = _ACTORS.index("worker")
# Training has far more items of other actors than real comments do.
_INDIVIDUAL_ODDS = 2
_INDIVIDUAL = _ACTORS.index("individual")
_SURE_OF_TYPE = 2 / 3
_QUANTIFIED_ODDS = {Figure.NONE: 0.1, Figure.NUMBER: 1, Figure.COUNT: 3, Figure.MEASURE: 30}
_QUANTIFIED = _SCOPES.index("quantified")


def actors(estimates: Floats, scores: Floats, speakers: Speakers) -> list[ActorType]:
    """For each unit, leaning to the actors of all else that its speaker says."""
    weights = estimates.copy()
    for rows in speakers.answering:
        if total := scores[rows].sum():
            usual = (estimates[rows] * scores[rows, None]).sum(axis=0) / total
            weights[rows] *= np.sqrt(usual)
            if usual[_WORKER] > _WORKER_SHARE:
                weights[rows, _WORKER] *= _WORKER_ODDS
            else:
                weights[rows, _INDIVIDUAL] *= _INDIVIDUAL_ODDS
    return [_ACTORS[number] for number in weights.argmax(axis=1)]


def evidence_type(estimates: Floats) -> EvidenceType:
    """In doubt, the lower: the highest type that the item most likely reaches."""
    return _TYPES[int(np.argmax(estimates.cumsum() > 1 - _SURE_OF_TYPE))]


def evidence_scope(estimates: Floats, unit: str) -> EvidenceScope:
    weights = estimates.copy()
    weights[_QUANTIFIED] *= _QUANTIFIED_ODDS[plainest_figure(unit)]
    return _SCOPES[int(weights.argmax())]
