"""What a bake tells its user: progress, notes and errors."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import TypeVar

NAMES_SHOWN = 8


@dataclass(frozen=True)
class Progress:
    text: str
    waiting: bool = False  # for kiln: the scene is as the user left it, and may be worked on


Result = TypeVar("Result")
Job = Generator[Progress, None, Result]  # Work in short slices. Closing it cancels it, and undoes what it changed.


class BakeError(Exception):
    def __init__(self, message: str, status: int = 2) -> None:
        super().__init__(message)
        self.status = status  # an exit status, with kiln's meanings


class Notes:
    """Settings that were not carried over. Objects with the same trouble share a line."""

    def __init__(self) -> None:
        self._names: dict[str, dict[str, None]] = {}

    def add(self, name: str, text: str) -> None:
        self._names.setdefault(text, {})[name] = None

    def lines(self) -> list[str]:
        return [f"{listed(list(names))}: {text}" for text, names in self._names.items()]


def listed(names: list[str]) -> str:
    shown = ", ".join(f'"{name}"' for name in names[:NAMES_SHOWN])
    return shown if len(names) <= NAMES_SHOWN else f"{shown} and {len(names) - NAMES_SHOWN} more"
