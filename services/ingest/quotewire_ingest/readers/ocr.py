"""Read a page's picture with RapidOCR, whose models come inside its package."""

import os
from functools import cache
from importlib import metadata, util
from typing import Any

from quotewire_ingest.readers.reading_order import Box, in_reading_order


def is_installed() -> bool:
    return all(util.find_spec(module) for module in ("rapidocr", "onnxruntime"))


def name() -> str:
    return f"RapidOCR {metadata.version('rapidocr')}"


def read_picture(pixels: Any) -> str:
    found = _engine()(pixels)
    if not getattr(found, "txts", None):
        return ""
    boxes = [
        Box(*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist(), text)  # type: ignore[call-arg]
        for corners, text in zip(found.boxes, found.txts, strict=True)
    ]
    return "\n".join(in_reading_order(boxes))


@cache
def _engine() -> Any:
    # Reading a document must not make the runtime report to its makers.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from rapidocr import RapidOCR

    threads = min(4, os.cpu_count() or 1)
    return RapidOCR(params={"EngineConfig.onnxruntime.intra_op_num_threads": threads})
