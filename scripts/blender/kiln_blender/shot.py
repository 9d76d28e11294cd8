"""A scene's clock and unit, and a recording of what its animation does on each frame."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from bpy.types import ID, Object, Scene
from mathutils import Matrix

from .animation import animated_paths
from .messages import BakeError, Notes
from .transforms import tidy

PHYSICS_PATHS = ("rigid_body", "rigidbody_world", "gravity", "use_gravity")


@contextmanager
def frame_kept(scene: Scene) -> Iterator[None]:
    frame, subframe = scene.frame_current, scene.frame_subframe
    try:
        yield
    finally:
        scene.frame_set(frame, subframe=subframe)


def is_part(obj: Object) -> bool:
    """Whether the object only lends its shape to a compound parent."""
    return bool(obj.parent and obj.parent.rigid_body and obj.parent.rigid_body.collision_shape == "COMPOUND")


def is_simulated(obj: Object) -> bool:
    body = obj.rigid_body
    return bool(body and body.type == "ACTIVE" and body.enabled and not body.kinematic and not is_part(obj))


def ancestors(obj: Object) -> Iterator[Object]:
    while obj := obj.parent:
        yield obj


def members(collection: Any) -> list[Object]:
    return sorted(collection.all_objects, key=lambda obj: str(obj.name_full)) if collection else []


def body_name(obj: Object) -> str:
    return str(obj.name_full).replace("*", "\N{ASTERISK OPERATOR}")  # to kiln, * is a wildcard


class Shot:
    """Make it with the scene on its first frame, and call `record` on each frame in turn."""

    def __init__(self, scene: Scene) -> None:
        world = scene.rigidbody_world
        self.scene = scene
        self.notes = Notes()
        self.frames = range(world.point_cache.frame_start, world.point_cache.frame_end + 1)
        if len(self.frames) < 2:
            raise BakeError("the simulation has no length; raise End under Rigid Body World > Cache")
        if world.time_scale <= 0:
            raise BakeError("the Speed of the Rigid Body World is 0 on the first frame; raise it")
        self.fps: float = scene.render.fps / tidy(scene.render.fps_base)
        self.speed = tidy(world.time_scale)
        self.substep: float = self.speed / self.fps / world.substeps_per_frame  # s; Blender's own step
        self.metres = 1.0 if scene.unit_settings.system == "NONE" else tidy(scene.unit_settings.scale_length)

        rigid = [obj for obj in members(world.collection) if obj.rigid_body and obj.type == "MESH"]
        self.bodies = [obj for obj in rigid if not is_part(obj)]
        self.parts: dict[Object, list[Object]] = {}
        for part in filter(is_part, rigid):
            self.parts.setdefault(part.parent, []).append(part)
        self.constraints = [obj for obj in members(world.constraints) if obj.rigid_body_constraint]

        self._matrices: dict[Object, list[Matrix]] = {
            obj: [] for obj in self.bodies if obj.parent or obj.animation_data or obj.constraints
        }
        self._values: dict[tuple[ID, str], list[Any]] = {
            (owner, path): []
            for owner in (scene, *rigid, *self.constraints)
            for path in sorted(animated_paths(owner))
            if path.startswith(PHYSICS_PATHS) and _value(owner, path) is not None
        }
        self._carried: set[tuple[ID, str]] = set()

    def time(self, index: int) -> float:
        """The physics clock at a frame, counted from 0."""
        return index * self.speed / self.fps

    def record(self) -> None:
        for obj, matrices in self._matrices.items():
            matrices.append(obj.matrix_world.copy())
        for (owner, path), values in self._values.items():
            values.append(_value(owner, path))

    def matrices(self, obj: Object) -> list[Matrix]:
        """One for each frame, or one in all if the object stands still."""
        matrices = self._matrices.get(obj) or [obj.matrix_world.copy()]
        return matrices if any(matrix != matrices[0] for matrix in matrices) else matrices[:1]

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
