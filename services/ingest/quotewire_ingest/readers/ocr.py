"""Read a page's picture with RapidOCR, whose models come inside its package."""

from functools import cache
from importlib import metadata, util
from typing import Any

from quotewire_schemas.errors import RunError


def is_installed() -> bool:
    return all(util.find_spec(module) for module in ("rapidocr", "onnxruntime"))


def name() -> str:
    return f"RapidOCR {metadata.version('rapidocr')}"


def read_picture(pixels: Any) -> str:
    found = _engine()(pixels)
    return "\n".join(found.txts or ())


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR()
