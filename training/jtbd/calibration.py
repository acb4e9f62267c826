"""Sets the topic head's neutral point on documents whose topic it was never taught.

The head learns its off-topic examples by heart, so it leans to "mobility" on any new subject, by an
amount that differs from one training to the next.
"""

from collections.abc import Sequence
from zlib import crc32

import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from training.jtbd.context_heads import ContextHeads
from training.jtbd.documents import Document


def is_for_calibration(document: Document) -> bool:
    """A sixth of the documents. Those on topic still teach the other heads."""
    return crc32(f"calibration {document.id}".encode()) % 6 == 0


def calibrate_topic(heads: ContextHeads, examples: Sequence[tuple[Document, Tensor]]) -> None:
    """Platt scaling of each document's mean log odds, folded into the output layer."""
    log_odds = [
        [heads(vectors, torch.zeros(len(vectors)))["topic"].diff().mean().item()]
        for _, vectors in examples
    ]
    topics = [document.on_topic for document, _ in examples]
    scaling = LogisticRegression(class_weight="balanced").fit(log_odds, topics)
    slope, shift = float(scaling.coef_[0, 0]), float(scaling.intercept_[0])
    print(f"Topic log odds become {slope:.2f} x {shift:+.2f}, from {len(topics)} documents")
    # The topic's two classes are the first two outputs.
    heads.output.weight[:2] *= slope
    heads.output.bias[:2] *= slope
    heads.output.bias[1] += shift
