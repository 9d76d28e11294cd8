"""A simulation's clock and unit, and a recording of its animated settings on each frame."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from bpy.types import ID, Scene

from .animation import animated_paths
from .messages import BakeError, Notes
from .transforms import Json, tidy


@contextmanager
def frame_kept(scene: Scene) -> Iterator[None]:
    frame, subframe = scene.frame_current, scene.frame_subframe
    try:
        yield
    finally:
        scene.frame_set(frame, subframe=subframe)


def frame_rate(scene: Scene) -> float:
    return float(scene.render.fps / tidy(scene.render.fps_base))


class Recording:
    """Make it with the scene on its first frame, and call `record` on each frame in turn."""

    def __init__(self, scene: Scene, frames: range, speed: float, metres: float) -> None:
        if scene.render.frame_map_old != scene.render.frame_map_new:
            raise BakeError(
                "Time Stretching is on; make its Old and New equal for the bake, and set it again afterwards"
            )
        self.scene = scene
        self.frames = frames
        self.speed = speed
        self.metres = metres
        self.fps = frame_rate(scene)
        self.notes = Notes()
        self._values: dict[tuple[ID, str], list[Any]] = {}
        self._carried: set[tuple[ID, str]] = set()

    def watch(self, owners: Iterable[ID], prefixes: tuple[str, ...]) -> None:
        for owner in owners:
            for path in sorted(animated_paths(owner)):
                if path.startswith(prefixes) and _value(owner, path) is not None:
                    self._values[owner, path] = []

    def time(self, index: int) -> float:
        """The physics clock at a frame, counted from 0."""
        return index * self.speed / self.fps

    def settings(self, gravity: list[float], quality: str) -> Json:
        """The start of a kiln scene."""
        time = {
            "fps": self.fps,
            "start_frame": self.frames[0],
            "duration": (len(self.frames) - 1) / self.fps,
            "time_scale": self.speed,
        }
        return {"kiln": 1, "up": "z", "gravity": gravity, "time": time, "solver": {"quality": quality}}

    def record(self) -> None:
        for (owner, path), values in self._values.items():
            values.append(_value(owner, path))

    def carry(self, owner: ID, path: str) -> None:
        """Says that a setting's animation is carried over, so that it gets no note."""
        self._carried.add((owner, path))

    def values(self, owner: ID, path: str) -> list[Any]:
        """A setting on each frame."""
        self.carry(owner, path)
        return self._values.get((owner, path)) or [_value(owner, path)] * len(self.frames)

    def note_unused_animation(self) -> None:
        for (owner, path), values in self._values.items():
            if (owner, path) not in self._carried and any(value != values[0] for value in values):
                parent, _, name = path.rpartition(".")
                label = (owner.path_resolve(parent) if parent else owner).bl_rna.properties[name].name
                self.notes.add(owner.name, f"the animation of {label} is left out; it keeps its first frame's value")


def _value(owner: ID, path: str) -> Any:
    try:
        value = owner.path_resolve(path)
    except ValueError:  # a curve that has outlived its setting
        return None
    return value if isinstance(value, int | float | str) else tuple(value)
