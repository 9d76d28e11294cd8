"""The plain values that the other modules share, and the way from Python's values to the library's."""

import json
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._kiln import InputError

Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]
Point: TypeAlias = tuple[float, float, float]
Vector: TypeAlias = Sequence[float] | NDArray[Any]
FilePath: TypeAlias = str | os.PathLike[str]

ZERO: Point = (0.0, 0.0, 0.0)


class KilnWarning(UserWarning):
    """What the command would log as a warning."""


class Event(NamedTuple):
    """As a row of `--events`. The point, normal, impulse and speed are of an impact or a break."""

    kind: str
    time: float
    body: str
    other: str
    joint: str
    point: Point
    normal: Point
    impulse: float
    speed: float


def warn_of(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(message, KilnWarning, stacklevel=3)


def numbers(given: Vector, name: str, count: int = 3) -> list[float]:
    try:
        values = [float(value) for value in given]
    except (TypeError, ValueError, OverflowError):
        values = []
    if len(values) != count or isinstance(given, str | bytes):
        raise InputError(f"{name}: expected {count} numbers, but found {given!r:.80}")
    return values


def optional_numbers(given: Vector | None, name: str, count: int = 3) -> list[float] | None:
    return None if given is None else numbers(given, name, count)


def as_bytes(given: bytes, name: str) -> bytes:
    if not isinstance(given, bytes | bytearray | memoryview):
        raise InputError(f"{name}: expected bytes, but found {type(given).__name__}")
    return bytes(given)


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a {type(value).__name__} has no form in JSON")


def json_of(value: object, name: str) -> str:
    """Takes NumPy's arrays and numbers, and paths, as well."""
    try:
        return json.dumps(value, default=_plain, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name}: {error}") from None


def format_settings(options: Mapping[str, object]) -> dict[str, str]:
    """From `usd_layout="instancer"` to the command's `usd-layout`."""
    return {name.replace("_", "-"): str(value) for name, value in options.items()}
