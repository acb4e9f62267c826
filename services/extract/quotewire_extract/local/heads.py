"""The heads: from the vectors of consecutive units to each unit's class probabilities."""

from typing import get_args

import numpy as np

from quotewire_extract.local.checkpoint import Floats
from quotewire_extract.local.weights import Weights
from quotewire_schemas.results import ActorType, EvidenceScope, EvidenceType, JtbdKind

CLASSES = {
    "topic": ("other", "mobility"),
    "kind": ("none", *get_args(JtbdKind)),
    "actor_type": get_args(ActorType),
    "evidence_type": get_args(EvidenceType),
    "evidence_scope": get_args(EvidenceScope),
}
CONTEXT_UNITS = 6
"""How many units on either side can change a unit's probabilities."""


def window_means(vectors: Floats) -> Floats:
    rows = np.arange(len(vectors))
    near = (np.abs(rows[:, None] - rows) <= CONTEXT_UNITS).astype(np.float32)
    return near @ vectors / near.sum(axis=1, keepdims=True)


def classify(weights: Weights, vectors: Floats) -> dict[str, Floats]:
    features = np.hstack([vectors, window_means(vectors)])
    arrays = weights.arrays
    return {
        head: _softmax(features @ arrays[f"{head}.weight"].T + arrays[f"{head}.bias"])
        for head in CLASSES
    }


def _softmax(logits: Floats) -> Floats:
    powers: Floats = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)
