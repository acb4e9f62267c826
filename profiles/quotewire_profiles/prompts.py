"""Prompt files. `<family>_v<N>.j2` is never edited once released: a change is the next N."""

import hashlib
import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from quotewire_schemas.errors import SettingsError
from quotewire_schemas.prompt import Prompt, Reply


@cache
def prompt_files() -> dict[str, Path]:
    """Every prompt version, oldest first."""
    paths = Path(__file__).parent.glob("*/*.j2")
    return {p.stem: p for p in sorted(paths, key=lambda p: int(p.stem.rpartition("_v")[2]))}


def fence(text: str, tag: str = "document") -> str:
    """Mark text as data. The tag ends in the text's own hash, so the text cannot close it."""
    name = f"{tag}-{hashlib.sha256(text.encode()).hexdigest()[:8]}"
    return f"<{name}>\n{text}\n</{name}>"


def json_lines(entries: Sequence[object]) -> str:
    return "\n".join(json.dumps(entry, ensure_ascii=False) for entry in entries)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: prompt_files()[name].read_text("utf-8")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.filters.update(fence=fence, json_lines=json_lines)
    return environment


class Prompts:
    """The newest version of each prompt, but for those `selected`."""

    def __init__(self, selected: Sequence[str] = ()) -> None:
        if unknown := [version for version in selected if version not in prompt_files()]:
            raise SettingsError(
                f"There is no prompt version {unknown[0]!r}. "
                f"Choose from: {', '.join(sorted(prompt_files()))}."
            )
        self.versions = {v.rpartition("_v")[0]: v for v in (*prompt_files(), *selected)}

    def render(
        self, family: str, reply: type[Reply], *, criteria: str | None = None, **values: Any
    ) -> Prompt[Reply]:
        """A file has the blocks `system` and `user`, and may include the file named `criteria`."""
        versions = tuple(self.versions[name] for name in (family, criteria) if name)
        template = _environment().get_template(versions[0])
        context = template.new_context(values | {"criteria": versions[-1]})
        system, user = ("".join(template.blocks[b](context)).strip() for b in ("system", "user"))
        return Prompt(versions, system, user, reply)
