"""A scene that a program steps."""

import functools
import threading
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from . import _kiln
from ._scene import Scene, native_scene
from ._values import (
    ZERO,
    Event,
    FilePath,
    Flags,
    Floats,
    Point,
    Vector,
    as_bytes,
    json_of,
    numbers,
    optional_numbers,
    warn_of,
)


class Contact(NamedTuple):
    """Of two bodies, `a` comes first in `World.names`. The normal is from a to b.

    `velocity` is that of b against a at the point, `force` is on b, and `gap` is negative for an overlap.
    """

    a: str
    b: str
    point: Point
    normal: Point
    velocity: Point
    force: Point
    gap: float


class Hit(NamedTuple):
    """What a ray or a swept shape met: a point on the body's surface, and the normal out of it."""

    body: str
    distance: float
    point: Point
    normal: Point


class _Names(list[str]):
    """Shared by all who ask, so it refuses changes."""

    def _refuse(self, *arguments: Any, **keywords: Any) -> Any:
        raise TypeError("a world's names cannot be changed; make a copy with list()")

    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse  # type: ignore[assignment]
    append = extend = insert = pop = remove = clear = sort = reverse = _refuse  # type: ignore[assignment]

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


def _ask(keeps: Callable[[Contact], object], row: tuple[Any, ...]) -> bool:
    answer = keeps(Contact._make(row))
    if answer is None:
        raise _kiln.InputError("the contact filter returned None; return True to keep the contact, or False")
    return bool(answer)


def _ignored(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


class World:
    """A scene that is stepped on the physics clock. With no edits, it gives the bits of a bake.

    Edits take effect in the next call of `step`, but a body that is added, placed or removed shows that at once.
    The arrays are read-only copies with a row for each of `names`. The first look at one after a step, or the first
    cast, costs about as much as a step.

    `threads` never changes a result, and 0 is one for each core. With `record`, it keeps a log for `write_inputs`.
    """

    __slots__ = ("_native", "_lock", "_names", "_bodies", "_warnings_given", "contact_filter", "__weakref__")

    contact_filter: Callable[[Contact], bool] | None
    """In each step, it is shown the nearest contact of each awake pair that touches or is about to. If it returns
    False, the two pass through each other in that step. It may not use the world."""

    def __init__(self, scene: Scene, *, threads: int = 0, record: bool = False) -> None:
        self._native = _kiln.World(native_scene(scene), threads, record)
        self._lock = threading.RLock()
        self._names: _Names | None = None
        self._bodies: _kiln.Bodies | None = None
        self._warnings_given = 0
        self.contact_filter = None

    def step(self, count: int = 1) -> None:
        """Takes steps of the physics clock. After Ctrl-C it stands at the last whole step."""
        with self._lock:
            try:
                self._native.step(count, self._native_filter())
            finally:
                self._bodies = None
            warn_of(self._new_warnings())

    def _native_filter(self) -> Callable[[tuple[Any, ...]], bool] | None:
        keeps = self.contact_filter
        return None if keeps is None else functools.partial(_ask, keeps)

    def _new_warnings(self) -> list[str]:
        messages = self._native.warnings(self._warnings_given)
        self._warnings_given += len(messages)
        return messages

    def _forget(self) -> None:
        """After the library may have changed anything."""
        self._names = self._bodies = None
        self._warnings_given = min(self._warnings_given, len(self._native.warnings(0)))

    @property
    def steps(self) -> int:
        """Taken so far."""
        with self._lock:
            return self._native.steps()

    @property
    def step_rate(self) -> float:
        """Steps in a second."""
        return self._native.step_rate()

    @property
    def time(self) -> float:
        """Seconds on the physics clock."""
        return self.steps / self.step_rate

    @property
    def names(self) -> list[str]:
        """The scene's bodies by name, and then those that were added. A removed body keeps its place."""
        with self._lock:
            if self._names is None:
                self._names = _Names(self._native.names())
            return self._names

    def _shown(self) -> "_kiln.Bodies":
        with self._lock:
            if self._bodies is None:
                self._bodies = self._native.bodies()
                for array in self._bodies:
                    array.flags.writeable = False
            return self._bodies

    @property
    def positions(self) -> Floats:
        """Of the pivots."""
        return self._shown()[0]

    @property
    def rotations(self) -> Floats:
        """Quaternions x, y, z, w."""
        return self._shown()[1]

    @property
    def velocities(self) -> Floats:
        """Of the centres of mass."""
        return self._shown()[2]

    @property
    def angular_velocities(self) -> Floats:
        """In rad/s, about the world's axes."""
        return self._shown()[3]

    @property
    def asleep(self) -> Flags:
        """Whether each body is at rest, and costs nothing until it is woken."""
        return self._shown()[4]

    @property
    def present(self) -> Flags:
        """False before a body appears, and after it vanishes or is removed."""
        return self._shown()[5]

    def points(self) -> dict[str, Floats]:
        """Of each deformable, set of particles and liquid, by its name."""
        with self._lock:
            return self._native.points()

    def contacts(self) -> list[Contact]:
        """Those between bodies that pushed in the last step."""
        with self._lock:
            return [*map(Contact._make, self._native.contacts())]

    def events(self) -> list[Event]:
        """The impacts, breaks, triggers and other events of the last call of `step`."""
        with self._lock:
            return [*map(Event._make, self._native.events())]

    def apply_impulse(
        self, body: str, impulse: Vector, point: Vector | None = None, angular_impulse: Vector = ZERO
    ) -> None:
        """In N s, at a point in the world or else at the centre of mass. It does nothing to an absent body."""
        at, angular = optional_numbers(point, "point"), numbers(angular_impulse, "angular_impulse")
        with self._lock:
            self._native.apply_impulse(body, numbers(impulse, "impulse"), at, angular)

    def apply_force(self, body: str, force: Vector, torque: Vector = ZERO) -> None:
        """In N and N m, at the centre of mass, through all of the next call of `step`."""
        with self._lock:
            self._native.apply_force(body, numbers(force, "force"), numbers(torque, "torque"))

    def move_to(self, body: str, position: Vector, rotation: Vector | None = None) -> None:
        """A kinematic body leaves its keys, arrives here at the end of the next call of `step`, and stays."""
        with self._lock:
            self._native.move_to(body, numbers(position, "position"), optional_numbers(rotation, "rotation", 4))

    def set_motor(self, joint: str, value: float, motor: int = 0) -> None:
        """Replaces the keys of a joint's motor. `motor` counts from 0, for a joint that has several.

        A motor with a speed takes this one at once, in rad/s or length/s. One with a target goes to this, in degrees
        or as a length, over the next call of `step`.
        """
        with self._lock:
            self._native.set_motor(joint, value, motor)

    def add(self, body: Mapping[str, object]) -> None:
        """One body, with the keys of a scene's. It may name the materials, shapes and groups of the scene file."""
        with self._lock:
            self._native.add(json_of(body, "the added body"))
            self._names = self._bodies = None

    def remove(self, body: str) -> None:
        """Makes a body absent, until it is placed again."""
        with self._lock:
            self._native.remove(body)
            self._bodies = None

    def place(
        self,
        body: str,
        position: Vector | None = None,
        rotation: Vector | None = None,
        velocity: Vector = ZERO,
        angular_velocity: Vector = ZERO,
    ) -> None:
        """Puts a body somewhere at once, by default where it started, and brings it back if it is absent.

        It is far quicker than `add`.
        """
        pose = optional_numbers(position, "position"), optional_numbers(rotation, "rotation", 4)
        motion = numbers(velocity, "velocity"), numbers(angular_velocity, "angular_velocity")
        with self._lock:
            self._native.place(body, *pose, *motion)
            self._bodies = None

    def cast_ray(
        self, origin: Vector, direction: Vector, reach: float = 1e9, ignore: str | Iterable[str] = ()
    ) -> Hit | None:
        """The nearest body along a ray, which passes out of a solid that it starts in."""
        path = numbers(origin, "origin"), numbers(direction, "direction")
        with self._lock:
            row = self._native.cast_ray(*path, reach, _ignored(ignore))
        return None if row is None else Hit._make(row)

    def sweep(
        self,
        shape: Mapping[str, object] | str,
        position: Vector,
        direction: Vector,
        reach: float = 1e9,
        rotation: Vector = (0, 0, 0, 1),
        ignore: str | Iterable[str] = (),
    ) -> Hit | None:
        """The first body that a shape touches on its way. `shape` is as a body's in a scene."""
        path = numbers(position, "position"), numbers(rotation, "rotation", 4), numbers(direction, "direction")
        with self._lock:
            row = self._native.sweep(json_of(shape, "the swept shape"), *path, reach, _ignored(ignore))
        return None if row is None else Hit._make(row)

    @property
    def user_data(self) -> bytes:
        """A game's own state. It is saved, restored and digested with the world's."""
        with self._lock:
            return self._native.user_data()

    @user_data.setter
    def user_data(self, data: bytes) -> None:
        with self._lock:
            self._native.set_user_data(as_bytes(data, "user_data"))

    def save(self) -> bytes:
        """All of its state, for `restore`."""
        with self._lock:
            return self._native.save()

    def restore(self, saved: bytes) -> None:
        """Takes what any world of the same scene saved, under the same version of kiln. Other bytes are refused."""
        with self._lock:
            try:
                self._native.restore(as_bytes(saved, "saved"))
            finally:
                self._forget()

    def digest(self) -> str:
        """Equal for equal states, on any machine."""
        with self._lock:
            return self._native.digest()

    def write_inputs(self, file: FilePath) -> None:
        """Writes the edits that led to this step as JSON, for `bake(inputs=...)`. The world must `record`."""
        with self._lock:
            self._native.write_inputs(file)

    def __repr__(self) -> str:
        return f"<kiln.World of {len(self.names)} bodies, at step {self.steps}>"
