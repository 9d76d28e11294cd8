"""Baking and settling."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import _kiln
from ._cache import Cache, framed
from ._scene import Scene, native_scene
from ._values import FilePath, format_settings, warn_of


@dataclass(frozen=True)
class Result:
    """What came of a bake or a settle. In a notebook it shows as its preview, if it wrote one or a cache."""

    outputs: list[Path]
    failures: list[str]  # outcomes that were missed, or what did not settle: the command's exit status 1
    warnings: list[str]
    report: dict[str, Any] = field(repr=False)  # as `--report` writes it

    def _repr_html_(self) -> str | None:
        written = {path.suffix.lower(): path for path in self.outputs if path.is_file()}
        if ".html" in written:
            return framed(written[".html"])
        return Cache(written[".kiln"])._repr_html_() if ".kiln" in written else None


def _result(outputs: tuple[FilePath, ...], failures: list[str], warnings: list[str], report: str) -> Result:
    return Result([Path(path).absolute() for path in outputs], failures, warnings, json.loads(report))


def bake(
    scene: Scene,
    *outputs: FilePath,
    inputs: FilePath = "",
    resume: bool = False,
    threads: int = 0,
    progress: Callable[[float], object] | None = None,
    **format: object,
) -> Result:
    """As `kiln bake`, with an output for each `-o`.

    `inputs` is a log from `World.write_inputs`. `threads` never changes the result, and 0 is one for each core.
    `progress` is called with the fraction that is done. Further keywords are the command's format options, such as
    `usd_layout="instancer"`. Ctrl-C or any other exception leaves earlier outputs as they were.
    """
    settings = format_settings(format)
    done = _kiln.bake(native_scene(scene), outputs, settings, threads, progress, os.fsencode(inputs), resume)
    result = _result(outputs, *done)
    warn_of(result.failures + result.warnings)
    return result


def settle(
    scene: Scene,
    *outputs: FilePath,
    threads: int = 0,
    progress: Callable[[float], object] | None = None,
    **format: object,
) -> Result:
    """As `kiln settle`: a `.json` output is the state. The other arguments are those of `bake`.

    It simulates for up to the scene's duration, or 60 s if that is longer. If anything still moves by then, it writes
    nothing, and the result's `failures` name it.
    """
    result = _result(outputs, *_kiln.settle(native_scene(scene), outputs, format_settings(format), threads, progress))
    warn_of(result.failures + result.warnings)
    return result
