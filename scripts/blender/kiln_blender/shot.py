"""The Rigid Body World, and a recording of what its animation does on each frame."""

from collections.abc import Iterator
from typing import Any

from bpy.types import Object, Scene
from mathutils import Matrix

from .messages import BakeError
from .recording import Recording
from .settings import wants_fracture
from .transforms import tidy

PHYSICS_PATHS = ("rigid_body", "rigidbody_world", "gravity", "use_gravity")


def is_part(obj: Object) -> bool:
    """Whether the object only lends its shape to a compound parent."""
    return bool(obj.parent and obj.parent.rigid_body and obj.parent.rigid_body.collision_shape == "COMPOUND")


def is_simulated(obj: Object) -> bool:
    body = obj.rigid_body
    return bool(body and body.type == "ACTIVE" and body.enabled and not body.kinematic and not is_part(obj))


def is_fractured(obj: Object) -> bool:
    """Whether it is to be, if it is ever simulated."""
    body = obj.rigid_body
    is_whole = body and body.collision_shape != "COMPOUND" and not is_part(obj)
    return bool(wants_fracture(obj) and is_whole and body.type == "ACTIVE")


def ancestors(obj: Object) -> Iterator[Object]:
    while obj := obj.parent:
        yield obj


def members(collection: Any) -> list[Object]:
    return sorted(collection.all_objects, key=lambda obj: str(obj.name_full)) if collection else []


def body_name(obj: Object) -> str:
    return str(obj.name_full).replace("*", "\N{ASTERISK OPERATOR}")  # to kiln, * is a wildcard


class Shot(Recording):
    def __init__(self, scene: Scene) -> None:
        world = scene.rigidbody_world
        frames = range(world.point_cache.frame_start, world.point_cache.frame_end + 1)
        if len(frames) < 2:
            raise BakeError("the simulation has no length; raise End under Rigid Body World > Cache")
        if world.time_scale <= 0:
            raise BakeError("the Speed of the Rigid Body World is 0 on the first frame; raise it")
        metres = 1.0 if scene.unit_settings.system == "NONE" else tidy(scene.unit_settings.scale_length)
        super().__init__(scene, frames, tidy(world.time_scale), metres)
        self.substep: float = self.speed / self.fps / world.substeps_per_frame  # s; Blender's own step

        rigid = [obj for obj in members(world.collection) if obj.rigid_body and obj.type == "MESH"]
        self.bodies = [obj for obj in rigid if not is_part(obj)]
        self.parts: dict[Object, list[Object]] = {}
        for part in filter(is_part, rigid):
            self.parts.setdefault(part.parent, []).append(part)
        self.constraints = [obj for obj in members(world.constraints) if obj.rigid_body_constraint]

        self._matrices: dict[Object, list[Matrix]] = {
            obj: [] for obj in self.bodies if obj.parent or obj.animation_data or obj.constraints
        }
        self.watch((scene, *rigid, *self.constraints), PHYSICS_PATHS)

    def record(self) -> None:
        super().record()
        for obj, matrices in self._matrices.items():
            matrices.append(obj.matrix_world.copy())

    def matrices(self, obj: Object) -> list[Matrix]:
        """One for each frame, or one in all if the object stands still."""
        matrices = self._matrices.get(obj) or [obj.matrix_world.copy()]
        return matrices if any(matrix != matrices[0] for matrix in matrices) else matrices[:1]
