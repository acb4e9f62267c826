"""What the heads are trained to get right."""

from collections import deque
from collections.abc import Sequence
from random import Random

import torch
from torch import Tensor
from torch.nn import functional

from training.jtbd.documents import ITEM_HEADS
from training.jtbd.network.batches import Excerpt
from training.jtbd.network.context_heads import ContextHeads

_HEAD_WEIGHTS = {"kind": 1.0, "actor_type": 0.5, "evidence_type": 0.5, "evidence_scope": 0.35}
# Off-topic units are the minority in the data, and are not in use.
_TOPIC_WEIGHTS = torch.tensor([1.5, 1.0])


def label_loss(heads: ContextHeads, batch: Sequence[Excerpt], vectors: Tensor) -> Tensor:
    """Each unit is judged among its neighbours, and alone, as if it were a whole text."""
    texts = torch.tensor([number for number, excerpt in enumerate(batch) for _ in excerpt.units])
    in_context, alone = heads(vectors, texts), heads(vectors, torch.arange(len(vectors)))
    topics = _targets(batch, "topic")
    targets = {head: _targets(batch, head) for head in ITEM_HEADS}
    loss = _cross_entropy(in_context["topic"], topics, _TOPIC_WEIGHTS)
    loss = loss + 0.3 * _cross_entropy(alone["topic"], topics, _TOPIC_WEIGHTS)
    for head, weight in _HEAD_WEIGHTS.items():
        loss = loss + weight * _cross_entropy(in_context[head], targets[head])
        loss = loss + 0.5 * weight * _cross_entropy(alone[head], targets[head])
    return loss


def splice_loss(
    heads: ContextHeads,
    batch: Sequence[Excerpt],
    vectors: Tensor,
    elsewhere: deque[Tensor],
    random: Random,
) -> Tensor:
    """Sets each excerpt between off-topic passages, so that the topic is judged locally."""
    parts, texts = [], []
    topics: list[int] = []
    own_vectors = vectors.split([len(excerpt.units) for excerpt in batch])
    for number, (excerpt, own) in enumerate(zip(batch, own_vectors, strict=True)):
        around = random.choices(elsewhere, k=2) if elsewhere else []
        for part in (*around[:1], own, *around[1:]):
            parts.append(part)
            topics += excerpt.targets("topic") if part is own else [0] * len(part)
            texts += [number] * len(part)
        if not excerpt.document.on_topic and len(own) >= 3:
            elsewhere.append(own.detach())
    logits = heads(torch.cat(parts), torch.tensor(texts))["topic"]
    return 0.5 * _cross_entropy(logits, torch.tensor(topics))


def _targets(batch: Sequence[Excerpt], head: str) -> Tensor:
    return torch.tensor([target for excerpt in batch for target in excerpt.targets(head)])


def _cross_entropy(logits: Tensor, targets: Tensor, weights: Tensor | None = None) -> Tensor:
    smoothing = 0.05 if logits.shape[1] > 2 else 0.005
    total = functional.cross_entropy(
        logits, targets, weights, reduction="sum", label_smoothing=smoothing
    )
    return total / len(targets)
