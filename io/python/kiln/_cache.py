"""Reading a cache, and showing it in a notebook."""

import html
import tempfile
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from . import _kiln
from ._values import Event, FilePath, Flags, Floats, format_settings, warn_of


@dataclass(frozen=True, eq=False)
class Frame:
    """One sample of a bake. Each array has a row for each of the cache's names, as in `World`."""

    positions: Floats
    rotations: Floats
    velocities: Floats
    angular_velocities: Floats
    asleep: Flags
    present: Flags
    time: float  # s of playback since the shot's first frame
    points: dict[str, Floats]  # of each deformable, set of particles and liquid
    events: list[Event]  # since the last sample


def framed(page: Path) -> str:
    """The preview as HTML for a notebook's cell. The sandbox keeps it apart from the notebook."""
    text = html.escape(page.read_text(encoding="utf-8"))
    return f'<iframe srcdoc="{text}" sandbox="allow-scripts" style="width: 100%; height: 540px; border: 0"></iframe>'


class Cache:
    """A `.kiln` file. In a notebook it shows as its preview."""

    def __init__(self, file: FilePath) -> None:
        self._native = _kiln.Cache(file)
        self._lock = threading.Lock()

    @property
    def names(self) -> list[str]:
        """Of its bodies."""
        return self._native.names()

    @property
    def frames(self) -> range:
        """The numbers of its frames."""
        return range(self._native.first_frame(), self._native.last_frame() + 1)

    @property
    def fps(self) -> float:
        """Frames in a second of playback."""
        return self._native.fps()

    def frame(self, number: float) -> Frame:
        """By its number, which has a fraction for a sub-frame sample. It is fastest in rising order."""
        with self._lock:
            (positions, rotations, velocities, spins, asleep, present), time, points, rows = self._native.frame(number)
        return Frame(positions, rotations, velocities, spins, asleep, present, time, points, [*map(Event._make, rows)])

    def export(
        self, *outputs: FilePath, threads: int = 0, progress: Callable[[float], object] | None = None, **format: object
    ) -> None:
        """As `kiln export`. The other arguments are those of `bake`."""
        warn_of(self._native.export(outputs, format_settings(format), threads, progress))

    def __repr__(self) -> str:
        return f"<kiln.Cache of {len(self.names)} bodies, frames {self.frames[0]} to {self.frames[-1]}>"

    def _repr_html_(self) -> str:
        with tempfile.TemporaryDirectory() as folder:
            page = Path(folder, "preview.html")
            self.export(page)
            return framed(page)


def open_cache(file: FilePath) -> Cache:
    """Opens a `.kiln` file that a bake wrote."""
    return Cache(file)
